"""Short-term: change the strategy at any moment, and watch the next request change."""

from functools import partial

import streamlit as st

from memory.runtime.jobs import View
from memory.runtime.script import load_script
from memory.short_term.strategies import strategy_of
from pages.panels import chat, code_editor, controls, playing, widgets
from pages.panels.chosen import chooser
from pages.panels.context import context_panel
from pages.panels.controls import resets
from pages.panels.markup import tag
from pages.panels.summary import summary_tools
from pages.shell import header, layout, state

page = header.begin("short_term", View(lanes=1, has_facts_switch=True))
page.follow_the_chat()
lane = page.lane
is_mine = lane.settings.strategy == "mine"
chosen = chooser(page, code_editor.trial_question() if is_mine else "")


def facts_remark() -> str:
    is_sent = "facts" in chosen().request.tokens_by_source()
    is_off = not (is_sent or controls.is_sending_facts(page.chat.first.settings))
    return tag("hint about", "Saved facts are switched off.") if is_off else ""


def panels() -> None:
    demo = playing.demo_in_play(page.workspace)
    columns = st.columns([7, 10, 9] if is_mine else [9, 11], gap="xsmall")

    # The request is what a class is watching, so it is drawn first.
    with columns[-1], layout.panel("tall_context"):
        context_panel(page, chosen, facts_remark, demo.trace if demo else "")
    if is_mine:
        with columns[1], layout.panel("tall_code"):
            code_editor.my_strategy(page.workspace)
    with columns[0], layout.panel("tall_chat"):
        if demo:
            chat.conversation(page, chosen, (), demo.title, demo.trace)
            playing.demo_player(page, demo)
        else:
            chat.conversation(page, chosen, load_script("secret_code"))


def settings() -> None:
    controls.live_strategy(page)
    controls.window(lane)
    is_on = controls.is_sending_facts(lane.settings)
    switch = partial(controls.send_facts, page.workspace.chat)
    st.toggle("Use saved facts", **state.bind("short_term_facts", is_on, switch))
    st.space("stretch")
    with layout.secondary("short_term"):
        if not (strategy_of(lane.settings).has_summary or lane.history.summaries):
            st.empty()
        elif menu := widgets.open_menu("Summary", 560, "summary"):
            with menu:
                summary_tools(lane)
        playing.demos_menu(page.workspace)
        if menu := widgets.open_menu("More", 440, "more"):
            with menu:
                controls.strategy_options(lane)
                controls.rare(lane)
    resets(page.workspace)


toolbar = layout.toolbar("short_term")
panels()
with toolbar:
    settings()
chat.message_box(page, "Type a message, or /help")
page.finish()
