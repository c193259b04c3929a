"""Compaction: an agent reads more than fits in a request, and writes a memo."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.labs.case_review import keeping
from memory.labs.case_review.case import load_cases
from memory.labs.case_review.runner import Plan, ReviewRunner
from pages.panels import widgets
from pages.panels.compaction import memo, reviewing
from pages.panels.markup import alert, show
from pages.shell import header, layout, responder, state

page = header.begin("compaction")
VIEWS: dict[str, Callable[[ReviewRunner], None]] = {
    "What it kept": partial(reviewing.compactions, page),
    "Its tips": memo.tips,
    "Its memo": memo.memo,
    "Its files": reviewing.case_files,
}
cases, mistakes = load_cases(page.workspace.config.home)
answering = page.workspace.responder


def last_run() -> ReviewRunner:
    work = state.own_workspace().work
    runner = ReviewRunner(Plan(next(iter(cases.values()))), answering, work)
    keeping.restore(runner)
    keeping.keep_each_change(runner)
    return runner


try:
    runner = state.per_user("review", last_run)
    runner.use(answering)
    if plan := state.recall("lesson_plan", None):
        state.forget("lesson_plan")
        runner.replan(plan)
except LabError as error:
    show(alert(error))
    st.stop()
page.watch(runner.worker).save()

with layout.toolbar("compaction"):
    reviewing.controls(runner)
show(*map(alert, mistakes))
reviewing.confirmation(runner)

left, right = st.columns([9, 11], gap="xsmall")
with left, layout.panel("tall_run"):
    reviewing.run_log(page, runner)
with right, layout.panel("tall_views"):
    view, binding = state.choice("review_view", next(iter(VIEWS)))
    widgets.segments("View", list(VIEWS), **binding)
    with st.container(key=f"fill_view_{list(VIEWS).index(view)}", gap="xsmall"):
        VIEWS[view](runner)

with layout.toolbar("case"):
    reviewing.case_choice(runner, cases)
    responder.picker(page)
page.finish()
