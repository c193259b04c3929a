"""How far everyone has got, and what the class gets wrong."""

from base64 import b64encode
from collections import Counter

import streamlit as st

from memory.activities.course.cells import Lesson
from memory.activities.room.board import Board
from memory.activities.room.standings import Standings
from memory.runtime.classroom.allowance import CLASS
from memory.runtime.classroom.roll import Student
from pages.panels import widgets
from pages.panels.markup import heading, hint, said, show, table, tag, text
from pages.shell import state
from pages.shell.frame import Page, attempt
from pages.shell.layout import panel, scrolling, toolbar


def view(page: Page, students: dict[str, Student], lessons: dict[str, Lesson]) -> None:
    standings = Standings(state.workspaces().storage)
    done = page.follow(standings.done) or {}
    tokens = page.follow(standings.tokens) or Counter()
    left, right = st.columns([2, 1], gap="xsmall")
    with left, panel("tall_progress"):
        name, binding = state.choice("room_lesson", next(iter(lessons)))
        with toolbar("progress"):
            widgets.select("Lesson", {x: lessons[x].title for x in lessons}, **binding)
            show(hint(f"The class has used {tokens[CLASS]:,} tokens."))
            _download("progress", standings.students_csv(lessons))
        steps = lessons[name].main_tasks if name in lessons else []
        rows = []
        for user, student in students.items():
            theirs = done.get(user, set())
            finished = lessons[name].finished(theirs) if steps else set()
            ticks = ["✓" if step in finished else "" for step in steps]
            totals = [str(len(theirs)), f"{tokens[user]:,}"]
            rows.append([text(student.name), *ticks, *totals])
        with scrolling("progress"):
            show(table(("Nickname", *steps, "All steps", "Tokens"), rows))
        board = Board(state.workspaces().storage)
        release = attempt(board.release_solution)
        released = state.bind("solution", board.is_solution_out, release)
        st.toggle("Students can see the homework's solution", **released)
    with right, panel("tall_mistakes"):
        with toolbar("mistakes"):
            show(heading("Wrong predictions"))
            _download("predictions", standings.mistakes_csv())
        with scrolling("mistakes"):
            lines = [
                said(f"{each.students} of {each.of} answered {each.guess}")
                + tag("hint about", text(f"{lessons[each.lesson].title}: {each.cell}"))
                for each in page.follow(standings.mistakes) or ()
                if each.lesson in lessons
            ]
            show(*lines or [hint("None yet. Only a first prediction counts.")])


def _download(name: str, data: bytes) -> None:
    """Streamlit would fetch it from a replica, which may not be the one that made it."""
    encoded = b64encode(data).decode()
    file = {"data_name": f"memory-lab-{name}.csv", "data_bytes": encoded}
    with st.container(width="content"):
        show(tag("download-here", "Download CSV", name="button", **file))
