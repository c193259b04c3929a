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
from pages.panels.lessons import predicting
from pages.panels.lessons.predicting import ON_QUOTE, PREDICT_FIRST, field
from pages.panels.markup import chip, heading, hint, remark, reveal, show, text
from pages.panels.request import blocks, size_of
from pages.shell import state
from pages.shell.layout import toolbar


def case_cell(book: Notebook, i: int, cell: CaseRun) -> None:
    def run() -> None:
        if isinstance(now := book.cell(i), CaseRun):
            book.reviews[i] = reviews.run_case(now)
            book.reveal(i)

    def to_lab() -> None:
        state.remember("lesson_plan", reviews.plan_of(cell))
        state.remember("case", cell.case)
        state.go_to("compaction")

    runner, guess = book.reviews.get(i), book.answers.get(str(i))
    with toolbar(f"case_{i}"):
        predicting.predict(book, i, reviews.QUESTIONS[cell.check], locked=bool(runner))
        predicting.run_button(i, "" if guess else PREDICT_FIRST, run)
        with st.popover("Edit", key=f"edit_{i}"):
            when, binding = ("never", *get_args(Trigger)), field(book, i, "compact")
            widgets.segments("Compact", when, show_label=True, **binding)
            st.toggle("Preserve working state", **field(book, i, "preserve"))
        predicting.reset_button(book, i)
        predicting.lab_button(i, to_lab)
    show(hint(ON_QUOTE))
    if runner:
        finding = reviews.judge(cell, runner)
        show(reveal(predicting.verdict_chip(finding.holds, guess), finding.because))
        is_usual = cell.expect in (None, finding.holds)
        st.markdown(cell.explain if is_usual else "This usually goes the other way.")
        _evidence(i, cell, runner)


def _evidence(i: int, cell: CaseRun, runner: ReviewRunner) -> None:
    review = runner.review
    if cell.check == "approved":
        show(memo.memo_markup(runner.memo))
        return
    left, right = st.columns(2, gap="small")
    with left, st.container(key=f"tail_step_{i}"), st.container(gap="xsmall"):
        lines = []
        for each in runner.proposed or ():
            if cell.check == ("sends_findings" if each.refusal else "sends_lessons"):
                mark = chip(
                    each.refusal or "stored", "bad" if each.refusal else "facts"
                )
                lines.append(remark(f"{text(each.text)} {mark}"))
        show(*(lines or reviewing.events(review)))
    with right, st.container(key=f"scroll_request_step_{i}"):
        if cell.check == "keeps_state":
            show(reviewing.checklist(review))
        which = "first" if cell.check.startswith("sends") else "last"
        request = review.history.exchanges[0 if which == "first" else -1].call.context
        show(heading(f"The {which} request", size_of(request)), blocks(request))
