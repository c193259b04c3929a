"""How far each student has got, their tokens, and the commonest wrong predictions."""

from base64 import b64encode
from collections import Counter

import streamlit as st

from memory.activities.course.cells import Lesson
from memory.activities.room.board import Board
from memory.activities.room.standings import Standings
from memory.runtime.classroom.allowance import CLASS, renew
from memory.runtime.classroom.roll import Roll, Student
from pages.panels import widgets
from pages.panels.markup import (
    caution,
    heading,
    hint,
    said,
    show,
    table,
    tag,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, panel, scrolling, toolbar
from pages.shell.page import Page

Students = dict[str, Student]


def view(page: Page, students: Students, lessons: dict[str, Lesson]) -> None:
    standings = Standings(state.workspaces().storage)
    done = page.follow(standings.done) or {}
    tokens = page.follow(standings.tokens) or Counter()
    out = page.follow(standings.out_of_tokens) or set()
    left, right = st.columns([2, 1], gap="xsmall")
    with left, panel("tall_progress"):
        usual = _lesson_of_the_class(lessons)
        name, binding = state.remembered("room_lesson", usual, about=usual)
        with toolbar("progress"):
            widgets.select("Lesson", {x: lessons[x].title for x in lessons}, **binding)
            show(hint(f"The class has used {tokens[CLASS]:,} tokens."))
            st.button("Renew all tokens", on_click=attempt(renew, standings.storage))
            _download("progress", standings.students_csv(lessons))
        if slot := optional(names := [students[x].name for x in students if x in out]):
            with slot:
                show(caution(f"Out of tokens: {', '.join(names)}."))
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
                + hint(f"{lessons[each.lesson].title}: {each.cell}")
                for each in page.follow(standings.mistakes) or ()
                if each.lesson in lessons
            ]
            show(*lines or [hint("None yet. Only a first prediction counts.")])
        _earlier_classes(standings)


def _lesson_of_the_class(lessons: dict[str, Lesson]) -> str:
    """The one that they were sent to or asked about, or else the first."""
    poll, invitation = Board(state.workspaces().storage).news()
    names = (invitation and invitation.query.get("lesson"), poll and poll.lesson)
    return next(
        (name for name in names if name and name in lessons), next(iter(lessons))
    )


def _earlier_classes(standings: Standings) -> None:
    numbers = range(Roll(standings.storage).class_number - 1, 0, -1)
    if not (slot := optional(numbers)):
        return
    with slot, widgets.menu("Earlier classes", 380, type="tertiary"):
        number = widgets.pick("Class", {n: f"Class {n}" for n in numbers})
        if progress := standings.earlier_csv(number):
            _download(f"progress-{number}", progress, "Its progress, as CSV")
        mistakes = standings.mistakes_csv(number)
        _download(f"predictions-{number}", mistakes, "Its wrong predictions, as CSV")


def _download(name: str, data: bytes, words: str = "Download CSV") -> None:
    """Streamlit would fetch it from a replica, which may not be the one that made it."""
    encoded = b64encode(data).decode()
    file = {"data_name": f"memory-lab-{name}.csv", "data_bytes": encoded}
    with st.container(width="content"):
        show(tag("download-here", words, name="button", **file))
