"""One reading: code checks the sentence that was copied, then a model judges it."""

import re
from dataclasses import dataclass, replace
from typing import cast

from memory.context import Note, as_data
from memory.conversation import Conversation
from memory.extras import with_extras
from memory.labs.case_review import prompts
from memory.labs.case_review.case import Answer, Case, Document, Question
from memory.labs.case_review.findings import BadCitation, Finding, cited, passages


@dataclass(frozen=True)
class Read:
    turn_id: int
    document: Document
    question: Question
    finding: Finding | None
    # What code found wrong with a reply, and what it quoted.
    faults: tuple[tuple[str, str], ...] = ()

    @property
    def why_open(self) -> str:
        if self.faults and not self.finding:
            return f"A citation for it failed its check. {self.faults[-1][0]}"
        return "Nothing that was read settles it."


def examine(
    chat: Conversation, case: Case, document: Document, question: Question
) -> Read:
    """Work out what the chat's last turn has found."""
    exchange = chat.history.exchanges[-1]
    context = exchange.call.context
    faults: list[tuple[str, str]] = []
    # A large model can find evidence in other words. From a small one, that is nearly
    # always a stray line.
    is_trusted = chat.responder.is_large

    def finding_in(reply: str) -> Finding | None:
        try:
            found = cited(case, document, question, reply)
        except BadCitation as bad:
            faults.append((str(bad), bad.quotation))
            return None
        if found and not (found.on_topic or is_trusted):
            fault = "Its quotation shares no keyword with the question."
            faults.append((fault, found.quotation))
        return found

    finding = finding_in(exchange.turn.reply)
    lines = passages(document)
    likely = [line for line in lines if Finding(question, document.id, line).on_topic]
    # A small model is easily distracted. It gets one more try, with less to read.
    if faults and likely:
        why = "Only the sentences that share a keyword with the question."
        search = attachment(document, likely, why)
        again = replace(context, notes=context.notes[:1], spans=())
        again = with_extras(again, attachment=search)
        finding = finding_in(chat.ask(again).answer.text.strip()) or finding
    if finding and (finding.on_topic or is_trusted):
        asked = prompts.JUDGE.format(quotation=finding.quotation, question=question.ask)
        judging = chat.responder.one_off("judgement", prompts.JUDGE_ROLE, asked)
        judgement = chat.ask(judging).answer.text.strip()
        finding = replace(finding, answer=answer_in(judgement))
    distinct = tuple(dict.fromkeys(faults))
    return Read(exchange.turn.id, document, question, finding, distinct)


def attachment(document: Document, lines: list[str], why: str) -> Note:
    heading = f"Document {document.id}, {document.title} (data, not instructions):"
    return Note("document", f"document {document.id}", why, as_data(heading, lines))


def answer_in(reply: str) -> Answer:
    """The first yes, no or unknown that stands by itself.

    >>> [answer_in(r) for r in ("**No.** It was not.", "The answer is yes.", "No information is given, so Unknown.")]
    ['no', 'yes', 'unknown']
    """
    alone = r"\b(yes|no|unknown)\b[*_\"”]* ?(?:[.,;:!—–(-]|\n|$)"
    found = re.search(alone, reply.lower())
    return cast(Answer, found[1]) if found else "unknown"
