"""Fill the room with the best messages, word for word and in the order of the chat."""

import numpy as np

from memory import prompts
from memory.context import Context, Note
from memory.extras import Hit, with_extras
from memory.imported import ImportedMessage
from memory.models.relevance import BY_KEYWORDS, BY_MEANING, Embed
from memory.short_term.retrieval.index import Index
from memory.short_term.retrieval.scoring import PerMessage, score_messages
from memory.text.words import counted
from memory.transcript import Transcript

NEAR_MISSES = 5
# After this many that do not fit, what is left of the room is not worth the search.
MAX_SKIPPED = 60


def with_retrieved(
    context: Context, older: Transcript, budget: int, embed: Embed | None
) -> Context:
    index = Index.of(older)
    with index.lock:
        count = index.catch_up(older, embed)
        scores = score_messages(index, count, context.question, embed)
    return packed(context, index, scores, budget, BY_MEANING if embed else BY_KEYWORDS)


def packed(
    context: Context, index: Index, scores: PerMessage, budget: int, why: str = ""
) -> Context:
    count = context.counter.text
    room = budget - context.tokens - count(prompts.RETRIEVED_HEADING) - 1
    chosen: list[int] = []
    skipped: list[int] = []
    lines, headings = set(), set()
    for i in map(int, np.argsort(-scores, kind="stable")):
        message = index.messages[i][1]
        if (line := _line(message)) in lines:  # A repeat tells the model nothing more.
            continue
        cost = count(f"{line}\n")
        if message.dated not in headings:
            cost += count(f"{message.dated}:")
        if cost <= room:
            room -= cost
            chosen.append(i)
            lines.add(line)
            headings.add(message.dated)
        else:
            skipped.append(i)
            if len(skipped) > MAX_SKIPPED:
                break

    def hit(i: int, sent: bool) -> Hit:
        turn_id, message = index.messages[i]
        return Hit(turn_id, message.who, message.text, round(float(scores[i]), 2), sent)

    # Lines counted one by one can come to a token or two less than they do together.
    while chosen and context.with_note(_note(index, chosen, why)).tokens > budget:
        skipped.insert(0, chosen.pop())
    if chosen:
        context = context.with_note(_note(index, chosen, why))
    misses = [hit(i, False) for i in skipped[:NEAR_MISSES]]
    return with_extras(context, hits=(*(hit(i, True) for i in chosen), *misses))


def _note(index: Index, chosen: list[int], why: str) -> Note:
    lines, heading = [prompts.RETRIEVED_HEADING], ""
    for _, message in (index.messages[i] for i in sorted(chosen)):
        if message.dated != heading:
            heading = message.dated
            lines.append(f"{heading or 'Undated'}:")
        lines.append(_line(message))
    label = f"retrieved, {counted(len(chosen), 'message')}"
    return Note("retrieved", label, why, "\n".join(lines))


def _line(message: ImportedMessage) -> str:
    """Later lines are indented, so none can pose as a heading or another message."""
    return f"- {message.who}: " + "\n  ".join(message.text.splitlines())
