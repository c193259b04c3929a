"""Long-term: the chat, the stored facts, and the request that they go into."""

import streamlit as st

from pages.panels import chat, controls, facts
from pages.panels.long_term.editor import editor
from pages.panels.picturing.live import LivePicture
from pages.panels.playing import tomorrow_button
from pages.panels.resets import resets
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
    tomorrow_button(page)
    st.space("stretch")
    with layout.secondary("learning"):
        facts.learning_options(page.lane)
        draft = facts.sending_options(page.lane)
    resets(page.workspace)

left, right = st.columns([9, 20], gap="small")
with left, layout.panel("tall_store"):
    editor(page.workspace)
with right:
    LivePicture(
        page,
        suggestions=SUGGESTIONS,
        beside=facts.scores,
        question=draft,
        has_facts=False,
        offers_next=True,
    ).draw("picture_one")

chat.message_box(page, "Tell it something about you, or try: forget diet")
page.finish()
