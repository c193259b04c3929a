"""The memo is the only record of conclusions.

Code writes it from the findings, and checks each one again.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from memory.activities.case_review.case import Case, Question
from memory.activities.case_review.findings import (
    Finding,
    checked,
    is_superseded,
    standing,
)
from memory.activities.case_review.state import Open, State
from memory.errors import LabError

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


@dataclass(frozen=True)
class Memo:
    title: str
    summary: tuple[str, ...]
    rows: tuple[tuple[Finding, str], ...]  # Each with its status.
    lists: tuple[tuple[str, tuple[str, ...]], ...]  # The other sections, by heading.
    documents: Mapping[str, str] = field(default_factory=dict)  # Titles, by id.

    def markdown(self, *, approved: bool) -> str:
        status = "Approved by the reviewer." if approved else "DRAFT. Not approved."
        table = [
            COLUMNS,
            ("---",) * len(COLUMNS),
            *(map(_literal, cells(*row, self.documents)) for row in self.rows),
        ]
        parts = [
            f"# {_literal(self.title)}",
            f"**{status}**",
            _section("Summary", self.summary),
            "## Findings",
        ]
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in table))
        return (
            "\n\n".join([*parts, *(_section(*section) for section in self.lists)])
            + "\n"
        )


def write_memo(case: Case, state: State, *, complete: bool) -> Memo:
    findings, reasons = _checked_again(case, state)
    settled = [
        latest
        for question in case.questions
        if (latest := standing(findings, question))
    ]
    unjudged = [q for q in case.questions if _awaits_judging(q, findings)]
    reasons |= dict.fromkeys(unjudged, "Evidence was found, and has not been judged.")
    still_open = [
        Open(q, reasons[q])
        for q in case.questions
        if q in reasons and not standing(findings, q)
    ]
    in_doubt = [f.question for f in settled if f.question in unjudged]
    missing = [q.id for q in case.questions if q not in reasons]

    summary = [] if complete else ["The review did not read every document."]
    titles = {document.id: document.title for document in case.documents}
    summary += _summary(settled, still_open, missing, unjudged, titles)
    summary += [
        f"{q.id} has later evidence that has not been judged, and may overturn it."
        for q in in_doubt
    ]
    rows = [
        (finding, SUPERSEDED if is_superseded(finding, findings) else _status(finding))
        for question in case.questions
        for finding in findings
        if finding.question == question
    ]
    steps = [_next_step(f.question, _status(f)) for f in settled if _status(f) != CLEAR]
    steps += [_next_step(question, UNJUDGED) for question in in_doubt]
    lists = {
        "Superseded assumptions": [
            _overturned(f, findings) for f, status in rows if status == SUPERSEDED
        ],
        "Open questions": [
            f"{_asked(each.question)} {each.why}" for each in still_open
        ],
        "Next steps": [
            *steps,
            *(
                _next_step(each.question, UNJUDGED if each.question in unjudged else "")
                for each in still_open
            ),
        ],
        "Reviewer concerns": list(state.concerns),
        "Working files": list(state.artifacts),
    }
    return Memo(
        case.title,
        tuple(summary),
        tuple(rows),
        tuple((k, tuple(v)) for k, v in lists.items()),
        titles,
    )


def cells(
    finding: Finding, status: str, titles: Mapping[str, str] | None = None
) -> tuple[str, ...]:
    answer = finding.answer.capitalize() + (
        " (by the reviewer)" if finding.by_reviewer else ""
    )
    return (
        _asked(finding.question),
        answer,
        status,
        _source(finding, titles or {}),
        f"“{finding.quotation}”",
    )


def notes_for(case: Case, state: State, batch: int) -> str:
    ids = [document.id for document in case.documents if document.batch == batch]
    lines = [
        f"{f.question.id}, {f.document}: “{f.quotation}”"
        for f in state.facts
        if f.document in ids
    ]
    return _section(f"Batch {batch}: {', '.join(ids)}", tuple(lines))


def wrong_answers(case: Case, state: State) -> list[str]:
    """Where the run differs from the case's own answer key, if it has one."""
    lines = []
    for question in case.questions:
        found = standing(state.facts, question)
        if found and question.expect not in (None, found.answer):
            key = (
                "the evidence cannot answer it"
                if question.expect == "unknown"
                else f"it is {question.expect}"
            )
            lines.append(
                f"{question.id} is answered {found.answer}, and the answer key says "
                f"that {key}."
            )
        elif not found and question.expect in ("yes", "no"):
            lines.append(
                f"{question.id} has no answer, and the answer key says that the "
                "evidence gives one."
            )
    return lines


def _checked_again(
    case: Case, state: State
) -> tuple[list[Finding], dict[Question, str]]:
    """The findings whose citations hold, and for each known question, why it would be
    open.
    """
    findings, reasons = [], {each.question: each.why for each in state.open}
    for claim in state.facts:
        try:
            found = checked(case, claim.question, claim.document, claim.quotation)
            findings.append(
                replace(claim, document=found.document, quotation=found.quotation)
            )
            reasons.setdefault(claim.question, "Nothing that was read settles it.")
        except LabError as fault:
            reasons[claim.question] = f"A citation for it failed its check. {fault}"
    return findings, reasons


def _awaits_judging(question: Question, findings: list[Finding]) -> bool:
    """Whether there is evidence on it, newer than any answer, that nobody has
    judged.
    """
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
    summary = []
    for status, title in _TITLES.items():
        named = [
            f"{_asked(f.question)} {f.answer.capitalize()} "
            f"({_source(f, titles)}: “{f.quotation}”)."
            for f in settled
            if _status(f) == status
        ]
        summary.append(
            f"{title}: "
            f"{' '.join(named) or ('none so far.' if still_open or missing else 'none found.')}"
        )
    summary += (
        [f"Lost from the working state, and not covered: {', '.join(missing)}."]
        if missing
        else []
    )
    if still_open:
        waiting = sum(each.question in unjudged for each in still_open)
        note = (
            f" For {waiting} of them, evidence was found and has not been judged."
            if waiting
            else ""
        )
        summary.append(
            "Still open, so neither cleared nor faulted: "
            f"{', '.join(e.question.id for e in still_open)}.{note}"
        )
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
    change = (
        f"{finding.document} suggested {finding.answer}, but {later.document} shows "
        f"{later.answer}."
    )
    return f"{_asked(finding.question)} {change}"


def _next_step(question: Question, status: str) -> str:
    if status == UNJUDGED:
        return f"{question.id}: Judge the evidence in the table."
    usual = {
        GAP: "Put the missing safeguard in place.",
        VIOLATION: "Refer it for follow-up.",
    }
    return (
        f"{question.id}: "
        f"{question.next or usual.get(status, 'Ask for evidence that answers it.')}"
    )


def _asked(question: Question) -> str:
    return f"{question.id}. {question.ask}"


def _section(heading: str, lines: tuple[str, ...]) -> str:
    return f"## {heading}\n\n" + (
        "\n".join(f"- {_literal(line)}" for line in lines) or "None."
    )


def _literal(text: str) -> str:
    """A document's words stay words, and cannot become a link, an image or a table's
    edge.
    """
    return re.sub(
        r"[\\`*_\[\]<>|#$&~!]|(?<=\w):(?=//)", r"\\\g<0>", " ".join(text.split())
    )
