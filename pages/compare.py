"""Compare: one input, two to four strategies, and why they answered differently."""

import streamlit as st

from memory.runtime.jobs import ALL_LANES
from memory.runtime.lane_handle import LaneHandle
from pages.panels import chat, deciding, tracer
from pages.panels.compare import comparing, what_if
from pages.panels.compare.lane import LanePanel
from pages.panels.markup import hint, message
from pages.panels.trouble import trouble
from pages.shell import header, layout

EXACT_WORDS = (
    "It looks for these exact words, so it misses the same idea in other words."
)

page = header.begin("compare", ALL_LANES)
page.follow_the_chat()
lanes = comparing.named(page.chat)

with layout.toolbar("compare"):
    script = comparing.script_controls(page)
    with layout.secondary("lanes"):
        comparing.lane_options(page.workspace)
    st.space("stretch")
    phrase, turn_id = comparing.trace_controls(page, script)
with st.container(key="above_lanes", gap="xsmall"):
    page.live(lambda: message(page.chat.notice))
    trouble(page)
    deciding.prompts(page)

with st.container(key=f"lanes_{len(lanes)}"):
    columns = st.columns(len(lanes), gap="xsmall")
for number, (column, name) in enumerate(zip(columns, lanes, strict=True)):
    letter, panel = name[0], LanePanel(page, number, turn_id, phrase, script)
    with column, layout.panel(f"lane_{letter}"):
        with layout.toolbar(f"lane_{letter}"):
            comparing.lane_controls(LaneHandle(page.workspace.chat, number), letter)
            page.live(panel.status)
        with layout.scrolling(f"request_{letter}"):
            page.live(panel.request)
        with layout.scrolling(f"reply_{letter}"):
            page.live(panel.reply, streams=True)
        page.live(panel.verdict)

chat.message_box(page, "One message, for every lane")


def traced() -> str:
    pasts = {name: lane.history for name, lane in comparing.named(page.chat).items()}
    return tracer.grid(pasts, phrase) + hint(EXACT_WORDS)


# Only the open tab is worked out, so the charts cost nothing until they are looked at.
names = ["Fact tracer", "What if", "Two requests", "Summaries", "Cost"]
tabs = st.tabs(names, key="insight", on_change="rerun")
chosen = next((i for i, tab in enumerate(tabs) if tab.open), 0)
with tabs[chosen]:
    match names[chosen]:
        case "Fact tracer":
            page.live(traced)
        case "What if":
            what_if.what_if_panel(page, lanes, turn_id, phrase)
        case "Two requests":
            what_if.two_requests(lanes)
        case "Summaries":
            comparing.summaries(page.workspace.chat, lanes)
        case "Cost":
            from pages.panels import costs  # pandas and Altair take a second to import.

            costs.cost_panel(lanes, page.workspace.what_ifs)
layout.bring_into_view("insight", chosen)

page.finish()
