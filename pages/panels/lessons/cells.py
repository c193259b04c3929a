"""A lesson's cell, of any kind. The simplest kinds are drawn here."""

from functools import partial

import streamlit as st

from memory.activities.course import cells
from memory.activities.course.cells import Cell
from memory.activities.course.running import PILES, pile_for
from memory.activities.course.sources import source_of, takeaway
from memory.activities.course.workbook import Workbook
from pages.panels import markup, widgets
from pages.panels.lessons import predicting
from pages.panels.lessons.contest import contest_cell
from pages.panels.lessons.instant import instant_cell
from pages.panels.lessons.program import awkward_cell, program_cell
from pages.panels.lessons.steps import diagnosis_cell, step_cell
from pages.panels.markup import chip, heading, hint, label, said, show, text
from pages.shell import state
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page


def draw_cell(page: Page, book: Workbook, i: int, done: bool) -> None:
    cell = book.cell(i)
    with st.container(border=True, gap="xsmall", key=f"cell_{i}"):
        earlier = book.lesson.cells[book.lesson.builds_on(i) or 0]
        blocked = "" if book.can_run(i) else f"First run “{earlier.title}”"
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
        case cells.Step(predict="cause"):
            diagnosis_cell(book, i, cell)
        case cells.Program():
            program_cell(page, book, i, cell)
        case cells.Awkward():
            awkward_cell(page, book, i, cell)
        case cells.Step():
            step_cell(page, book, i, cell)
        case cells.Race() | cells.CaseRun() | cells.Logged():
            instant_cell(book, i, cell)
        case cells.Sort():
            _sort(book, i, cell)
        case cells.Question():
            _question(book, i, cell)
        case cells.Contest():
            contest_cell(book, i, cell)
        case cells.Files():
            _files(cell)
    finished = i in book.outcomes or book.cells[i].revealed or type(cell) is Cell
    if slot := optional(cell.code and finished):
        with slot, st.expander("The code that did it"):
            references = cell.code.strip().split("\n")
            files = dict.fromkeys(f"memory/{x.split(':')[0]}" for x in references)
            show(hint("From " + " and ".join(files)))
            st.code(source_of(cell.code), wrap_lines=True)


def _question(book: Workbook, i: int, question: cells.Question) -> None:
    def tried(typed: str | None) -> None:
        book.answer(i, "", typed)
        if typed and typed.strip():
            book.reveal(i)

    binding = state.bind(f"{book.lesson.name}.{i}", book.cells[i].guess, tried)
    how = "Your answer, then Enter"
    widgets.line(label(question.title), placeholder=how, max_chars=2000, **binding)
    if book.cells[i].revealed:
        predicting.mark_yourself(book, i)


def _sort(book: Workbook, i: int, cell: cells.Sort) -> None:
    revealed, answers = book.cells[i].revealed, book.cells[i].answers
    for n, statement in enumerate(cell.sort):
        columns = st.columns([3, 4, 3], vertical_alignment="center", gap="xsmall")
        binding = predicting.answer(book, i, f".{n}")
        binding |= {"required": False, "disabled": revealed}
        with columns[0]:
            show(said(statement))
        with columns[1]:
            widgets.segments(label(statement), PILES, **binding)
        with columns[2]:
            pile, why = pile_for(statement) if revealed else ("", "")
            right, wrong = "✓ The app agrees", f"The app says: {pile}"
            mark = markup.good_or_bad(pile == binding["value"], right, wrong)
            show(mark + text(f" {why}") if pile else "")
    with toolbar(f"sort_{i}"):
        unsorted = not all(answers.get(f".{n}") for n in range(len(cell.sort)))
        check = partial(book.reveal, i)
        predicting.run_button(i, "Check", check, disabled=unsorted or revealed)
        predicting.reset_button(book, i)
        show(hint("Sort them all first." if unsorted else ""))


def _files(cell: cells.Files) -> None:
    for name in cell.files:
        code = takeaway(name)
        with st.container(horizontal=True):
            st.expander(f"Read `{name}`").code(code, wrap_lines=True)
            widgets.download("Download", code, name, key=f"{cell.title}{name}")
