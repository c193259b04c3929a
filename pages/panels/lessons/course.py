"""The course as a list with progress, and what a student can take home."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

import streamlit as st

from memory.activities.course import printouts
from memory.activities.course.cells import Cell, Files, Lesson
from memory.activities.course.loading import PARTS, PROGRAM, load_lessons, part_of
from memory.activities.course.sources import SOLUTION
from memory.activities.course.workbook import Workbook
from memory.activities.room.board import Board
from memory.activities.room.standings import Standings
from memory.errors import LabError
from memory.labs import lessons as labs
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.panels.markup import label, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt


def open_book(workspace: Workspace, lesson: Lesson) -> Workbook:
    """The student's tabs share it."""
    books: dict[str, Workbook] = state.per_user(f"lesson/{lesson.name}", dict)
    # Its file may have been edited.
    if lesson.name not in books or books[lesson.name].lesson != lesson:
        book = Workbook(lesson, workspace.work, run_cell=labs.run)
        if state.role() == "student":
            standings = Standings(state.workspaces().storage)
            book.on_result = partial(standings.note_prediction, state.user())
        books[lesson.name] = book
    if state.role() == "student":
        books[lesson.name].take_votes()
    return books[lesson.name]


def lessons_for_this_user() -> tuple[dict[str, Lesson], list[str]]:
    """In a class, the homework's solution is the instructor's to release."""
    lessons, mistakes = load_lessons(state.workspaces().config.home)
    if state.role() == "student":
        mistakes = []  # Only the instructor can put a lesson's file right.
        with suppress(LabError):
            if Board(state.workspaces().storage).is_solution_out:
                return lessons, mistakes
        lessons = {name: _without_the_solution(lessons[name]) for name in lessons}
    return lessons, mistakes


def _without_the_solution(lesson: Lesson) -> Lesson:
    def held_back(cell: Cell) -> Cell:
        if not (isinstance(cell, Files) and SOLUTION in cell.files):
            return cell
        files = tuple(name for name in cell.files if name != SOLUTION)
        later = "Your instructor will release the solution later."
        return cell.model_copy(update={"files": files, "read": later})

    return replace(lesson, cells=tuple(map(held_back, lesson.cells)))


def contents(lessons: Mapping[str, Lesson], done: set[tuple[str, str]]) -> None:
    for part, names in groupby(lessons, part_of):
        listed = [lessons[name] for name in names]
        is_here = state.get("lesson", "") in [lesson.name for lesson in listed]
        is_folded = part in ("Go further", "The labs")
        show("" if is_folded else tag("part", text(part)))
        with st.expander(part, is_here) if is_folded else st.container(gap=None):
            if part == PARTS[1]:
                _entry(Lesson(PROGRAM, "My program", ()), set())
            for lesson in listed:
                _entry(lesson, lesson.finished(done))


def _entry(lesson: Lesson, finished: set[str]) -> None:
    tasks = set(lesson.main_tasks)
    progress = f":gray[{len(tasks & finished)}/{len(tasks)}]" if tasks else ""
    st.button(
        f"{label(lesson.title)} {'✓' if tasks and tasks <= finished else progress}",
        key=f"open_{lesson.name}",
        type="secondary" if lesson.name == state.get("lesson", "") else "tertiary",
        width="stretch",
        on_click=partial(state.put, "lesson", lesson.name),
    )


def downloads(workspace: Workspace, lessons: Mapping[str, Lesson], name: str) -> None:
    """Each file is made when its button is pressed."""

    def jupyter() -> str:
        from memory.activities.course.jupyter import notebook_of

        return notebook_of(lessons[name])

    report = partial(printouts.report, lessons.values(), workspace.work)
    handout = partial(printouts.handout, lessons[name])
    with widgets.menu("My report", 380):
        show("Your predictions, results, requests and code, in one file to hand in.")
        # In a form, leaving the box does not run the page, which would end a download.
        with st.form("report", border=False):
            signed = str(workspace.work.peek("name") or "")
            typed = st.text_input("Your name, for the top of it", signed, max_chars=80)
            is_wanted = st.form_submit_button("Make my report")
        if is_wanted:
            attempt(workspace.work.put, "name", typed)()
            state.remember("report", True)
        if state.recall("report", False):
            widgets.download("Download it", report, "memory-lab-report.html")
    with st.popover("Download"):
        for title, make, file in (
            ("The class on one page", printouts.one_page, "memory-on-one-page.html"),
            ("This lesson as a handout", handout, f"{name}-handout.html"),
            ("This lesson for Jupyter", jupyter, f"{name}.ipynb"),
        ):
            widgets.download(title, make, file, icon=":material/download:")
