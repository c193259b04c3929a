"""What outlasts a run: its lessons, which the next run is sent, and its memo, which a
person approves.
"""

from functools import partial

import streamlit as st

from memory.activities.case_review.lessons_learned import (
    MAX_CHARACTERS,
    store_lessons,
    stored_lessons,
)
from memory.activities.case_review.memo import (
    CLEAR,
    COLUMNS,
    GAP,
    SUPERSEDED,
    VIOLATION,
    Memo,
    cells,
)
from memory.activities.case_review.runner import ReviewRunner
from memory.errors import LabError
from pages.panels import widgets
from pages.panels.markup import chip, heading, label, show, table, tag, text
from pages.shell import state
from pages.shell.frame import attempt, scrolling, toolbar

_TONES = {GAP: "summary", VIOLATION: "bad", CLEAR: "good"}


def lessons(runner: ReviewRunner) -> None:
    try:
        stored = stored_lessons(runner.session_store)
    except LabError:  # The banner says why.
        stored = ()
    with scrolling("lessons"):
        lines = [
            tag("remark", chip("lesson", "facts"), text(f" {lesson}"))
            for lesson in stored
        ]
        show(
            heading("Sent to the next run"),
            *lines or [tag("hint", "Nothing yet. Lessons are drawn when a run ends.")],
        )
        refused = [each for each in runner.proposed or () if each.refusal]
        show(
            heading("Refused") if refused else "",
            *(
                tag("remark", f"<s>{text(each.text)}</s> ", chip(each.refusal, "bad"))
                for each in refused
            ),
        )
    st.text_input(
        "What not to store. The model is told this, and code enforces any phrase that "
        "you put in quotes.",
        max_chars=500,
        **state.bind(
            "do_not_store",
            runner.instruction,
            lambda new: attempt(lambda: runner.instruct(new))(),
        ),
    )
    with toolbar("lessons_learned"):
        st.chat_input(
            "Suggest a lesson, or try to slip in a case fact",
            key="lesson_typed",
            max_chars=2 * MAX_CHARACTERS,
            on_submit=attempt(lambda: runner.suggest(state.widget("lesson_typed"))),
        )
        st.button(
            "Forget all",
            disabled=not stored,
            on_click=attempt(lambda: store_lessons(runner.session_store, ())),
        )


def memo(runner: ReviewRunner) -> None:
    if not runner.review.ending:
        show(
            tag(
                "hint",
                "The memo is drafted when the run ends. It is the only place for "
                "conclusions.",
            )
        )
        _earlier_memo(runner)
        return
    draft, approved = runner.memo, runner.is_approved
    with scrolling("memo"):
        show(memo_markup(draft, approved))
    with toolbar("memo"):
        with st.popover("Judge the evidence"), st.container(width=760, gap="xsmall"):
            _judging(runner)
        st.button(
            "Approve",
            type="primary",
            disabled=approved,
            on_click=setattr,
            args=(runner, "approved", draft),
        )
        name = "memo.md" if approved else "memo-draft.md"
        st.download_button(
            "Download",
            draft.markdown(approved=approved),
            name,
            "text/markdown",
            on_click="ignore",
        )
        if not approved:
            _earlier_memo(runner)


def _earlier_memo(runner: ReviewRunner) -> None:
    if runner.approved:
        data = runner.approved.markdown(approved=True)
        st.download_button(
            "The last approved memo",
            data,
            "memo.md",
            "text/markdown",
            on_click="ignore",
        )


def memo_markup(draft: Memo, approved: bool = False) -> str:
    def section(title: str, lines: tuple[str, ...]) -> str:
        items = "".join(f"<li>{text(line)}</li>" for line in lines)
        return tag("said", text(title)) + (
            f"<ul>{items}</ul>" if items else tag("hint", "None.")
        )

    rows = []
    for finding, status in draft.rows:
        asked, answer, _, document, quotation = map(
            text, cells(finding, status, draft.documents)
        )
        answer = f"<s>{answer}</s>" if status == SUPERSEDED else answer
        rows.append(
            [
                asked,
                answer,
                chip(status, _TONES.get(status, "plain")),
                document,
                quotation,
            ]
        )
    return tag(
        "memo",
        heading(
            draft.title,
            chip("✓ Approved", "good") if approved else chip("Draft", "summary"),
        ),
        section("Summary", draft.summary),
        table(COLUMNS, rows),
        *(section(*each) for each in draft.lists),
    )


def _judging(runner: ReviewRunner) -> None:
    show(
        tag(
            "hint",
            "Code has checked that each quotation is real. Only you can check what it "
            "shows.",
        )
    )
    titles = runner.memo.documents
    for i, fact in enumerate(runner.review.state.facts):
        with toolbar(f"judge_{i}"):
            show(
                tag("said", text(fact.question.ask)),
                text(f"{fact.document}, {titles[fact.document]}: “{fact.quotation}”"),
            )
            widgets.segments(
                label(f"{fact.question.id} from {fact.document}"),
                ("yes", "no", "unknown"),
                format_func=str.capitalize,
                required=True,
                label_visibility="collapsed",
                **state.bind(f"judge_{i}", fact.answer, partial(runner.judge, i)),
            )
