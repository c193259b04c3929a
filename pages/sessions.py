"""Sessions: a chat is saved, resumed, left idle, handed over and closed."""

from datetime import timedelta

import streamlit as st

from pages.panels import chat, frame, responder, sessions, state, widgets
from pages.panels.context import context_panel
from pages.panels.ending import ending
from pages.panels.room import room
from pages.panels.task import task_editor

SUGGESTIONS = (
    "My name is Dana and I live in Leeds.",
    "A storm damaged my roof. My policy number is HX-2291.",
    "Please book the inspection for Friday.",
)

state.leave()  # A lesson's copy is not a session, so this page is always about the student's own.
page = frame.begin()
room(page, "sessions")
lab = state.own_lab()

with frame.toolbar("sessions"):
    sessions.name_box(lab)
    has_turns = bool(lab.saving.session.head.turns)
    hint = "Save a copy of this moment, to come back to."
    st.button("Checkpoint", on_click=frame.attempt(lab.saving.checkpoint), disabled=not has_turns, help=hint)
    st.button("New session", on_click=frame.attempt(lab.saving.new_session), disabled=not has_turns)
    with frame.secondary("sessions"):
        sessions.import_menu(lab)
        sessions.device_menu(lab)
    st.space("stretch")
    st.button(
        "Jump ahead an hour",
        icon=":material/fast_forward:",
        on_click=frame.attempt(lambda: lab.saving.skip(timedelta(hours=1))),
        disabled=lab.busy,
        help="A demo clock: each of your sessions becomes an hour older.",
    )
responder.download_banner(page)

left, middle, right = st.columns([10, 11, 11], gap="xsmall")
with left, frame.panel("tall_chat"):
    chat.conversation(page, SUGGESTIONS)
with middle, frame.panel("tall_sessions"):
    view, binding = state.remembered(
        "sessions_view", "Ending" if lab.chat.conversation.history.handoff else "Saved"
    )
    widgets.segments(
        "View", ["Saved", "Task", "Ending"], required=True, label_visibility="collapsed", **binding
    )
    with st.container(key=f"fill_{view}", gap="xsmall"):
        if view == "Saved":
            sessions.shelf(lab)
        elif view == "Task":
            task_editor(lab.chat)
        else:
            ending(lab)
with right, frame.panel("tall_context_narrow"):
    context_panel(lab.chat)

chat.message_box(page, "Type a message, or /help")
page.finish()
