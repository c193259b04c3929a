"""Short-term: change the strategy at any moment, and watch the next request change."""

import streamlit as st

from memory.runtime.script import load_script
from pages.panels import chat, controls, demos, my_strategy, widgets
from pages.panels.context import context_panel
from pages.panels.resets import resets
from pages.panels.summary import summary_tools
from pages.shell import frame, layout, responder
from pages.shell.header import header

page = frame.begin()
header(page, "short_term")
worker = page.workspace.chat


def panels() -> None:
    is_mine = worker.settings.strategy == "mine"
    question = my_strategy.trial_question() if is_mine else ""
    demo = demos.current()
    columns = st.columns([7, 10, 9] if is_mine else [9, 11], gap="xsmall")

    # The request is what a class is watching, so it is drawn first.
    with columns[-1], layout.panel("tall_context"):
        context_panel(worker, question, highlight=demo.trace if demo else "")
    if is_mine:
        with columns[1], layout.panel("tall_code"):
            my_strategy.editor(page.workspace)
    with columns[0], layout.panel("tall_chat"):
        if demo:
            chat.conversation(page, (), demo.title, question, demo.trace)
            demos.player(page.workspace, demo)
        else:
            chat.conversation(page, load_script("secret_code"), question=question)


def settings() -> None:
    controls.strategy(controls.setting(worker, "strategy"))
    controls.window(worker)
    controls.strategy_options(worker)
    st.space("stretch")
    with layout.secondary("short_term"):
        if menu := widgets.open_menu("Summary", 560, "summary", type="tertiary"):
            with menu:
                summary_tools(worker)
        demos.menu(page.workspace)
        if menu := widgets.open_menu("More", 440, "more", type="tertiary"):
            with menu:
                controls.rare(worker)
    resets(page.workspace)


# The whole page runs again on each click. With st.fragment around these, Streamlit
# would miss a tap elsewhere that also ends an edit here.
toolbar = layout.toolbar("short_term")
responder.download_banner(page)
panels()
with toolbar:
    settings()
chat.message_box(page, "Type a message, or /help")
page.finish()
