"""Long-term: the chat, the stored facts, and the request that they go into, side by side."""

import streamlit as st

from pages.panels import chat, facts, frame, responder
from pages.panels.context import context_panel
from pages.panels.editor import editor
from pages.panels.resets import resets
from pages.panels.room import room

SUGGESTIONS = (
    "My name is Priya.",
    "My name is actually Anika.",
    "I'm vegetarian.",
    "Name one dish for my dinner.",
    "Forget my diet preference.",
)

page = frame.begin()
room(page, "long_term")
worker = page.lab.chat

with frame.toolbar("long_term"):
    facts.switches(worker)
    with frame.secondary("learning"):
        facts.learning_options(worker)
    resets(page.lab)
    st.space("stretch")
    with frame.secondary("draft"):
        draft = facts.draft_box()
responder.download_banner(page)

left, middle, right = st.columns([10, 10, 12], gap="xsmall")
with left, frame.panel("tall_chat"):
    chat.conversation(page, SUGGESTIONS)
with middle, frame.panel("tall_store"):
    editor(page.lab)
with right, frame.panel("tall_context_narrow"):
    context_panel(worker, draft, lambda: facts.scores(worker, draft))

chat.message_box(page, "Tell it something about you, or try: forget diet")
page.finish()
