"""Overview: one chat goes to two strategies, and two stories show what each gives up."""

import streamlit as st

from memory.runtime import playing, story
from memory.runtime.jobs import View
from pages.panels import chat
from pages.panels.overview import secret_code, stories
from pages.panels.picturing.live import LivePicture
from pages.panels.playing import demo_in_play
from pages.shell import frame, header, layout

TWO_LANES = View(lanes=2, has_facts_switch=True)
FIRST_LINE = (
    "Press Play. The model is told a code, and is asked for it three turns later."
)
EXAMPLE = "An example chat. A turn is a message and its reply. A token is about a word."
NEXT_DAY = "Yesterday's chat is gone. The saved facts are left, and are switched on."

page = frame.begin(TWO_LANES)
workspace = page.workspace
if step := page.follow(lambda: story.step_of(workspace.chat)):
    page.view = step.view


def remark() -> str:
    exchanges = page.chat.first.history.exchanges
    if any(exchange.is_example for exchange in exchanges[:1]):
        return EXAMPLE
    is_next_day = any(each.script == playing.TOMORROW for each in exchanges[:1])
    if is_next_day or (step and step.is_tomorrow):
        return NEXT_DAY
    return "" if page.chat.said or step or demo else FIRST_LINE


headline = header.draw(page, "overview", has_own_headline=True)
demo = demo_in_play(workspace)
script = demo or secret_code.script()
picture = LivePicture(page, script, remark=remark)

with layout.toolbar("overview"):
    stories.buttons(page, script)
    st.space("stretch")
    stories.others(page)

picture.draw()
with headline:
    page.live(lambda: stories.headline(page, picture.lanes()))
chat.message_box(page, "Tell it something, chat, then ask for it")
page.finish()
