"""The parts of a request that an ordinary chat does not need."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memory.parts import Block, Hit, Note, Sealed, TokenCounter
from memory.transcript import Message, name_turns

ANY_OBJECT = '{"type": "object"}'  # The schema of an answer that must only be JSON.


@dataclass(frozen=True)
class Extras:
    # These are sent.
    examples: tuple[Message, ...] = ()  # Worked examples, as earlier turns.
    attachment: Note | None = None  # Before the question, and not in the transcript.
    opening: str = ""  # The first words of the answer, if the responder takes them.
    schema: str = ""  # The JSON Schema that the answer must follow.
    tools: str = ""  # As JSON, the functions that the model may call.
    sealed: Sealed | None = None  # It goes between the system message and the turns.

    # These are for the picture: what retrieval found, and what a student's code printed.
    hits: tuple[Hit, ...] = ()
    printed: str = field(default="", compare=False)

    # The system message holds no user's words, so a model may keep what it made of it.
    has_fixed_prompt: bool = field(default=False, compare=False)

    # These are for a strategy to make its choice with. They are not saved.
    model_limit: int = field(default=sys.maxsize, compare=False)
    can_unseal: bool = field(default=False, compare=False)
    find_embed: Callable[[], Any] = field(default=lambda: None, compare=False)

    def blocks_before_turns(self, counter: TokenCounter) -> Iterator[Block]:
        if tools := self.tools:
            why, tokens = "The model may call these.", counter.text(tools)
            yield Block("instructions", "system", "tools", why, tools, tokens)
        if sealed := self.sealed:
            why = "Made by the server, which reported this size."
            label = f"{name_turns(1, sealed.covers)}, compacted"
            yield Block("compacted", "system", label, why, sealed.items, sealed.tokens)
        for said in self.examples:
            why, tokens = "Shows what an answer looks like.", counter.message(said)
            yield Block("instructions", said.role, "example", why, said.text, tokens)

    def last_messages(self, question: str | None) -> list[Message]:
        """The question as it is sent. A request for hosted compaction has none."""
        if question is None:
            return []
        attached = f"{self.attachment.text}\n\n" if self.attachment else ""
        return [Message("user", attached + question)]

    def last_blocks(
        self, question: str | None, counter: TokenCounter
    ) -> Iterator[Block]:
        if question is None:
            tokens = counter.reply_start
            yield Block("question", "user", "end", "No question.", "", tokens)
            return
        if note := self.attachment:
            added = counter.text(f"{note.text}\n\n{question}") - counter.text(question)
            yield Block(note.source, "user", note.label, note.why, note.text, added)
        tokens = counter.message(Message("user", question)) + counter.reply_start
        why = "The new message."
        yield Block("question", "user", "question", why, question, tokens)
        if opening := self.opening:
            why, tokens = "The model carries on from here.", counter.text(opening)
            yield Block("instructions", "assistant", "opening", why, opening, tokens)

    def tokens_outside_messages(self, counter: TokenCounter) -> int:
        sealed = self.sealed.tokens if self.sealed else 0
        tools = counter.text(self.tools) if self.tools else 0
        return sealed + tools + counter.text(self.opening)
