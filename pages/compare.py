"""Compare: one input, two to four strategies, and why they answered differently."""

import streamlit as st

from memory.runtime.jobs import ALL_LANES
from pages.panels import chat, tracer
from pages.panels.compare import comparing, what_if
from pages.panels.markup import hint
from pages.panels.picturing import phrase
from pages.panels.picturing.live import LivePicture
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
        comparing.lane_options(page.workspace, lanes)
    st.space("stretch")
    turn_id = comparing.turn_choice(page)

comparing.follow_the_link(page)
LivePicture(page, script, turn_id=turn_id).draw("picture_compare")
followed = page.follow(lambda: phrase.followed(page, script).phrase) or ""

chat.message_box(page, "One message, for every lane")


def traced() -> str:
    pasts = {name: lane.history for name, lane in comparing.named(page.chat).items()}
    return tracer.grid(pasts, followed) + hint(EXACT_WORDS)


# Only the open tab is worked out, so the charts cost nothing until they are looked at.
names = ["Fact tracer", "What if", "Two requests", "Summaries", "Cost"]
tabs = st.tabs(names, key="insight", on_change="rerun")
chosen = next((i for i, tab in enumerate(tabs) if tab.open), 0)
with tabs[chosen]:
    match names[chosen]:
        case "Fact tracer":
            page.live(traced)
        case "What if":
            what_if.what_if_panel(page, lanes, turn_id, followed)
        case "Two requests":
            what_if.two_requests(lanes)
        case "Summaries":
            comparing.summaries(page.workspace.chat, lanes)
        case "Cost":
            from pages.panels import costs  # pandas and Altair take a second to import.

            costs.cost_panel(lanes, page.workspace.what_ifs)
layout.bring_into_view("insight", chosen)

page.finish()
