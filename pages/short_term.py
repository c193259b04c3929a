"""Short-term: change the strategy at any moment, and watch the next request change."""

import streamlit as st

from memory.runtime.script import load_script
from pages.panels import chat, controls
from pages.panels.context import context_panel
from pages.panels.resets import resets
from pages.panels.summary import summary_tools
from pages.shell import frame, responder
from pages.shell.header import header

page = frame.begin()
header(page, "short_term")
worker = page.workspace.chat

toolbar = frame.toolbar("short_term")
responder.download_banner(page)
left, right = st.columns([9, 11], gap="xsmall")

# The request is what a class is watching, so it is drawn first.
with right, frame.panel("tall_context"):
    context_panel(worker)
with left, frame.panel("tall_chat"):
    chat.conversation(page, load_script("secret_code").lines)

with toolbar:
    controls.strategy(controls.setting(worker, "strategy"))
    controls.window(worker)
    controls.strategy_options(worker)
    st.space("stretch")
    with frame.secondary("short_term"):
        with st.popover("Summary", type="tertiary"), st.container(width=560):
            summary_tools(worker)
        with st.popover("More", type="tertiary"), st.container(width=440):
            controls.rare(worker)
    resets(page.workspace)

chat.message_box(page, "Type a message, or /help")
page.finish()
