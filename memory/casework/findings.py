"""A model's claim becomes a finding only if code can find the document, and the quotation in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memory.casework.case import Answer, Case, Document, Question
from memory.errors import LabError
from memory.words import keywords, mentions, sentences, words

MIN_WORDS, MAX_CHARACTERS = 3, 600


@dataclass(frozen=True)
class Finding:
    question: Question
    document: str  # Its id.
    quotation: str
    answer: Answer = "unknown"
    by_reviewer: bool = False  # A person gave the answer.

    @property
    def on_topic(self) -> bool:
        return bool(set(keywords(self.quotation)) & set(keywords(self.question.ask)))


def cited(case: Case, document: Document, question: Question, reply: str) -> tuple[Finding | None, str]:
    """The finding in a reply, if any, and what is wrong with the reply, if anything."""
    citation = citation_in(reply, document)
    try:
        finding = checked(case, question, *citation or (document.id, reply))
    except LabError as fault:  # With no quotation marks, it may only be saying that there is nothing.
        return None, str(fault) if citation else ""
    return finding, "" if finding.on_topic else "Its quotation shares no keyword with the question."


def checked(case: Case, question: Question, id: str, quotation: str) -> Finding:
    """Raises LabError if the citation does not hold. Case, spacing and the kind of quotation mark may differ.

    A part of a sentence is widened to the whole of it, because cutting off a "No" reverses its meaning.
    """
    if (document := case.document(id)) is None:
        raise LabError("It cited a document that does not exist.")
    wanted = _plain(quotation).strip(".,;:!? ")
    if len(words(wanted)) < MIN_WORDS or len(wanted) > MAX_CHARACTERS:
        raise LabError("Its quotation is too short or too long to be evidence.")
    parts = passages(document)
    for size in range(1, min(len(parts), 8) + 1):
        for start in range(len(parts) - size + 1):
            if mentions(_plain(passage := " ".join(parts[start : start + size])), wanted):
                return Finding(question, document.id, passage)
    raise LabError(f"Its quotation is not in {document.id}.")


def passages(document: Document) -> list[str]:
    """Its sentences. A line that was only wrapped to fit a window is joined to the next."""
    return sentences(re.sub(r"(?<=[\w,;])[ \t]*\n[ \t]*(?=[a-z])", " ", document.text))


def citation_in(reply: str, reading: Document) -> tuple[str, str] | None:
    """The id and the quotation that a reply gives. If it names no id, it means the document in hand."""
    quoted = list(re.finditer(r"“(.+)”|\"(.+)\"|^> ?(.+)", reply, re.MULTILINE))
    if not quoted:
        return None
    match = max(quoted, key=lambda match: len(match[0]))
    around = f"{reply[: match.start()]} {reply[match.end() :].partition(chr(10))[0]}"
    like_ours = re.sub(r"\d+", r"\\d+", re.escape(reading.id))
    named = None if mentions(around, reading.id) else re.search(rf"(?i)(?<!\w){like_ours}(?!\w)", around)
    return named[0] if named else reading.id, match[match.lastindex or 0]


def answer_in(reply: str) -> Answer:
    """
    >>> answer_in("**No.** It was not."), answer_in("Nothing matches."), answer_in("Answer: yes")
    ('no', 'unknown', 'yes')
    """
    first = next((word for word in words(reply) if word != "answer"), "")
    return "yes" if first == "yes" else "no" if first == "no" else "unknown"


def standing(findings: Sequence[Finding], question: Question) -> Finding | None:
    """Later evidence overrules earlier."""
    return next((f for f in reversed(findings) if f.question == question and f.answer != "unknown"), None)


def is_superseded(finding: Finding, findings: Sequence[Finding]) -> bool:
    latest = standing(findings, finding.question)
    return latest is not None and finding.answer not in ("unknown", latest.answer)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[“”]", '"', text).split())
