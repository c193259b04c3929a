"""Short-term: change the strategy at any moment, and watch the request change."""

import streamlit as st

from memory.runtime.jobs import View
from memory.runtime.script import load_script
from memory.short_term.chosen import strategy_of
from pages.panels import chat, code_editor, controls, playing, widgets
from pages.panels.picturing.live import LivePicture
from pages.panels.resets import resets
from pages.panels.summary import summary_tools
from pages.shell import header, layout

page = header.begin("short_term", View(lanes=1, has_facts_switch=True))
page.follow_the_chat()
lane, demo = page.lane, playing.demo_in_play(page.workspace)
is_mine = lane.settings.strategy == "mine"

with layout.toolbar("short_term"):
    controls.live_strategy(page)
    controls.window(lane)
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
                widgets.figures_switch()
    resets(page.workspace)
if (slot := layout.optional(demo)) and demo:
    with slot:
        playing.demo_player(page, demo)

picture = LivePicture(
    page,
    suggestions=() if demo else load_script("secret_code"),
    question=code_editor.trial_question() if is_mine else "",
    has_menus=False,
    offers_next=True,
)
columns = st.columns([17, 10] if is_mine else 1, gap="small")
with columns[0]:
    picture.draw("picture_one")
if is_mine:
    with columns[1], layout.panel("tall_code"):
        code_editor.my_strategy(page.workspace)

chat.message_box(page, "Type a message, or /help")
page.finish()
