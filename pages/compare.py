"""Compare: one input, two to four strategies, and why they answered differently."""

import streamlit as st

from memory.activities.insight.tracer import verdict
from pages.panels import chat, deciding, tracer
from pages.panels.compare import comparing, lane, what_if
from pages.panels.markup import heading, hint, show
from pages.panels.tracer import verdict_line
from pages.shell import header, layout

page = header.begin("compare")
lanes = page.workspace.compare
workers = comparing.named(lanes)

with layout.toolbar("compare"):
    script = comparing.script_controls(lanes)
    with layout.secondary("lanes"):
        comparing.lane_options(page.workspace)
    st.space("stretch")
    phrase, turn_id = comparing.trace_controls(lanes, script)
deciding.prompts(page.workspace, "Compare")

with st.container(key=f"lanes_{len(workers)}"):
    columns = st.columns(len(workers), gap="xsmall")
for column, (name, worker) in zip(columns, workers.items(), strict=True):
    history, letter = worker.history, name[0]
    shown = min(turn_id, len(history.transcript))
    with column, layout.panel(f"lane_{letter}"):
        with layout.toolbar(f"lane_{letter}"):
            comparing.lane_controls(worker, letter)
            show(heading("", lane.status(worker, shown, phrase)))
        lane.request_and_reply(page, lanes, worker, letter, shown, phrase)
        judged = phrase and shown and not (worker.replying or worker.error)
        asked = judged and comparing.is_the_question(history, shown, phrase, script)
        show(verdict_line(verdict(history, shown, phrase), phrase) if asked else "")

chat.message_box(page, "One message, for every lane", lanes)

# Only the open tab is worked out, so the charts cost nothing until they are looked at.
names = ["Fact tracer", "What if", "Two requests", "Summaries", "Cost"]
tabs = st.tabs(names, key="insight", on_change="rerun")
chosen = next((i for i, tab in enumerate(tabs) if tab.open), 0)
with tabs[chosen]:
    match names[chosen]:
        case "Fact tracer":
            pasts = {name: worker.history for name, worker in workers.items()}
            how = "It looks for these exact words, so it misses the same idea in other words."
            show(tracer.grid(pasts, phrase), hint(how))
        case "What if":
            what_if.what_if_panel(page, workers, turn_id, phrase)
        case "Two requests":
            what_if.two_requests(workers)
        case "Summaries":
            comparing.summaries(workers)
        case "Cost":
            from pages.panels import costs  # pandas and Altair take a second to import.

            costs.cost_panel(workers, lanes.what_ifs)
layout.bring_into_view("insight", chosen)

page.finish()
