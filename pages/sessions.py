"""Sessions: a chat is saved, resumed, left idle, handed over and closed."""

from datetime import timedelta
from functools import partial

import streamlit as st

from pages.panels import chat, widgets
from pages.panels.picturing.live import LivePicture
from pages.panels.sessions import listing
from pages.panels.sessions.ending import ending
from pages.panels.sessions.task import task_editor
from pages.shell import header, layout, state
from pages.shell.frame import attempt

SUGGESTIONS = (
    "My name is Dana and I live in Leeds.",
    "A storm damaged my roof. My policy number is HX-2291.",
    "Please book the inspection for Friday.",
)

# A lesson's copy is not a session, so this page is always about the student's own.
state.leave()
page = header.begin("sessions")
page.follow_the_chat()
workspace = state.own_workspace()
saving = workspace.saving

with layout.toolbar("sessions"):
    listing.name_box(workspace)
    button = partial(st.button, disabled=not saving.session.info.turns)
    button("Save a checkpoint", on_click=attempt(saving.checkpoint))
    button("New session", on_click=attempt(saving.new_session))
    with layout.secondary("sessions"):
        listing.import_menu(workspace)
        listing.device_menu(workspace)
    st.space("stretch")
    jump = attempt(saving.skip, timedelta(hours=1))
    icon = ":material/fast_forward:"
    st.button("Jump ahead an hour", icon=icon, on_click=jump, disabled=workspace.busy)

left, right = st.columns([20, 11], gap="small")
with left:
    LivePicture(page, suggestions=SUGGESTIONS, offers_next=True).draw("picture_one")
with right, layout.panel("tall_sessions"):
    is_closing = bool(workspace.chat.history.handoff)
    if is_closing and not state.recall("is_closing", False):
        state.put("sessions_view", "Ending")
    state.remember("is_closing", is_closing)
    view, binding = state.choice("sessions_view", "Saved")
    widgets.segments("View", ["Saved", "Task", "Ending"], **binding)
    with st.container(key=f"fill_{view}", gap="xsmall"):
        if view == "Saved":
            listing.session_list(workspace)
        elif view == "Task":
            task_editor(page.lane)
        else:
            ending(workspace)

chat.message_box(page, "Type a message, or /help")
page.finish()
