"""The Compaction page's run: its controls, its log, what it kept, and its files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory.labs.case_review.case import Case
from memory.labs.case_review.memo import wrong_answers
from memory.labs.case_review.reading import Read
from memory.labs.case_review.review import Compacted, Review
from memory.labs.case_review.runner import ReviewRunner
from memory.labs.case_review.state import KINDS
from pages.panels import widgets
from pages.panels.controls import TRIGGERS, trigger_size
from pages.panels.in_flight import working
from pages.panels.markup import (
    alert,
    bare,
    bold,
    bullets,
    caution,
    chip,
    heading,
    hint,
    joined,
    message,
    remark,
    said,
    show,
    tag,
    text,
    turn_box,
)
from pages.panels.picturing.inspecting import Inspector
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import labelled, optional, scrolling, secondary, toolbar
from pages.shell.page import Page

THE_TASK = "An agent reads more than fits in a request, to answer these questions:"
THE_CHOICE = "When there is no more room, its older reading is summarized. That is called compaction."
THE_STATE = (
    "After each compaction, we check that the next request still has the agent's place, "
    "findings, open questions, files and concerns."
)
_ANSWERS = {"yes": "Yes, from", "no": "No, from", "unknown": "From"}
PRESERVING = "Also send the agent's place, findings and open questions, word for word."


def controls(runner: ReviewRunner) -> None:
    plan = runner.pending or runner.plan
    settings = plan.settings

    def replan(**changes: Any) -> None:
        attempt(runner.replan, replace(runner.pending or runner.plan, **changes))()

    def change(**values: Any) -> None:
        replan(settings=replace((runner.pending or runner.plan).settings, **values))

    def choose(new: str) -> None:
        if new == "never":
            change(strategy="full")
        else:
            change(strategy="summarize", trigger=new)

    def setting(name: str) -> dict[str, Any]:
        value = getattr(settings, name) or 0
        return state.bind(f"review_{name}", value, lambda new: change(**{name: new}))

    _run_buttons(runner)
    trigger = settings.trigger if settings.strategy == "summarize" else "never"
    binding = state.bind("review_trigger", trigger, choose)
    with labelled("Compact"):
        widgets.select("Trigger", {"never": "Never", **TRIGGERS}, width=200, **binding)
    trigger_size(trigger, setting)
    binding = state.bind("preserve", plan.preserve, lambda on: replan(preserve=on))
    st.toggle("Preserve working state", help=PRESERVING, **binding)
    st.space("stretch")
    with secondary("review"), widgets.menu("More", 380):
        tokens = plan.limit_tokens
        limit = state.bind("review_limit", tokens, lambda n: replan(limit_tokens=n))
        st.number_input("The largest request, in tokens", 200, step=100, **limit)
        st.caption("It is small, so that even a short case needs compaction.")
        cap = setting("max_summary_tokens")
        st.number_input("The summary's cap, in tokens", 40, step=20, **cap)
        steps = "The window: steps that a compaction leaves word for word"
        st.number_input(steps, 0, **setting("max_turns"))
        results = "Tool results (documents) that are not cleared"
        st.number_input(results, 0, **setting("keep_results"))
        st.button("Start over", on_click=replan)


def confirmation(runner: ReviewRunner) -> None:
    if slot := optional(runner.pending):
        with slot, toolbar("replan"):
            show(caution("That needs a new run. This run and your answers would go."))
            start = attempt(runner.start_over, runner.pending)
            st.button("Start a new run", type="primary", on_click=start)
            st.button("Keep this run", on_click=setattr, args=(runner, "pending", None))


def case_choice(runner: ReviewRunner, cases: Mapping[str, Case]) -> None:
    def choose(name: str) -> None:
        if name in cases:
            runner.replan(replace(plan, case=cases[name]))

    plan = runner.pending or runner.plan
    titles = {key: f"{each.title} ({key})" for key, each in cases.items()}
    titles = titles if len(cases) > 1 else dict.fromkeys(cases, plan.case.title)
    name = next((name for name in cases if cases[name] == plan.case), "")
    if not name:  # Its files have changed since.
        titles[""] = f"{plan.case.title} (as it was)"
    binding = state.bind("case", name, attempt(choose))
    widgets.select("Case", titles, width=330, **binding)
    documents = plan.case.documents
    show(hint(f"{len(documents)} documents in {documents[-1].batch} batches"))


def run_log(page: Page, runner: ReviewRunner) -> None:
    review = runner.review.snapshot()
    aside = text(f"{review.place} of {len(review.case.readings)} readings")
    if review.times_lost == 1:
        aside += chip("lost its place once", "bad")
    if review.ending:
        aside += chip(review.ending, "good" if review.ending == "finished" else "bad")
    show(heading("The run", aside))
    with scrolling("run", from_end=True):
        if review.events:
            show(*events(review), _marking(review))
        else:
            questions = (said(f"{q.id}. {q.ask}") for q in review.case.questions)
            show(tag("intro", THE_TASK), *questions, tag("intro", THE_CHOICE))
        page.live(lambda: working(runner.worker.live), streams=True)
    show(caution(review.history.warning), alert(runner.worker.error))


def events(review: Review) -> Iterator[str]:
    number = 0
    for event in review.events:
        match event:
            case Read():
                turn = review.history.transcript[event.turn_id - 1]
                yield _reading(event, turn.reply)
            case Compacted(done):
                number += 1
                why = f"Compaction {number}, because {done.cause}"
                yield caution(f"{why}: {done.sizes}.")
            case str():
                is_success = review.ending == "finished" and event is review.events[-1]
                yield message(event) if is_success else alert(event)


def checklist(review: Review) -> str:
    """For each compaction, how much it saved, and what the next request has lost."""
    lines = []
    compacted = [event for event in review.events if isinstance(event, Compacted)]
    for number, event in enumerate(compacted, 1):
        done = event.compaction
        sizes = f"{done.tokens_before:,} to {done.tokens_after:,} tokens"
        counts = zip(KINDS, event.before.counts, event.after.counts, strict=True)
        lost = [
            f"{kind.lower()} ({had - left} of {had})"
            for kind, had, left in counts
            if left < had
        ]
        loss = (
            chip(f"It lost: {', '.join(lost)}", "bad") if lost else "Nothing was lost."
        )
        lines.append(
            tag("", bold(f"Compaction {number}"), f" went from {sizes}. ", loss)
        )
    return tag("checklist", *lines) if lines else ""


def compactions(page: Page, runner: ReviewRunner) -> None:
    review = runner.review.snapshot()
    show(hint(THE_STATE), checklist(review))
    if not (slot := optional(review.events)):
        return
    with slot:
        is_open, binding = state.remembered("review_calls", False)
        st.toggle("Show the exact requests", **binding)
    with st.container(key="fill_call"):
        if is_open:
            inspector = Inspector(page, lambda: runner.worker.snapshot.lanes)
            page.live(inspector.latest_call, kind="picture body", height="stretch")
        else:
            with scrolling("findings"):
                show(_knowledge(review))


def _knowledge(review: Review) -> str:
    """What the agent still knows, which is all that its next request can hold."""
    titles = {document.id: document.title for document in review.case.documents}
    found = []
    for question in review.case.questions:
        lines = [
            f"{_ANSWERS[fact.answer]} {titles[fact.document]}: “{fact.quotation}”"
            for fact in review.state.facts
            if fact.question == question
        ]
        found += [said(question.ask), bullets(lines)] if lines else []
    still_open = [each.question.ask for each in review.state.open]
    return joined(
        [
            heading("What it has found"),
            *(found or [hint("Nothing yet.")]),
            heading("Still to answer") + bullets(still_open) if still_open else "",
        ]
    )


def case_files(runner: ReviewRunner) -> None:
    documents = runner.plan.case.documents
    rows = ["id,batch,title,path,questions"]
    for d in documents:
        asked = " ".join(question.id for question in d.questions)
        rows.append(f"{d.id},{d.batch},{d.title},{d.path},{asked}")
    files = {"manifest.csv, as it was read": "\n".join(rows)}
    files |= {f"{d.id} · batch {d.batch} · {d.path}": d.text for d in documents}
    files |= dict(runner.review.files)
    with toolbar("workspace"):
        chosen = widgets.pick("File", list(files))
    with scrolling("workspace"):
        show(tag("words", text(files[chosen])))
    when = "A document enters the context only while it is being read."
    show(hint(f"{when} The agent writes the notes."))


def _run_buttons(runner: ReviewRunner) -> None:
    review, busy = runner.review, runner.worker.busy
    words = "Carry on" if review.events else "Run the review"
    if review.ending:
        words = "Run again"
    play = partial(st.button, type="primary", icon=":material/play_arrow:")
    play(words, key="review", disabled=busy, on_click=attempt(runner.run))
    if busy:
        st.button("Stop", on_click=runner.stop)
    else:
        step = partial(runner.run, one_step=True)
        st.button("One step", disabled=bool(review.ending), on_click=step)


def _reading(read: Read, reply: str) -> str:
    document, finding = read.document, read.finding
    body = [hint(f"Batch {document.batch} · {document.id}, {document.title}")]
    body.append(said(f"{read.question.id}. {read.question.ask}"))
    # The words may be true, as in "D6 does not say". Code knows only what it checked.
    refused = chip("✗ Not evidence", "bad")
    for why, quoted in read.faults:
        body.append(remark(refused + " " + bare("s", quoted[:200]), why))
    if finding and all(finding.quotation != quoted for _, quoted in read.faults):
        is_judged = finding.answer != "unknown"
        answer = finding.answer.capitalize() if is_judged else "not judged"
        evidence = f" “{finding.quotation}” (checked in {finding.document})"
        body.append(tag("reply", chip(answer, "state"), text(evidence)))
    else:
        words = "" if read.faults else f" {reply[:200]}"
        body.append(tag("reply", chip("no evidence"), text(words)))
    return turn_box("document", read.turn_id, *body)


def _marking(review: Review) -> str:
    if review.ending != "finished":
        return ""
    if {fact.answer for fact in review.state.facts} == {"unknown"}:
        unjudged = "The responder found evidence and judged none of it."
        return caution(f"{unjudged} Give your own answers under “Its memo”.")
    wrong = wrong_answers(review.case, review.state)
    return alert("\n".join(["What is still wrong:", *wrong])) if wrong else ""
