"""The only record of conclusions. Code writes it, and checks each finding again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from memory.errors import LabError
from memory.labs.case_review.case import Case, Question
from memory.labs.case_review.findings import Finding, checked
from memory.labs.case_review.state import Open, State, is_superseded, standing

GAP = "Control gap"
VIOLATION = "Violation"
CLEAR = "No issue"
SUPERSEDED = "Superseded"
UNJUDGED = "Not judged"
COLUMNS = ("Question", "Answer", "Status", "Document", "Quotation")
_TITLES = {
    GAP: "Control gaps (a safeguard is missing)",
    VIOLATION: "Violations (a rule was broken)",
}
_USUAL_STEPS = {
    GAP: "Put the missing safeguard in place.",
    VIOLATION: "Refer it for follow-up.",
}


@dataclass(frozen=True)
class Memo:
    title: str
    summary: tuple[str, ...]
    rows: tuple[tuple[Finding, str], ...]  # Each with its status.
    lists: tuple[tuple[str, tuple[str, ...]], ...]  # The other sections, by heading.
    documents: Mapping[str, str] = field(default_factory=dict)  # Titles, by id.

    def cells(self, finding: Finding, status: str) -> tuple[str, ...]:
        """One for each of COLUMNS."""
        answer = finding.answer.capitalize()
        answer += " (by the reviewer)" if finding.by_reviewer else ""
        source, quotation = _source(finding, self.documents), f"“{finding.quotation}”"
        return _asked(finding.question), answer, status, source, quotation

    def markdown(self, *, approved: bool) -> str:
        status = "Approved by the reviewer." if approved else "DRAFT. Not approved."
        rows = [map(_literal, self.cells(*row)) for row in self.rows]
        table = [COLUMNS, ("---",) * len(COLUMNS), *rows]
        parts = [f"# {_literal(self.title)}", f"**{status}**"]
        parts += [_section("Summary", self.summary), "## Findings"]
        parts += ["\n".join(f"| {' | '.join(row)} |" for row in table)]
        parts += [_section(*section) for section in self.lists]
        return "\n\n".join(parts) + "\n"


def write_memo(case: Case, state: State, *, complete: bool) -> Memo:
    findings, reasons = _check_again(case, state)
    latest = {question: standing(findings, question) for question in case.questions}
    settled = list(filter(None, latest.values()))
    unjudged = [q for q in case.questions if _awaits_judging(q, findings)]
    reasons |= dict.fromkeys(unjudged, "Evidence was found, and has not been judged.")
    still_open = [Open(q, reasons[q]) for q in latest if q in reasons and not latest[q]]
    in_doubt = [f.question for f in settled if f.question in unjudged]
    missing = [q.id for q in case.questions if q not in reasons]
    titles = {document.id: document.title for document in case.documents}

    summary = [] if complete else ["The review did not read every document."]
    summary += _summary(settled, still_open, missing, unjudged, titles)
    doubt = "has later evidence that has not been judged, and may overturn it."
    summary += [f"{question.id} {doubt}" for question in in_doubt]

    in_order = [f for q in case.questions for f in findings if f.question == q]
    overturned = [finding for finding in in_order if is_superseded(finding, findings)]
    rows = tuple((f, SUPERSEDED if f in overturned else _status(f)) for f in in_order)

    steps = [_next_step(f.question, _status(f)) for f in settled if _status(f) != CLEAR]
    for question in [*in_doubt, *(each.question for each in still_open)]:
        steps.append(_next_step(question, UNJUDGED if question in unjudged else ""))
    lists = {
        "Superseded assumptions": tuple(_overturned(f, findings) for f in overturned),
        "Open questions": tuple(f"{_asked(x.question)} {x.why}" for x in still_open),
        "Next steps": tuple(steps),
        "Reviewer concerns": state.concerns,
        "Working files": state.artifacts,
    }
    return Memo(case.title, tuple(summary), rows, tuple(lists.items()), titles)


def notes_for(case: Case, state: State, batch: int) -> str:
    ids = [document.id for document in case.documents if document.batch == batch]
    facts = [fact for fact in state.facts if fact.document in ids]
    lines = tuple(f"{f.question.id}, {f.document}: “{f.quotation}”" for f in facts)
    return _section(f"Batch {batch}: {', '.join(ids)}", lines)


def wrong_answers(case: Case, state: State) -> list[str]:
    """Where the run differs from the case's own answer key, if it has one."""
    lines = []
    for question in case.questions:
        found, expect = standing(state.facts, question), question.expect
        if found and expect not in (None, found.answer):
            ours, key = f"is answered {found.answer}", f"it is {expect}"
            key = "the evidence cannot answer it" if expect == "unknown" else key
        elif not found and expect in ("yes", "no"):
            ours, key = "has no answer", "the evidence gives one"
        else:
            continue
        lines.append(f"{question.id} {ours}, and the answer key says that {key}.")
    return lines


def _check_again(case: Case, state: State) -> tuple[list[Finding], dict[Question, str]]:
    """The findings whose citations hold, and why each known question would be open."""
    findings = []
    reasons = {each.question: each.why for each in state.open}
    for claim in state.facts:
        try:
            real = checked(case, claim.question, claim.document, claim.quotation)
            claim = replace(claim, document=real.document, quotation=real.quotation)
            findings.append(claim)
            reasons.setdefault(claim.question, "Nothing that was read settles it.")
        except LabError as fault:
            reasons[claim.question] = f"A citation for it failed its check. {fault}"
    return findings, reasons


def _awaits_judging(question: Question, findings: list[Finding]) -> bool:
    """Whether it has evidence, newer than any answer, that nobody has judged."""
    for finding in reversed([f for f in findings if f.question == question]):
        if finding.answer != "unknown":
            return False
        if finding.on_topic and not finding.by_reviewer:
            return True
    return False


def _summary(
    settled: list[Finding],
    still_open: list[Open],
    missing: list[str],
    unjudged: list[Question],
    titles: Mapping[str, str],
) -> list[str]:
    def stated(finding: Finding) -> str:
        evidence = f"{_source(finding, titles)}: “{finding.quotation}”"
        return f"{_asked(finding.question)} {finding.answer.capitalize()} ({evidence})."

    summary = []
    none = "none so far." if still_open or missing else "none found."
    for status, title in _TITLES.items():
        named = " ".join(stated(each) for each in settled if _status(each) == status)
        summary.append(f"{title}: {named or none}")
    if lost := ", ".join(missing):
        summary.append(f"Lost from the working state, and not covered: {lost}.")
    if ids := ", ".join(each.question.id for each in still_open):
        summary.append(f"Still open, so neither cleared nor faulted: {ids}.")
    if waiting := sum(each.question in unjudged for each in still_open):
        found = "evidence was found and has not been judged"
        summary[-1] += f" For {waiting} of them, {found}."
    return summary


def _source(finding: Finding, titles: Mapping[str, str]) -> str:
    return ", ".join(filter(None, (finding.document, titles.get(finding.document))))


def _status(finding: Finding) -> str:
    if finding.answer == "unknown":
        return UNJUDGED
    if finding.answer != finding.question.problem_if:
        return CLEAR
    return GAP if finding.question.about == "control" else VIOLATION


def _overturned(finding: Finding, findings: list[Finding]) -> str:
    later = standing(findings, finding.question) or finding
    earlier = f"{finding.document} suggested {finding.answer}"
    change = f"{earlier}, but {later.document} shows {later.answer}."
    return f"{_asked(finding.question)} {change}"


def _next_step(question: Question, status: str) -> str:
    if status == UNJUDGED:
        return f"{question.id}: Judge the evidence in the table."
    usual = _USUAL_STEPS.get(status, "Ask for evidence that answers it.")
    return f"{question.id}: {question.next or usual}"


def _asked(question: Question) -> str:
    return f"{question.id}. {question.ask}"


def _section(heading: str, lines: tuple[str, ...]) -> str:
    bullets = "\n".join(f"- {_literal(line)}" for line in lines)
    return f"## {heading}\n\n{bullets or 'None.'}"


def _literal(text: str) -> str:
    """Words stay words, and cannot become a link, an image or a table's edge."""
    markup = r"[\\`*_\[\]<>|#$&~!]|(?<=\w):(?=//)"
    return re.sub(markup, r"\\\g<0>", " ".join(text.split()))
