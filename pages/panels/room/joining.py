"""How to join, large enough for the back row, and who has."""

import segno
import streamlit as st

from memory.activities.course.cells import Lesson
from memory.activities.room.board import Board
from memory.errors import LabError
from memory.runtime.classroom.identity import join_code
from memory.runtime.classroom.roll import MAX_NICKNAME, Roll, Student
from pages.panels import widgets
from pages.panels.markup import chip, heading, hint, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import panel, scrolling, toolbar
from pages.shell.page import Page


def view(page: Page, students: dict[str, Student], lessons: dict[str, Lesson]) -> None:
    workspaces = state.workspaces()
    # The terminal printed the address that the instructor came by.
    here = (st.context.url or "").removesuffix("/").removesuffix("/room")
    link = workspaces.config.public_url or here
    code = join_code(workspaces.config, workspaces.storage)
    left, right = st.columns([3, 2], gap="xsmall")
    with left, panel("tall_join"):
        picture = segno.make_qr(link).svg_data_uri(light="white", omitsize=True)
        image = tag("", name="img", src=picture, alt="A QR code of the link")
        words = tag("", "Join code ", tag("code", text(code), name="b"))
        show(tag("joining", image, tag("link", text(link)), words))
    with right, panel("tall_roll"):
        with toolbar("roll"):
            show(heading("In this class"))
            _new_class(lessons)
        with scrolling("roll"):
            names = (chip(student.name) for student in students.values())
            show(tag("roll", *names) if students else hint("Nobody yet."))
        _rename(Roll(workspaces.storage), students)


def _rename(roll: Roll, students: dict[str, Student]) -> None:
    def rename(to: str) -> None:
        roll.rename(user or "", to, by_instructor=True)
        state.put("new_nickname", "")

    def change() -> None:
        if not (typed := state.get("new_nickname").strip()):
            raise LabError("Type the new nickname first.")
        rename(typed)

    user, binding = state.remembered("renaming", None)
    with toolbar("rename"):
        names = {id: student.name for id, student in students.items()}
        widgets.select("Student", names, placeholder="Choose a student", **binding)
        widgets.line("New nickname", key="new_nickname", max_chars=MAX_NICKNAME)
    with toolbar("rename_buttons"):
        for words, action in (
            ("Rename", attempt(change)),
            ("Clear the nickname", attempt(rename, "")),
            ("Remove from the class", attempt(Board(roll.storage).remove, user)),
        ):
            st.button(words, disabled=user not in students, on_click=action)


def _new_class(lessons: dict[str, Lesson]) -> None:
    def start() -> None:
        Board(state.workspaces().storage).start_class(lessons)
        state.put("new_class", False)

    with widgets.menu("Start a new class", 380, key="new_class", on_change="rerun"):
        show(
            "The roll, the nicknames, the counts, the tokens and the question start "
            "afresh. Everyone's work is kept, and Progress still has this class's files. "
            "If you have released the homework's solution, it stays released."
        )
        st.button("Start it now", type="primary", on_click=attempt(start))
