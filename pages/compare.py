"""Compare: one input, two to four strategies, and the reason that they answered
differently.
"""

import streamlit as st

from memory.activities.insight.tracer import verdict
from memory.short_term.strategies import strategy_of
from pages.panels import audit, chat, lane
from pages.panels.compare import comparing, tracer, what_if
from pages.panels.markup import heading, show
from pages.panels.summary import summary_tools
from pages.panels.verdict import verdict_line
from pages.shell import frame, responder
from pages.shell.header import header

page = frame.begin()
header(page, "compare")
lanes = page.workspace.compare
lanes.follow_home()
workers = comparing.named(lanes)

with frame.toolbar("compare"):
    script = comparing.script_controls(lanes)
    with frame.secondary("lanes"):
        comparing.lane_options(page.workspace)
    st.space("stretch")
    phrase, turn_id = comparing.trace_controls(lanes, script)
responder.download_banner(page)
audit.prompts(page.workspace, "Compare")

with st.container(key=f"lanes_{len(workers)}"):
    columns = st.columns(len(workers), gap="xsmall")
for column, (name, worker) in zip(columns, workers.items(), strict=True):
    history, letter = worker.conversation.history, name[0]
    shown = min(turn_id, len(history.transcript))
    with column, frame.panel(f"lane_{letter}"):
        with frame.toolbar(f"lane_{letter}"):
            comparing.lane_controls(worker, letter)
            show(heading("", lane.status(worker, shown, phrase)))
        lane.request_and_reply(page, lanes, worker, letter, shown, phrase)
        judged = phrase and shown and not worker.replying
        asked = judged and comparing.is_the_question(history, shown, phrase, script)
        show(verdict_line(verdict(history, shown, phrase), phrase) if asked else "")

chat.message_box(page, "One message, for every lane", lanes)

# Only the open tab is worked out, so the charts cost nothing until they are looked at.
tabs = st.tabs(
    ["Fact tracer", "What if", "Two requests", "Summaries", "Cost"],
    key="insight",
    on_change="rerun",
)
frame.bring_into_view("insight", sum(i for i, tab in enumerate(tabs) if tab.open))
with tabs[0]:
    if tabs[0].open:
        show(
            tracer.grid(
                {name: worker.conversation.history for name, worker in workers.items()},
                phrase,
            )
        )
with tabs[1]:
    if tabs[1].open:
        what_if.what_if_panel(page, workers, turn_id, phrase)
with tabs[2]:
    if tabs[2].open:
        what_if.two_requests(workers)
with tabs[3]:
    if tabs[3].open:
        summarizing = {
            name: w
            for name, w in workers.items()
            if strategy_of(w.conversation.settings).has_summary
        }
        show("" if summarizing else "Set a lane to Summarize to see its summary here.")
        for column, (name, worker) in zip(
            st.columns(len(summarizing) or 1), summarizing.items(), strict=False
        ):
            with column:
                show(heading(name))
                summary_tools(worker, name[0])
with tabs[4]:
    if tabs[4].open:
        from pages.panels.costs import (
            cost_panel,  # pandas and Altair take a second to import.
        )

        cost_panel(workers, page.workspace.compare.what_ifs)

page.finish()
