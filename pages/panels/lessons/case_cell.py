"""A lesson's case review: predict, run, and see the run beside what it left."""

from typing import get_args

import streamlit as st

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import reviews
from memory.activities.course.cells import CaseRun
from memory.activities.course.notebook import Notebook
from memory.settings import Trigger
from pages.panels import widgets
from pages.panels.compaction import memo, reviewing
from pages.panels.lessons.steps import PREDICT_FIRST, predict, run_button, verdict_chip
from pages.panels.markup import chip, heading, show, tag, text
from pages.panels.request import blocks, size_of
from pages.shell import state
from pages.shell.frame import toolbar


def case_cell(book: Notebook, i: int, cell: CaseRun) -> None:
    def run() -> None:
        if isinstance(now := book.cell(i), CaseRun):
            book.reviews[i] = reviews.run_case(now)
            book.reveal(i)

    def to_lab() -> None:
        state.remember("lesson_plan", reviews.plan_of(cell))
        state.remember("case", cell.case)
        state.go_to("compaction")

    runner = book.reviews.get(i)
    guess = book.answers.get(str(i))
    name = f"{book.lesson.name}.{i}"
    with toolbar(f"case_{i}"):
        predict(book, i, reviews.QUESTIONS[cell.check], locked=bool(runner))
        run_button(i, "" if guess else PREDICT_FIRST, run)
        with st.popover("Edit", key=f"edit_{i}"):
            compact = state.bind(
                f"{name}.compact", cell.compact, lambda new: book.edit(i, compact=new)
            )
            widgets.segments(
                "Compact", ("never", *get_args(Trigger)), required=True, **compact
            )
            preserve = state.bind(
                f"{name}.preserve", cell.preserve, lambda on: book.edit(i, preserve=on)
            )
            st.toggle("Preserve working state", **preserve)
        st.button("Reset", key=f"reset_{i}", on_click=book.reset, args=(i,))
        st.button("Continue in the lab", key=f"lab_{i}", on_click=to_lab)
    show(
        tag(
            "hint",
            "This runs on Quote, which is not a language model, so that it is instant.",
        )
    )
    if runner:
        finding = reviews.judge(cell, runner)
        show(
            tag(
                "verdict reveal",
                verdict_chip(finding.holds, guess),
                text(f" {finding.because}"),
            )
        )
        st.markdown(
            cell.explain
            if cell.expect in (None, finding.holds)
            else "This usually goes the other way."
        )
        _evidence(i, cell, runner)


def _evidence(i: int, cell: CaseRun, runner: ReviewRunner) -> None:
    review = runner.review
    if cell.check == "approved":
        show(memo.memo_markup(runner.memo))
        return
    left, right = st.columns(2, gap="small")
    with left, st.container(key=f"tail_step_{i}"), st.container(gap="xsmall"):
        proposed = [
            p
            for p in runner.proposed or ()
            if cell.check == ("sends_findings" if p.refusal else "sends_lessons")
        ]
        lines = [
            tag(
                "remark",
                text(f"{p.text} "),
                chip(p.refusal or "stored", "bad" if p.refusal else "facts"),
            )
            for p in proposed
        ]
        show(*(lines or reviewing.events(review)))
    with right, st.container(key=f"scroll_request_step_{i}"):
        if cell.check == "keeps_state":
            show(reviewing.checklist(review))
        which = "first" if cell.check.startswith("sends") else "last"
        request = review.history.exchanges[0 if which == "first" else -1].call.context
        show(heading(f"The {which} request", size_of(request)), blocks(request))
