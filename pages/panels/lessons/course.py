"""The course as a list with progress, and what a student can take home."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from memory.activities.course.cells import Lesson
from memory.activities.course.workbook import Workbook
from memory.activities.room.standings import Standings
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.panels.markup import label, show
from pages.shell import state
from pages.shell.frame import attempt


def open_book(workspace: Workspace, lesson: Lesson) -> Workbook:
    """The student's tabs share it."""
    books: dict[str, Workbook] = state.per_user(f"lesson/{lesson.name}", dict)
    # Its file may have been edited.
    if lesson.name not in books or books[lesson.name].lesson != lesson:
        book = Workbook(lesson, workspace.work, state.new_helper(workspace))
        if state.role() == "student":
            standings = Standings(state.workspaces().storage)
            book.on_saved = partial(standings.note_predictions, state.user())
        books[lesson.name] = book
    return books[lesson.name]


def contents(lessons: Mapping[str, Lesson], done: set[tuple[str, str]]) -> None:
    for name, lesson in lessons.items():
        finished = sum((name, title) in done for title in lesson.tasks)
        progress = f":gray[{finished}/{len(lesson.tasks)}]" if lesson.tasks else ""
        if lesson.tasks and finished == len(lesson.tasks):
            progress = "✓"
        st.button(
            f"{label(lesson.title)} {progress}",
            key=f"open_{name}",
            type="secondary" if name == state.get("lesson", "") else "tertiary",
            width="stretch",
            on_click=state.put,
            args=("lesson", name),
        )


def downloads(workspace: Workspace, lessons: Mapping[str, Lesson], name: str) -> None:
    """Each file is made when its button is pressed."""

    def report() -> str:
        from memory.activities.course import printouts

        return printouts.report(lessons.values(), workspace.work)

    def jupyter() -> str:
        from memory.activities.course.jupyter import notebook_of

        return notebook_of(lessons[name])

    def handout() -> str:
        from memory.activities.course import printouts

        return printouts.handout(lessons[name])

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
    for title, make, file in (
        ("Open in Jupyter", jupyter, f"{name}.ipynb"),
        ("Handout", handout, f"{name}-handout.html"),
    ):
        widgets.download(title, make, file, icon=":material/download:")
