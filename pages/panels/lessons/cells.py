"""A lesson's cells, other than its steps: reading, sorting, questions, races
and files.
"""

import streamlit as st

from memory.activities.course.cells import (
    CaseRun,
    Cell,
    Contest,
    Files,
    Logged,
    Question,
    Race,
    Sort,
    Step,
)
from memory.activities.course.notebook import Notebook
from memory.activities.course.results import question_of
from memory.activities.course.running import PILES, pile_for, run_race
from memory.activities.course.sources import source_of, takeaway
from memory.activities.insight import cost
from memory.activities.insight.caching import Cache
from memory.conversation import Conversation
from memory.errors import LabError
from pages.panels import widgets
from pages.panels.lessons.case_cell import case_cell
from pages.panels.lessons.contest import contest_cell
from pages.panels.lessons.log_cell import log_cell
from pages.panels.lessons.marking import mark_yourself
from pages.panels.lessons.steps import PREDICT_FIRST, answer, run_button, step_cell
from pages.panels.markup import chip, heading, label, message, show, table, tag, text
from pages.shell import state
from pages.shell.frame import Page, optional, toolbar


def draw_cell(page: Page, book: Notebook, i: int, done: bool) -> None:
    cell = book.cell(i)
    with st.container(border=True, gap="xsmall", key=f"cell_{i}"):
        show(
            heading(
                cell.title,
                "" if book.can_run(i) else "Run the step above first",
                chip("✓ done", "good") if done else "",
            )
        )
        is_live = i in book.outcomes or i in book.revealed
        if (result := book.results.get(i)) and not is_live and not book.worker.busy:
            show(tag("hint", text(f"From your last run. {result}")))
        else:
            st.empty()
        if slot := optional(book.can_run(i)):
            with slot:
                _body(page, book, i, cell)


def _body(page: Page, book: Notebook, i: int, cell: Cell) -> None:
    if cell.read:
        st.markdown(cell.read)
    match cell:
        case Step():
            step_cell(page, book, i, cell)
        case Race():
            _race(book, i, cell)
        case CaseRun():
            case_cell(book, i, cell)
        case Logged():
            log_cell(book, i, cell)
        case Sort():
            _sort(book, i, cell)
        case Question():
            _question(book, i, cell)
        case Contest():
            contest_cell(book, i, cell)
        case Files():
            _files(cell)
    finished = i in book.outcomes or i in book.revealed or type(cell) is Cell
    if slot := optional(cell.code and finished):
        with slot, st.expander(f"The code that did it: `memory/{cell.code}`"):
            st.code(source_of(cell.code), wrap_lines=True)


def _question(book: Notebook, i: int, question: Question) -> None:
    def tried(typed: str | None) -> None:
        book.answers[str(i)] = typed
        if typed and typed.strip():
            book.reveal(i)

    binding = state.bind(f"{book.lesson.name}.{i}", book.answers.get(str(i), ""), tried)
    st.text_input(
        label(question.title),
        placeholder="Your answer, then Enter",
        max_chars=2000,
        label_visibility="collapsed",
        **binding,
    )
    if i in book.revealed:
        mark_yourself(book, i)


def _sort(book: Notebook, i: int, cell: Sort) -> None:
    revealed = i in book.revealed
    for n, statement in enumerate(cell.sort):
        said, choice, result = st.columns(
            [3, 4, 3], vertical_alignment="center", gap="xsmall"
        )
        with said:
            show(tag("said", text(statement)))
        with choice:
            binding = answer(book, f"{i}.{n}")
            widgets.segments(
                label(statement),
                PILES,
                label_visibility="collapsed",
                disabled=revealed,
                **binding,
            )
        with result:
            pile, why = pile_for(statement) if revealed else ("", "")
            agreed = pile == binding["value"]
            mark = (
                chip("✓ The app agrees", "good")
                if agreed
                else chip(f"The app says: {pile}", "bad")
            )
            show(mark + text(f" {why}") if pile else "")
    with toolbar(f"sort_{i}"):
        unsorted = not all(book.answers.get(f"{i}.{n}") for n in range(len(cell.sort)))
        st.button(
            "Check",
            key=f"run_{i}",
            type="primary",
            disabled=unsorted or revealed,
            on_click=book.reveal,
            args=(i,),
        )
        st.button("Reset", key=f"reset_{i}", on_click=book.reset, args=(i,))
        show(tag("hint", "Sort them all first." if unsorted else ""))


def _race(book: Notebook, i: int, race: Race) -> None:
    def run() -> None:
        if isinstance(cell := book.cell(i), Race):
            try:
                book.races[i] = run_race(cell, state.own_workspace().code)
                book.reveal(i)
            except LabError as error:
                state.remember("race_error", str(error))

    def to_lab() -> None:
        if lanes := book.races.get(i):
            state.visit(f"{book.lesson.title}: {race.title}", "compare").open_lanes_of(
                list(lanes.values())
            )
            state.set_widget("insight", "Cost")

    chats, guess = book.races.get(i), book.answers.get(str(i))
    with toolbar(f"race_{i}"):
        show(tag("said", text(f"Predict: {question_of(race)}")))
        widgets.segments(
            "Your prediction",
            race.strategies,
            format_func=str.capitalize,
            label_visibility="collapsed",
            disabled=bool(chats),
            **answer(book, str(i)),
        )
        run_button(i, "" if guess else PREDICT_FIRST, run)
        with st.popover("Edit", key=f"edit_{i}"):
            turns = state.bind(
                f"{book.lesson.name}.{i}.turns",
                race.turns,
                lambda new: book.edit(i, turns=new),
            )
            st.number_input("Turns", 1, 200, **turns)
        st.button("Reset", key=f"reset_{i}", on_click=book.reset, args=(i,))
        st.button(
            "Continue in the lab", key=f"lab_{i}", disabled=not chats, on_click=to_lab
        )
    show(
        tag(
            "hint",
            "This runs on Quote, which is not a language model, so that it is "
            "instant. Tokens are estimated.",
        )
    )
    show(message(state.recall("race_error", ""), "error"))
    state.forget("race_error")
    if chats:
        _race_result(race, chats, guess)


def _race_result(race: Race, chats: dict[str, Conversation], guess: str | None) -> None:
    from pages.panels.costs import cumulative_chart  # Altair takes a moment to import.

    histories = {name.capitalize(): chat.history for name, chat in chats.items()}
    calls = cost.calls_table(histories, {}, Cache(race.discount / 100))
    totals = cost.cumulative(calls).groupby("lane")["tokens"].last()
    dearest = [str(name).lower() for name in totals[totals == totals.max()].index]
    verdict = (
        chip("✓ As you predicted", "good")
        if guess in dearest
        else chip(f"You predicted {guess}", "bad")
    )
    show(
        tag(
            "verdict reveal",
            verdict,
            text(
                f" The most expensive: {' and '.join(dearest)}, at {totals.max():,} "
                "tokens."
            ),
        )
    )
    if race.expect is None or [race.expect] == dearest:
        st.markdown(race.explain)
    summaries = calls[calls["purpose"] == "summary"]
    rows = []
    for name, history in histories.items():
        spent = (
            summaries[summaries["lane"] == name][["input_tokens", "output_tokens"]]
            .to_numpy()
            .sum()
        )
        since = f"turn {turn}" if (turn := cost.break_even(history)) else "—"
        since = "—" if race.discount else since  # It is worked out with no cache.
        rows.append([name, f"<b>{totals[name]:,}</b>", f"{spent:,}", since])
    show(
        table(
            (
                "Strategy",
                "Tokens in all",
                "Of those, on summaries",
                "Cheaper than full history from",
            ),
            rows,
        )
    )
    cumulative_chart(histories, calls, marked=not race.discount)


def _files(cell: Files) -> None:
    for name in cell.files:
        with st.container(horizontal=True):
            with st.expander(f"Read `{name}`"):
                st.code(takeaway(name), wrap_lines=True)
            st.download_button(
                "Download",
                takeaway(name),
                name,
                "text/x-python",
                key=f"{cell.title}{name}",
                on_click="ignore",
            )
