"""The Compaction page's run: its controls, its log, what each compaction kept, and its
workspace.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import streamlit as st

from memory.activities.case_review.memo import wrong_answers
from memory.activities.case_review.reading import Read
from memory.activities.case_review.review import Compacted, Review
from memory.activities.case_review.runner import ReviewRunner
from memory.activities.case_review.state import KINDS
from pages.panels import context, widgets
from pages.panels.controls import TRIGGERS, trigger_size
from pages.panels.markup import chip, heading, message, show, table, tag, text
from pages.shell import state
from pages.shell.frame import Page, attempt, labelled, scrolling, secondary, toolbar


def controls(runner: ReviewRunner) -> None:
    plan = runner.plan

    def replan(**changes: Any) -> None:
        attempt(lambda: runner.start_over(replace(runner.plan, **changes)))()

    def choose(new: str) -> None:
        changes: dict[str, Any] = (
            {"strategy": "full"}
            if new == "never"
            else {"strategy": "summarize", "trigger": new}
        )
        replan(settings=replace(runner.plan.settings, **changes))

    def setting(name: str) -> dict[str, Any]:
        def change(new: Any) -> None:
            replan(settings=replace(runner.plan.settings, **{name: new}))

        return state.bind(f"review_{name}", getattr(plan.settings, name), change)

    _run_buttons(runner)
    names = {"never": "Never", **TRIGGERS}
    trigger = (
        plan.settings.trigger if plan.settings.strategy == "summarize" else "never"
    )
    binding = state.bind("review_trigger", trigger, choose)
    with labelled("Compact"):
        widgets.select(
            "Trigger",
            names,
            format_func=names.__getitem__,
            width=200,
            label_visibility="collapsed",
            **binding,
        )
    trigger_size(trigger, setting)
    st.toggle(
        "Preserve working state",
        help=(
            "Send the agent's place, findings and open questions beside the summary, "
            "word for word."
        ),
        **state.bind("preserve", plan.preserve, lambda on: replan(preserve=on)),
    )
    st.space("stretch")
    with secondary("review"), st.popover("More"), st.container(width=380):
        limit = state.bind(
            "review_limit", plan.limit_tokens, lambda new: replan(limit_tokens=new)
        )
        st.number_input("The largest request, in tokens", 200, step=100, **limit)
        st.caption(
            "It is small so that a short case can stand for a long one. Any change "
            "starts the run over."
        )
        st.number_input(
            "The summary's cap, in tokens", 40, step=20, **setting("max_summary_tokens")
        )
        steps = "The window: steps that a compaction leaves word for word"
        st.number_input(steps, 0, **setting("max_turns"))
        results = setting("keep_results")
        results["value"] = results["value"] or 0
        st.number_input("Tool results (documents) that are not cleared", 0, **results)
        st.button("Start over", on_click=replan)


def run_log(page: Page, runner: ReviewRunner) -> None:
    review = runner.review.snapshot()
    tone = "good" if review.ending == "finished" else "bad"
    slip = chip("lost its place once", "bad") if review.times_lost == 1 else ""
    progress = f"{review.place} of {len(review.case.readings)} readings"
    show(
        heading(
            "The run",
            text(progress),
            slip,
            chip(review.ending, tone) if review.ending else "",
        )
    )
    with scrolling("run", from_end=True):
        if review.events:
            show(*events(review), _marking(review))
        else:
            idea = (
                "An agent reads more than its context can hold, one document at a "
                "time, to answer these:"
            )
            questions = (
                tag("said", text(f"{q.id}. {q.ask}")) for q in review.case.questions
            )
            how = (
                "To make room, older readings are <b>compacted</b> into a summary. "
                "You choose when, above."
            )
            show(tag("intro", idea), *questions, tag("intro", how))
        page.live(lambda: _working(runner))
    show(
        message(review.history.warning, "warning"),
        message(runner.worker.error, "error"),
    )


def events(review: Review) -> Iterator[str]:
    number = 0
    for event in review.events:
        match event:
            case Read():
                yield _reading(
                    event, review.history.transcript[event.turn_id - 1].reply
                )
            case Compacted(compaction):
                number += 1
                yield message(
                    f"Compaction {number}, because {compaction.cause}: "
                    f"{compaction.sizes}.",
                    "warning",
                )
            case str():
                yield message(
                    event,
                    "notice"
                    if review.ending == "finished" and event is review.events[-1]
                    else "error",
                )


def checklist(review: Review) -> str:
    """For each compaction, how much of each kind of working state is still in the next
    request.
    """
    done = [event for event in review.events if isinstance(event, Compacted)]
    rows = []
    for number, event in enumerate(done, 1):
        marks = [
            chip(
                f"{'✓' if left == had else '✗'} {left} of {had}",
                "good" if left == had else "bad",
            )
            if had
            else "none"
            for had, left in zip(event.before.counts, event.after.counts, strict=True)
        ]
        sizes = (
            f"{event.compaction.tokens_before:,} → {event.compaction.tokens_after:,}"
        )
        rows.append([f"<b>{number}:</b> {sizes}", *marks])
    return tag("grid checklist", table(("Tokens", *KINDS), rows)) if rows else ""


def compactions(runner: ReviewRunner) -> None:
    review = runner.review.snapshot()
    show(
        checklist(review)
        or tag(
            "hint", "After each compaction, a checklist here shows what survived it."
        )
    )
    context.context_panel(runner.worker, key="review", latest=True)


def case_files(runner: ReviewRunner) -> None:
    case = runner.plan.case
    rows = [
        f"{d.id},{d.batch},{d.title},{d.path},{' '.join(q.id for q in d.questions)}"
        for d in case.documents
    ]
    files = {
        "manifest.csv, as it was read": "\n".join(
            ["id,batch,title,path,questions", *rows]
        )
    }
    files |= {
        f"{d.id} · batch {d.batch} · {d.path}": d.text for d in case.documents
    } | dict(runner.review.files)
    with toolbar("workspace"):
        chosen = st.selectbox("File", files, label_visibility="collapsed")
    with scrolling("workspace"):
        show(tag("words", text(files[chosen])))
    show(
        tag(
            "hint",
            "A document enters the context only while it is being read. The agent "
            "writes the notes.",
        )
    )


def _run_buttons(runner: ReviewRunner) -> None:
    review, busy = runner.review, runner.worker.busy
    words = (
        "Run again"
        if review.ending
        else "Carry on"
        if review.events
        else "Run the review"
    )
    st.button(
        words,
        key="review",
        type="primary",
        icon=":material/play_arrow:",
        disabled=busy,
        on_click=attempt(runner.run),
    )
    if busy:
        st.button("Stop", on_click=runner.stop)
    else:
        st.button(
            "One step",
            disabled=bool(review.ending),
            on_click=lambda: runner.run(one_step=True),
        )


def _reading(read: Read, reply: str) -> str:
    document, finding = read.document, read.finding
    body = [
        tag("hint", text(f"Batch {document.batch} · {document.id}, {document.title}")),
        tag("said", text(f"{read.question.id}. {read.question.ask}")),
    ]
    for why, quoted in read.faults:
        body.append(
            tag(
                "remark",
                chip("✗ Model's mistake", "bad"),
                f" <s>{text(quoted[:200])}</s> ",
                text(why),
            )
        )
    if finding and all(finding.quotation != quoted for _, quoted in read.faults):
        answer = chip(
            "not judged"
            if finding.answer == "unknown"
            else finding.answer.capitalize(),
            "state",
        )
        body.append(
            tag(
                "reply",
                answer,
                text(f" “{finding.quotation}” (checked in {finding.document})"),
            )
        )
    else:
        body.append(
            tag(
                "reply",
                chip("no evidence"),
                "" if read.faults else text(f" {reply[:200]}"),
            )
        )
    return tag("turn document", tag("number", str(read.turn_id)), tag("body", *body))


def _marking(review: Review) -> str:
    if review.ending != "finished":
        return ""
    if review.state.facts and all(
        fact.answer == "unknown" for fact in review.state.facts
    ):
        return message(
            "The responder found evidence and judged none of it. Give your own "
            "answers under Memo.",
            "warning",
        )
    wrong = wrong_answers(review.case, review.state)
    return (
        message("\n".join(["What is still wrong:", *wrong]), "error") if wrong else ""
    )


def _working(runner: ReviewRunner) -> str:
    if not (live := runner.worker.live):
        return ""
    place = runner.responder.place_in_queue
    status = (
        f"Waiting for the model: you are number {place} in the queue"
        if place
        else live.status
    )
    return tag("hint", text(status)) + tag("reply working", text(live.reply))
