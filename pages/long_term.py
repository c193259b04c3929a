"""Long-term: the chat, the stored facts, and the request that they go into."""

import streamlit as st

from pages.panels import chat, controls, facts
from pages.panels.chosen import chooser
from pages.panels.context import context_panel
from pages.panels.controls import resets
from pages.panels.long_term.editor import editor
from pages.shell import header, layout

SUGGESTIONS = (
    "My name is Priya.",
    "My name is actually Anika.",
    "I'm vegetarian.",
    "Name one dish for my dinner.",
    "Forget my diet preference.",
)

page = header.begin("long_term")
page.follow_the_chat()
page.follow(page.workspace.store.raw)  # A new fact shows at once.

with layout.toolbar("long_term"):
    st.toggle("Long-term memory", **controls.setting(page.lane, "long_term"))
    st.space("stretch")
    with layout.secondary("learning"):
        facts.learning_options(page.lane)
        draft = facts.sending_options(page.lane)
    resets(page.workspace)

chosen = chooser(page, draft)
left, middle, right = st.columns([10, 10, 12], gap="xsmall")
with left, layout.panel("tall_chat"):
    chat.conversation(page, chosen, SUGGESTIONS)
with middle, layout.panel("tall_store"):
    editor(page.workspace)
with right, layout.panel("tall_context_narrow"):
    context_panel(page, chosen, lambda: facts.scores(chosen()))

chat.message_box(page, "Tell it something about you, or try: forget diet")
page.finish()
