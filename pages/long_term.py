"""Long-term: the chat, the stored facts, and the request that they go into."""

import streamlit as st

from memory.long_term.facts import name_facts, utc_now
from memory.runtime import script_facts
from pages.panels import chat, controls, facts
from pages.panels.chosen import chosen
from pages.panels.context import context_panel
from pages.panels.controls import resets
from pages.panels.long_term.editor import editor
from pages.panels.markup import hint, show
from pages.shell import header, layout

SUGGESTIONS = (
    "My name is Priya.",
    "My name is actually Anika.",
    "I'm vegetarian.",
    "Name one dish for my dinner.",
    "Forget my diet preference.",
)

page = header.begin("long_term")
worker = page.workspace.chat

with layout.toolbar("long_term"):
    st.toggle("Long-term memory", **controls.setting(worker, "long_term"))
    st.space("stretch")
    with layout.secondary("learning"):
        facts.learning_options(worker)
        draft = facts.sending_options(worker)
    resets(page.workspace)

shown = chosen(worker, draft)
left, middle, right = st.columns([10, 10, 12], gap="xsmall")
with left, layout.panel("tall_chat"):
    chat.conversation(page, shown, SUGGESTIONS)
with middle, layout.panel("tall_store"):
    editor(page.workspace)
    theirs = name_facts(script_facts.facts_in(worker.history, utc_now()))
    show(hint(f"A script in this chat adds its own facts: {theirs}." if theirs else ""))
with right, layout.panel("tall_context_narrow"):
    context_panel(shown, lambda: facts.scores(shown))

chat.message_box(page, "Tell it something about you, or try: forget diet")
page.finish()
