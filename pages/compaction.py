"""Compaction: it lets this run continue. Memory improves the next run, and only the memo holds conclusions."""

from dataclasses import replace

import streamlit as st

from memory.casework.case import load_cases
from memory.casework.desk import Desk, Plan
from memory.errors import LabError
from pages.panels import frame, memo, responder, reviewing, state, widgets
from pages.panels.markup import message, show, tag, text
from pages.panels.room import room

VIEWS = ("Compaction: this run", "Memory: the next run", "Memo: the record", "Workspace")

page = frame.begin()
room(page, "compaction")
cases, mistakes = load_cases(page.lab.config.home)
name, case_binding = state.remembered("case", next(iter(cases)))
case, answering = cases.get(name) or next(iter(cases.values())), page.lab.chat.conversation.responder

try:
    desk = state.per_user("desk", lambda: Desk(Plan(case), answering, state.own_lab().saving.shelf))
    if plan := state.recall("lesson_plan", None):
        state.forget("lesson_plan")
        desk.start_over(plan)
    if desk.plan.case != case or desk.responder.name != answering.name:
        desk.responder = answering
        desk.start_over(replace(desk.plan, case=case))
except LabError as error:
    show(message(str(error), "error"))
    st.stop()
page.watch(desk.worker)

with frame.toolbar("compaction"):
    reviewing.controls(desk)
responder.download_banner(page)
show(*(message(mistake, "error") for mistake in mistakes))

left, right = st.columns([9, 11], gap="xsmall")
with left, frame.panel("tall_run"):
    reviewing.run_log(page, desk)
with right, frame.panel("tall_views"):
    view, binding = state.remembered("review_view", VIEWS[0])
    widgets.segments("View", VIEWS, required=True, label_visibility="collapsed", **binding)
    with st.container(key=f"fill_view_{VIEWS.index(view)}", gap="xsmall"):
        (reviewing.compactions, memo.lessons, memo.memo, reviewing.workspace)[VIEWS.index(view)](desk)

with frame.toolbar("case"):
    widgets.select(
        "Case",
        cases,
        format_func=lambda key: f"{cases[key].title} ({key})" if len(cases) > 1 else cases[key].title,
        width=330,
        label_visibility="collapsed",
        **case_binding,
    )
    show(tag("hint", text(f"{len(case.documents)} documents in {case.documents[-1].batch} batches")))
    responder.picker(page)
page.finish()
