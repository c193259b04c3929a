"""A responder with no model.

It can only quote its request, so what it knows is plainly what it was sent.
"""

from dataclasses import replace
from typing import Any

from memory.context import Context, TokenCounter
from memory.models.estimate import ESTIMATE
from memory.models.responder import Answer, OnText, Responder
from memory.text.words import keywords, sentences

NO_MATCH = "Nothing in my request matches that."
QUOTING = "From my request: "


class QuoteResponder(Responder):
    name = "Quote (not a language model)"

    def __init__(self, context_limit: int = 128_000) -> None:
        self.context_limit, self.reply_tokens = context_limit, 0

    @property
    def counter(self) -> TokenCounter:
        return ESTIMATE

    def options(self, context: Context) -> dict[str, Any]:
        return {"model": "quote"}

    def answer(self, context: Context, on_text: OnText) -> Answer:
        text = (
            keep_sentences(context.question)
            if context.purpose == "summary"
            else best_line(context)
        )
        on_text(text)
        return Answer(text)


def best_line(context: Context) -> str:
    """Of the lines that share a keyword with the question: a statement first, then most
    keywords, then the newest.
    """
    if context.attachment:  # The question is about that, and nothing else.
        context = replace(context, notes=(context.attachment,), spans=())
    stored = [note.text for note in context.notes if note.source != "instructions"]
    lines = [
        line[2:]
        for text in stored
        for line in text.split("\n")
        if line.startswith(("- ", "  "))
    ]
    lines = [
        line
        for line in lines
        if not line.removeprefix("Assistant: ").startswith((NO_MATCH, QUOTING))
    ]
    for message in context.request()[1:-1]:
        if not message.text.startswith((NO_MATCH, QUOTING)):
            lines += message.text.split("\n")
    wanted = set(keywords(context.question))
    matches = [
        (len(wanted.intersection(keywords(line))), line) for line in reversed(lines)
    ]
    matches = [(shared, line) for shared, line in matches if shared]
    if not matches:
        return NO_MATCH
    _, line = max(matches, key=lambda match: (not match[1].endswith("?"), match[0]))
    return f"{QUOTING}“{line}”"


def keep_sentences(request: str) -> str:
    """Summarize by keeping the old notes and the user's statements, and leaving out
    questions and replies.
    """
    # What follows is the instruction, which Quote cannot obey.
    conversation = request.rpartition("\n\n")[0]
    kept: list[str] = []
    asked: list[str] = []
    for line in conversation.split("\n"):
        if line.startswith("- "):
            kept.append(line)
        elif line.startswith("User: "):
            for sentence in sentences(line.removeprefix("User: ")):
                (
                    asked if sentence.endswith("?") or not keywords(sentence) else kept
                ).append(f"- {sentence}")
    return "\n".join(kept or asked[-1:])
