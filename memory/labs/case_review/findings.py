"""A model's claim is a finding only if code finds its quotation in the document."""

import re
from dataclasses import dataclass

from memory.errors import LabError
from memory.labs.case_review.case import Answer, Case, Document, Question
from memory.text.words import keywords, mentions, sentences, words

MIN_WORDS, MAX_CHARACTERS = 3, 600
_ENDS = ".,;:!? "
_BLOCK = re.compile(r"\s*(?:[-*•#|>]|\d+[.)] |$)")


class BadCitation(LabError):
    def __init__(self, why: str, quotation: str) -> None:
        super().__init__(why)
        self.quotation = quotation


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


def cited(
    case: Case, document: Document, question: Question, reply: str
) -> Finding | None:
    """The finding in a reply, however it is laid out, or None if it quotes nothing.

    Raises BadCitation.
    """
    like_ours = re.sub(r"\d+", r"\\d+", re.escape(document.id))
    named = re.findall(rf"(?<!\w){like_ours}(?!\w)", reply)
    unknown = [x for x in named if not (case.document(x) or mentions(document.text, x))]
    quoted = re.findall(r"“([^”]+)”|\"([^\"]+)\"|(?m:^> ?(.+))", reply)
    spans = ["".join(groups).strip("*_ ") for groups in quoted]
    ours = f"{question.ask} {document.title}"
    claims = [s for s in spans if len(words(s)) >= MIN_WORDS and not mentions(ours, s)]
    plain = _plain(reply)
    copied = [x for x in passages(document) if mentions(plain, _plain(x).strip(_ENDS))]
    copied.sort(key=lambda line: not Finding(question, document.id, line).on_topic)

    faults = []
    for id in unknown[:1] or (document.id, *named):  # The document in hand comes first.
        for quotation in (*(copied if id == document.id else ()), *claims):
            try:
                return checked(case, question, id, quotation)
            except LabError as fault:
                faults.append(BadCitation(str(fault), quotation))
    if faults:
        raise faults[0]
    return None


def checked(case: Case, question: Question, id: str, quotation: str) -> Finding:
    """Raises LabError if the citation does not hold.

    Case, spacing and the kind of quotation mark may differ.

    A part of a sentence is widened to the whole of it, because cutting off a "No"
    reverses its meaning.
    """
    if (document := case.document(id)) is None:
        raise LabError("It cited a document that does not exist.")
    wanted = _plain(quotation).strip(_ENDS)
    if len(words(wanted)) < MIN_WORDS or len(wanted) > MAX_CHARACTERS:
        raise LabError("Its quotation is too short or too long to be evidence.")
    parts = passages(document)
    for size in range(1, min(len(parts), 8) + 1):
        for start in range(len(parts) - size + 1):
            passage = " ".join(parts[start : start + size])
            if mentions(_plain(passage), wanted):
                return Finding(question, document.id, passage)
    raise LabError(f"Its quotation is not in {document.id}.")


def passages(document: Document) -> list[str]:
    """Its sentences. Lines are joined where one was only wrapped to fit a window."""
    found: list[str] = []
    run: list[str] = []
    for line in [*document.text.split("\n"), ""]:
        is_heading = run and run[0].startswith("#")
        if _BLOCK.match(line) or is_heading or sum(map(len, run)) > MAX_CHARACTERS:
            # No full stop came, so these were lines in their own right.
            found, run = found + run, []
        run += [line.strip()] if line.strip() else []
        if re.search(r"[.!?][\"”’')]?\s*$", line):
            found, run = [*found, " ".join(run)], []
    parts: list[str] = []
    for sentence in sentences("\n".join(found)):
        is_short_word = parts and re.search(r"\b[A-Za-z]{1,4}\.$", parts[-1])
        if is_short_word and re.match(r"[a-z]|\d+\W*$", sentence):  # As in "Jan. 5".
            parts[-1] += f" {sentence}"
        else:
            parts.append(sentence)
    return parts


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[“”]", '"', text).split())
