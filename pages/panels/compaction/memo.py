"""What outlasts a run: tips for the next one, and a memo for a person to approve."""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.labs.case_review.memo import (
    CLEAR,
    COLUMNS,
    GAP,
    SUPERSEDED,
    VIOLATION,
    Memo,
)
from memory.labs.case_review.runner import ReviewRunner
from memory.labs.case_review.tips import MAX_CHARACTERS, stored_tips
from pages.panels import widgets
from pages.panels.markup import (
    bare,
    bullets,
    chip,
    heading,
    hint,
    joined,
    label,
    remark,
    said,
    show,
    table,
    tag,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import scrolling, toolbar

_ANSWERS = {"yes": "Yes", "no": "No", "unknown": "Unknown"}
_TONES = {GAP: "summary", VIOLATION: "bad", CLEAR: "good"}


def tips(runner: ReviewRunner) -> None:
    try:
        stored = stored_tips(runner.work)
    except LabError:  # The banner says why.
        stored = ()
    with scrolling("tips"):
        lines = joined(remark(chip("tip", "facts"), tip) for tip in stored)
        nothing = hint("Nothing yet. Tips are drawn when a run ends.")
        show(heading("Sent to the next run"), lines or nothing)
        refused = [
            remark(bare("s", each.text) + " " + chip(each.refusal, "bad"))
            for each in runner.proposed or ()
            if each.refusal
        ]
        show(heading("Refused") if refused else "", *refused)
    st.text_input(
        "What not to store. The model is told this, and code enforces any phrase that "
        "you put in quotes.",
        max_chars=500,
        **state.bind("do_not_store", runner.instruction, attempt(runner.instruct)),
    )
    with toolbar("tips"):
        how = "Suggest a tip, or try to slip in a case fact"
        add = attempt(lambda: runner.suggest(state.get("tip_typed")))
        st.chat_input(how, key="tip_typed", max_chars=2 * MAX_CHARACTERS, on_submit=add)
        forget = attempt(runner.work.put, "lessons", None)
        st.button("Forget all", disabled=not stored, on_click=forget)


def memo(runner: ReviewRunner) -> None:
    if not runner.review.ending:
        when = "The memo is drafted when the run ends."
        show(hint(f"{when} It is the only place for conclusions."))
        _earlier_memo(runner)
        return
    draft, approved = runner.memo, runner.is_approved
    with scrolling("memo"):
        show(memo_markup(draft, approved))
    with toolbar("memo"):
        with st.popover("Judge the evidence"), st.container(width=760, gap="xsmall"):
            _judging(runner)
        approve = partial(setattr, runner, "approved", draft)
        st.button("Approve", type="primary", disabled=approved, on_click=approve)
        name = "memo.md" if approved else "memo-draft.md"
        widgets.download("Download", draft.markdown(approved=approved), name)
        if not approved:
            _earlier_memo(runner)


def _earlier_memo(runner: ReviewRunner) -> None:
    if runner.approved:
        data = runner.approved.markdown(approved=True)
        widgets.download("The last approved memo", data, "memo.md")


def memo_markup(draft: Memo, approved: bool = False) -> str:
    def section(title: str, lines: tuple[str, ...]) -> str:
        return said(title) + (bullets(lines) if lines else hint("None."))

    rows = []
    for finding, status in draft.rows:
        asked, answer, _, *evidence = map(text, draft.cells(finding, status))
        answer = bare("s", answer) if status == SUPERSEDED else answer
        mark = chip(status, _TONES.get(status, "plain"))
        rows.append([asked, answer, mark, *evidence])
    stamp = chip("✓ Approved", "good") if approved else chip("Draft", "summary")
    top = heading(draft.title, stamp) + section("Summary", draft.summary)
    return tag("memo", top, table(COLUMNS, rows), *(section(*x) for x in draft.lists))


def _judging(runner: ReviewRunner) -> None:
    checked = "Code has checked that each quotation is real."
    show(hint(f"{checked} Only you can check what it shows."))
    titles = runner.memo.documents
    for i, fact in enumerate(runner.review.state.facts):
        with toolbar(f"judge_{i}"):
            evidence = f"{fact.document}, {titles[fact.document]}: “{fact.quotation}”"
            show(said(fact.question.ask), text(evidence))
            name = label(f"{fact.question.id} from {fact.document}")
            binding = state.bind(f"judge_{i}", fact.answer, partial(runner.judge, i))
            widgets.segments(name, _ANSWERS, **binding)
