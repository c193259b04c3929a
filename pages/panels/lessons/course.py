"""The course as a list with progress, and what a student can take home."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import streamlit as st

from memory.activities.course import saved_work
from memory.activities.course.cells import Lesson
from memory.activities.course.notebook import Notebook
from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.quote import QuoteResponder
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.panels.markup import label, show
from pages.shell import state
from pages.shell.frame import attempt


def open_book(workspace: Workspace, lesson: Lesson) -> Notebook:
    """The student's tabs share it."""
    books: dict[str, Notebook] = state.per_user("notebooks", dict)
    # Its file may have been edited.
    if lesson.name not in books or books[lesson.name].lesson != lesson:
        mark = partial(state.progress().mark, lesson.name)
        book = Notebook(lesson, state.new_helper(workspace), mark)
        books[lesson.name] = saved_work.load(workspace.course, book)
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
            type="secondary" if name == state.lesson() else "tertiary",
            width="stretch",
            on_click=state.choose_lesson,
            args=(name,),
        )


def downloads(workspace: Workspace, lessons: Mapping[str, Lesson], name: str) -> None:
    """Each file is made when its button is pressed."""

    def report() -> str:
        from memory.activities.course import paper

        idle = Worker(Conversation(QuoteResponder()))
        books = (Notebook(lesson, idle) for lesson in lessons.values())
        course = workspace.course
        loaded = [saved_work.load(course, book) for book in books]
        return paper.report(loaded, course, _name(workspace))

    def jupyter() -> str:
        from memory.activities.course.jupyter import notebook_of

        return notebook_of(lessons[name])

    def handout() -> str:
        from memory.activities.course import paper

        return paper.handout(lessons[name])

    with widgets.menu("My report", 380):
        show("Your predictions, results, requests and code, in one file to hand in.")
        sign = attempt(workspace.course.put, "name")
        signed = state.bind("report_name", _name(workspace), sign)
        st.text_input("Your name, for the top of it", max_chars=80, **signed)
        file = "memory-lab-report.html"
        widgets.download("Download it", report, file)
    for title, make, file in (
        ("Open in Jupyter", jupyter, f"{name}.ipynb"),
        ("Handout", handout, f"{name}-handout.html"),
    ):
        widgets.download(title, make, file, icon=":material/download:")


def _name(workspace: Workspace) -> str:
    with suppress(LabError):  # The page's banner says why.
        return str(workspace.course.get("name") or "")
    return ""
