"""A responder with no model.

It can only quote its request, so what it knows is plainly what it was sent.
"""

import re
from dataclasses import replace
from typing import Any

from memory.context import Context
from memory.extras import extras_of
from memory.models.caller import ANYONE, Caller
from memory.models.estimate import ESTIMATE
from memory.models.responder import Answer, OnText, Responder
from memory.text.words import keywords, sentences

NO_MATCH = "Nothing in my request matches that."
QUOTING = "From my request: "
OK = "OK."  # For a statement, which needs no answer.
_LOOKS_ASKED = re.compile(r"(?i)[?？؟]|^\W*(?:wh(?:at|ere|en|o|ich|y)s?|how)\b")


class QuoteResponder(Responder):
    name = "Quote (not a language model)"
    counter = ESTIMATE
    reply_tokens = 0

    def __init__(self, context_limit: int = 128_000) -> None:
        self.context_limit = context_limit

    def options(self, context: Context) -> dict[str, Any]:
        return {"model": "quote"}

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        is_summary = context.purpose == "summary"
        text = keep_sentences(context.question) if is_summary else best_line(context)
        on_text(text)
        return Answer(text)


def best_line(context: Context) -> str:
    """Of the lines that share a keyword with the question: a statement first, then most
    keywords, then the newest.
    """
    wanted = set(keywords(context.question))

    def shared(line: str) -> int:
        return len(wanted.intersection(keywords(line)))

    matches = [line for line in reversed(_lines(context)) if shared(line)]
    if not matches:
        return NO_MATCH if _LOOKS_ASKED.search(context.question) else OK
    best = max(matches, key=lambda line: (not line.endswith("?"), shared(line)))
    return f"{QUOTING}“{best}”"


def _lines(context: Context) -> list[str]:
    """What it may quote: notes and past messages, but not its own replies."""
    if attachment := extras_of(
        context
    ).attachment:  # The question is about that, and nothing else.
        context = replace(context, notes=(attachment,), spans=())
    notes = [note.text for note in context.notes if note.source != "instructions"]
    lines = []
    for line in "\n".join(notes).split("\n"):
        if line.startswith(("- ", "  ")) and not _is_ours(line[2:]):
            lines.append(line[2:])
    for message in context.request()[bool(context.notes) : -1]:
        if not _is_ours(message.text):
            lines += message.text.split("\n")
    return lines


def _is_ours(text: str) -> bool:
    text = text.removeprefix("Assistant: ")
    return text == OK or text.startswith((NO_MATCH, QUOTING))


def keep_sentences(request: str) -> str:
    """Summarize by keeping the old notes and the user's statements."""
    conversation = request.rpartition("\n\n")[0]  # The rest is an order it cannot obey.
    kept, asked = [], []
    for line in conversation.split("\n"):
        if line.startswith("- "):
            kept.append(line)
        elif line.startswith("User: "):
            for sentence in sentences(line.removeprefix("User: ")):
                if sentence.endswith("?") or not keywords(sentence):
                    asked.append(f"- {sentence}")
                else:
                    kept.append(f"- {sentence}")
    return "\n".join(kept or asked[-1:])
