"""Room: the instructor's view of a class. It shows no chat and no fact."""

import streamlit as st

from memory.activities.course.loading import load_lessons
from memory.activities.room.board import Board
from memory.errors import LabError
from memory.runtime.classroom.roll import Roll
from pages.panels import widgets
from pages.panels.markup import alert, bare, said, show, tag
from pages.panels.room import asking, joining, progress, strategies
from pages.shell import header, layout, responder, state

VIEWS = {
    "Join": joining.view,
    "Ask the room": asking.view,
    "Progress": progress.view,
    "Strategies": strategies.view,
}
NO_ENTRY = {
    "alone": "No class is running. Start one with "
    + bare("code", "python run.py --class")
    + ", and open the link that it marks as yours.",
    "student": "This page is for your instructor, whose terminal prints its link.",
}

page = header.begin("room")
if state.role() != "instructor":
    show(tag("intro", NO_ENTRY[state.role()]))
    page.finish()
    st.stop()

page.listen(state.workspaces().storage.news.of_any_key)
page.pause_seconds = 0.5
students = page.follow(Roll(state.workspaces().storage).students) or {}
poll, _ = page.follow(Board(state.workspaces().storage).news) or (None, None)
# A question is up, as after a reload in mid-vote.
name, binding = state.choice("room_view", "Ask the room" if poll else "Join")
with layout.toolbar("room_views"):
    widgets.segments("View", list(VIEWS), **binding)
    show(said(f"{page.follow(Roll(state.workspaces().storage).here) or 0:,} here now"))
    responder.picker(page)
try:
    with st.container(key=f"room_{list(VIEWS).index(name)}", gap="xsmall"):
        VIEWS[name](page, students, load_lessons(page.workspace.config.home)[0])
except LabError as error:
    show(alert(error))
page.finish()
