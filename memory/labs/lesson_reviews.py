"""A lesson's case review, on Quote with a scratch memory, and its reveal."""

from dataclasses import replace

from memory.activities.course.cells import CaseRun
from memory.activities.course.checks import Finding
from memory.labs.case_review.case import SAMPLES, load_case
from memory.labs.case_review.review import Compacted
from memory.labs.case_review.runner import USUAL, Plan, ReviewRunner
from memory.models.quote import QuoteResponder
from memory.saving.session_store import scratch_sessions
from memory.text.words import mentions


def plan_of(cell: CaseRun) -> Plan:
    case = load_case(SAMPLES / cell.case)
    if cell.compact == "never":
        return Plan(case, replace(USUAL, strategy="full"), cell.preserve)
    return Plan(case, replace(USUAL, trigger=cell.compact), cell.preserve)


def run_case(cell: CaseRun) -> ReviewRunner:
    runner = ReviewRunner(plan_of(cell), QuoteResponder(), scratch_sessions().work)
    for _ in range(cell.runs):
        runner.run()
        runner.worker.wait()
    return runner


def judge(cell: CaseRun, runner: ReviewRunner) -> Finding:
    review = runner.review
    compactions = [event for event in review.events if isinstance(event, Compacted)]
    count = f"Compactions: {len(compactions)}."
    match cell.check:
        case "finishes":
            return Finding(review.ending == "finished", f"{review.events[-1]} {count}")
        case "keeps_state":
            lost = sum(sum(x.before.counts) - sum(x.after.counts) for x in compactions)
            because = f"{count} Items lost: {lost}."
            if review.times_lost:
                because += " It lost its place, and started again."
            return Finding(not lost, because)
        case "sends_lessons":
            tips = len(review.tips)
            return Finding(tips > 0, f"Tips in that request: {tips}.")
        case "sends_findings":
            first = review.history.exchanges[0].call.context
            notes = "\n".join(note.text for note in first.notes)
            sent = any(mentions(notes, fact.quotation) for fact in review.state.facts)
            refused = sum(bool(each.refusal) for each in runner.proposed or ())
            why = f"Lines that were offered as tips, and refused: {refused}."
            return Finding(sent, why)
    approved = runner.is_approved
    return Finding(approved, "It is approved." if approved else "It is a draft.")
