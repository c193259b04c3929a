"""A lesson's cell, of any kind. The simplest kinds are drawn here."""

from functools import partial

import streamlit as st

from memory.activities.course.cells import (
    Awkward,
    CaseRun,
    Cell,
    Contest,
    Files,
    Logged,
    Program,
    Question,
    Race,
    Sort,
    Step,
)
from memory.activities.course.running import PILES, pile_for
from memory.activities.course.sources import source_of, takeaway
from memory.activities.course.workbook import Workbook
from pages.panels import widgets
from pages.panels.lessons.contest import contest_cell
from pages.panels.lessons.instant import instant_cell
from pages.panels.lessons.predicting import answer, mark_yourself, reset_button
from pages.panels.lessons.program import awkward_cell, program_cell
from pages.panels.lessons.steps import diagnosis_cell, step_cell
from pages.panels.markup import (
    chip,
    good_or_bad,
    heading,
    hint,
    label,
    said,
    show,
    text,
)
from pages.shell import state
from pages.shell.frame import Page
from pages.shell.layout import optional, toolbar


def draw_cell(page: Page, book: Workbook, i: int, done: bool) -> None:
    cell = book.cell(i)
    with st.container(border=True, gap="xsmall", key=f"cell_{i}"):
        blocked = (
            ""
            if book.can_run(i)
            else f"First run “{book.lesson.cells[book.lesson.builds_on(i) or 0].title}”"
        )
        show(heading(cell.title, blocked, chip("✓ done", "good") if done else ""))
        result = book.cells[i].result
        if result and i not in book.outcomes and not book.worker.busy:
            show(hint(f"From your last run. {result}"))
        else:
            st.empty()
        if slot := optional(not blocked):
            with slot:
                _body(page, book, i, cell)


def _body(page: Page, book: Workbook, i: int, cell: Cell) -> None:
    if cell.read:
        st.markdown(cell.read)
    match cell:
        case Step(predict="cause"):
            diagnosis_cell(book, i, cell)
        case Program():
            program_cell(page, book, i, cell)
        case Awkward():
            awkward_cell(page, book, i, cell)
        case Step():
            step_cell(page, book, i, cell)
        case Race() | CaseRun() | Logged():
            instant_cell(book, i, cell)
        case Sort():
            _sort(book, i, cell)
        case Question():
            _question(book, i, cell)
        case Contest():
            contest_cell(book, i, cell)
        case Files():
            _files(cell)
    finished = i in book.outcomes or book.cells[i].revealed or type(cell) is Cell
    if slot := optional(cell.code and finished):
        with slot, st.expander("The code that did it"):
            files = dict.fromkeys(
                x.split(":")[0] for x in cell.code.strip().split("\n")
            )
            show(hint("From " + " and ".join(f"memory/{file}" for file in files)))
            st.code(source_of(cell.code), wrap_lines=True)


def _question(book: Workbook, i: int, question: Question) -> None:
    def tried(typed: str | None) -> None:
        book.answer(i, "", typed)
        if typed and typed.strip():
            book.reveal(i)

    binding = state.bind(f"{book.lesson.name}.{i}", book.cells[i].guess, tried)
    how = "Your answer, then Enter"
    widgets.line(label(question.title), placeholder=how, max_chars=2000, **binding)
    if book.cells[i].revealed:
        mark_yourself(book, i)


def _sort(book: Workbook, i: int, cell: Sort) -> None:
    revealed, answers = book.cells[i].revealed, book.cells[i].answers
    for n, statement in enumerate(cell.sort):
        left, middle, right = st.columns(
            [3, 4, 3], vertical_alignment="center", gap="xsmall"
        )
        binding = answer(book, i, f".{n}") | {"required": False, "disabled": revealed}
        with left:
            show(said(statement))
        with middle:
            widgets.segments(label(statement), PILES, **binding)
        with right:
            pile, why = pile_for(statement) if revealed else ("", "")
            agrees = pile == binding["value"]
            mark = good_or_bad(agrees, "✓ The app agrees", f"The app says: {pile}")
            show(mark + text(f" {why}") if pile else "")
    with toolbar(f"sort_{i}"):
        unsorted = not all(answers.get(f".{n}") for n in range(len(cell.sort)))
        check, blocked = partial(book.reveal, i), unsorted or revealed
        st.button(
            "Check", key=f"run_{i}", type="primary", disabled=blocked, on_click=check
        )
        reset_button(book, i)
        show(hint("Sort them all first." if unsorted else ""))


def _files(cell: Files) -> None:
    for name in cell.files:
        with st.container(horizontal=True):
            with st.expander(f"Read `{name}`"):
                st.code(takeaway(name), wrap_lines=True)
            widgets.download(
                "Download", takeaway(name), name, key=f"{cell.title}{name}"
            )
