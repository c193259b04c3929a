"""Predict, run, reveal. Every kind of experiment is drawn with these."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from memory.activities.course import results
from memory.activities.course.cells import Experiment
from memory.activities.course.checks import self_marking
from memory.activities.course.workbook import Workbook
from pages.panels import markup, widgets
from pages.panels.lessons import ticks
from pages.panels.markup import alert, chip, good_or_bad, hint, label, said, show
from pages.shell import state
from pages.shell.layout import bring_into_view, optional, toolbar

Action = Callable[[], None]
NEEDS_A_MODEL = (
    "Quote is not a language model, so it made no such call. "
    "To see one, choose a model under **Answered by**."
)


def answer(book: Workbook, i: int, key: str = "") -> dict[str, Any]:
    """Binds a widget to one of the student's answers."""
    name, value = f"{book.lesson.name}.{i}{key}", book.cells[i].answers.get(key)
    return state.bind(name, value, partial(book.answer, i, key))


def field(book: Workbook, i: int, name: str) -> dict[str, Any]:
    """Binds a widget to one field of a cell."""
    key, value = f"{book.lesson.name}.{i}.{name}", getattr(book.cell(i), name)
    return state.bind(key, value, lambda new: book.edit(i, **{name: new}))


def start(book: Workbook, i: int) -> None:
    book.run(i, state.workspace().responder, state.own_workspace().code)


def controls(
    book: Workbook,
    i: int,
    *,
    editor: Action | None = None,
    to_lab: Action | None = None,
    run: Action | None = None,
    why_not: str = "",
) -> None:
    """While Run is disabled, it says `why_not`."""
    cell, is_done = book.cell(i), i in book.outcomes
    question = results.question_of(cell)
    words = "Run again" if is_done else "Run"
    prompt, needed = f"Predict: {question}", "predict first"
    if cell.is_diagnosis:
        words, prompt, needed = "Check", question, "choose first"
    with st.container(gap="xsmall", key=f"predict_{i}"):
        show(said(prompt) if question else "")
        if cell.is_ticked:
            _ticks(book, i)
        elif question:
            choices = {each: each.capitalize() for each in results.choices_of(cell)}
            locked = {"required": False, "disabled": is_done or book.is_running(i)}
            widgets.segments("Your prediction", choices, **locked, **answer(book, i))
    if book.is_running(i):
        why_not = "running"
    elif question and not book.cells[i].guess:
        why_not = why_not or needed
    with toolbar(f"run_{i}"):
        words += f" ({why_not})" if why_not else ""
        run_button(i, words, run or partial(start, book, i), disabled=bool(why_not))
        if editor:
            editor()
        reset_button(book, i)
        if to_lab:
            lab_button(i, "Continue in the lab", to_lab, disabled=not is_done)


def _ticks(book: Workbook, i: int) -> None:
    messages, guess = book.messages(i)[:-1], book.cells[i].guess
    if outcome := book.outcomes.get(i):
        show(ticks.overlay(messages, outcome.result.guess, outcome.result.fates))
    elif book.is_running(i):
        show(hint(f"You chose: {guess}"))
    else:
        choose = partial(book.answer, i, "")
        ticks.boxes(f"{book.lesson.name}.{i}", messages, guess, choose)


def run_button(i: int, words: str, action: Action, **more: Any) -> None:
    st.button(words, key=f"run_{i}", type="primary", on_click=action, **more)


def lab_button(i: int, words: str, action: Action, **more: Any) -> None:
    st.button(words, key=f"lab_{i}", type="tertiary", on_click=action, **more)


def reset_button(book: Workbook, i: int) -> None:
    reset = partial(book.reset, i)
    st.button("Reset", key=f"reset_{i}", type="tertiary", on_click=reset)


def reveal(book: Workbook, i: int, cell: Experiment) -> None:
    is_last, outcome = book.last_run == i, book.outcomes.get(i)
    show(alert(book.worker.error if is_last and not book.failure else ""))
    if not ((slot := optional(outcome)) and outcome):
        return
    with slot:
        with st.container(key=f"reveal_{i}", gap="xsmall"):
            show(markup.reveal(_verdict(cell, outcome), outcome.result.because))
            if not outcome.result.is_marked:
                st.markdown(NEEDS_A_MODEL)
            elif results.is_as_usual(cell, outcome):
                st.markdown(cell.explain)
            elif results.question_of(cell):
                edited = "What did your change do?" if book.cells[i].edits else ""
                cause = edited or "Read the request to see why."
                st.markdown(f"This step usually goes the other way. {cause}")
        moment = f"{book.lesson.name} {book.worker.version_at_rest}"
        bring_into_view(f"reveal_{i}", is_last and moment)
        if outcome.holds:
            mark_yourself(book, i)


def _verdict(cell: Experiment, outcome: results.Outcome) -> str:
    if not outcome.result.is_marked:
        return chip("Not marked")
    if not results.question_of(cell):
        if outcome.holds and self_marking(cell):
            return chip("Now mark it")
        return good_or_bad(outcome.holds, "✓ Done", "✗ Not yet")
    result = outcome.result
    right = f"✓ {result.answer.capitalize()}, as you predicted"
    wrong = f"Not quite. The answer is {result.answer.capitalize()}."
    if cell.is_diagnosis:
        right = f"✓ {result.answer}"
    elif cell.is_ticked:
        right, wrong = "✓ You chose the right turns", "Not quite. See the ✗ above."
    return good_or_bad(result.agrees_with(result.guess), right, wrong)


def mark_yourself(book: Workbook, i: int) -> None:
    """Free text is marked by the student, against our answer and a checklist."""

    def tick(n: int, is_on: bool) -> None:
        book.answer(i, f".tick{n}", "yes" if is_on else None)

    if marking := self_marking(book.cell(i)):
        st.markdown(f"**Ours:** {marking.answer}")
        show(hint("Mark what is true of yours, and improve it until all of these are:"))
        for n, (item, ticked) in enumerate(book.ticks(i).items()):
            name = f"{book.lesson.name}.{i}.tick{n}"
            st.checkbox(label(item), **state.bind(name, ticked, partial(tick, n)))
