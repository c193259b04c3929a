"""The experiments that run on Quote: a race, a question to a log, and a case review."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from memory.activities.course.cells import CaseRun, Logged, Race
from memory.activities.course.results import Chats, billed_tokens
from memory.activities.course.workbook import Workbook
from memory.activities.insight import cost
from memory.activities.insight.caching import Cache
from memory.context import Context
from memory.labs import lesson_reviews
from memory.labs.case_review.runner import ReviewRunner
from pages.panels import widgets
from pages.panels.compaction import memo, reviewing
from pages.panels.controls import TRIGGERS
from pages.panels.lessons import predicting
from pages.panels.lessons.predicting import field
from pages.panels.markup import (
    bold,
    chip,
    heading,
    hint,
    remark,
    show,
    table,
)
from pages.picture.exact import blocks
from pages.picture.head import size_of
from pages.shell import state
from pages.shell.layout import scrolling

ON_QUOTE = (
    "This runs on Quote, which is not a language model, so that it is instant. Tokens "
    "are estimated."
)


def instant_cell(book: Workbook, i: int, cell: Race | Logged | CaseRun) -> None:
    if isinstance(cell, Logged):
        predicting.controls(book, i)
    else:
        editor, to_lab = partial(_editor, book, i), partial(_to_lab, book, i)
        predicting.controls(book, i, editor=editor, to_lab=to_lab)
        show(hint(ON_QUOTE))
    predicting.reveal(book, i, cell)
    match cell, book.evidence(i):
        case Race() as race, Mapping() as chats:
            _costs(race, chats)
        case CaseRun() as case, ReviewRunner() as runner:
            _review(i, case, runner)
        case Logged(trace=phrase), Context() as request:
            with st.container(key=f"scroll_request_step_{i}"):
                show(blocks(request, phrase))


def _editor(book: Workbook, i: int) -> None:
    with st.popover("Edit", key=f"edit_{i}"):
        if isinstance(book.cell(i), Race):
            st.number_input("Turns", 1, 200, **field(book, i, "turns"))
        else:
            when, binding = {"never": "Never", **TRIGGERS}, field(book, i, "compact")
            widgets.select("Compact", when, show_label=True, **binding)
            st.toggle("Preserve working state", **field(book, i, "preserve"))


def _to_lab(book: Workbook, i: int) -> None:
    cell = book.cell(i)
    if isinstance(cell, CaseRun):
        state.remember("lesson_plan", lesson_reviews.plan_of(cell))
        state.go_to("compaction")
    elif isinstance(chats := book.evidence(i), Mapping):
        guest = state.visit(f"{book.lesson.title}: {cell.title}", "compare").guest
        guest.open_copy_of(*chats.values())
        state.put("insight", "Cost")


def _costs(race: Race, chats: Chats) -> None:
    from pages.panels.costs import cumulative_chart  # Altair is slow to import.

    histories = {name.capitalize(): chat.history for name, chat in chats.items()}
    calls = cost.calls_table(histories, {}, Cache(race.discount / 100))
    rows = []
    for name, chat in zip(histories, chats.values(), strict=True):
        summaries = calls[(calls["purpose"] == "summary") & (calls["lane"] == name)]
        spent = (summaries["input_tokens"] + summaries["output_tokens"]).sum()
        turn = cost.break_even(chat.history)  # It is worked out with no cache.
        since = f"turn {turn}" if turn and not race.discount else "—"
        total = bold(f"{billed_tokens(chat, race.discount):,}")
        rows.append([name, total, f"{spent:,}", since])
    header = ["Strategy", "Tokens in all", "Of those, on summaries"]
    show(table([*header, "Cheaper than full history from"], rows))
    cumulative_chart(histories, calls, marked=not race.discount)


def _review(i: int, cell: CaseRun, runner: ReviewRunner) -> None:
    review = runner.review
    if cell.check == "approved":
        show(memo.memo_markup(runner.memo))
        return
    left, right = st.columns(2, gap="small")
    with left, scrolling(f"step_{i}", from_end=True):
        lines = []
        for each in runner.proposed or ():
            if cell.check == ("sends_findings" if each.refusal else "sends_lessons"):
                tone = "bad" if each.refusal else "facts"
                mark = chip(each.refusal or "stored", tone)
                lines.append(remark(f"{each.text} " + mark))
        show(*(lines or reviewing.events(review)))
    with right, st.container(key=f"scroll_request_step_{i}"):
        if cell.check == "keeps_state":
            show(reviewing.checklist(review))
        which = "first" if cell.check.startswith("sends") else "last"
        request = review.history.exchanges[0 if which == "first" else -1].call.context
        show(heading(f"The {which} request", size_of(request)), blocks(request))
