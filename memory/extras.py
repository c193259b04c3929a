"""Requests that have more than an ordinary chat's, such as tools or a sealed item."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from memory.context import Block, Context, Note, Source
from memory.text.turn_names import name_turns
from memory.transcript import Message

ANY_OBJECT = '{"type": "object"}'  # The schema of an answer that must only be JSON.
# JSON Schema has no way to demand this, but the local model's grammar does.
COPIED_VALUES = (
    '{"type": "object", "description": "Each value is copied from the last line."}'
)


@dataclass(frozen=True)
class Hit:
    """An older message that retrieval scored highly. If not sent, it is a near miss."""

    turn_id: int
    who: str
    text: str
    score: float
    sent: bool


@dataclass(frozen=True)
class Sealed:
    """What a server made of the first turns. Only that server can read all of it."""

    covers: int
    items: str  # A JSON list, which goes into the request as it came.
    tokens: int  # As the server reported them.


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


NONE = Extras()


@dataclass(frozen=True, eq=False)
class Extended(Context):
    """With no extras that are saved, it equals the plain context."""

    extras: Extras = NONE

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Context):
            return NotImplemented
        return _own_fields(self) == _own_fields(other) and self.extras == extras_of(
            other
        )

    def __hash__(self) -> int:
        return hash(tuple(_own_fields(self).values()))

    def request(self) -> list[Message]:
        *messages, _ = super().request()
        after_system = int(bool(self.notes))
        messages[after_system:after_system] = self.extras.examples
        if self.purpose != "compaction":  # That request has no question.
            messages.append(Message("user", self._attached + self.question))
        return messages

    @property
    def tokens(self) -> int:
        extras, count = self.extras, self.counter.text
        sealed = extras.sealed.tokens if extras.sealed else 0
        tools = count(extras.tools) if extras.tools else 0
        return super().tokens + sealed + tools + count(extras.opening)

    def source_by_turn(self) -> dict[int, Source]:
        retrieved = (hit.turn_id for hit in self.extras.hits if hit.sent)
        return super().source_by_turn() | dict.fromkeys(retrieved, "retrieved")

    @property
    def summarized(self) -> int:
        sealed = self.extras.sealed
        return max(super().summarized, sealed.covers if sealed else 0)

    def without_past(self) -> Self:
        return replace(super().without_past(), extras=replace(self.extras, sealed=None))

    def blocks(self) -> list[Block]:
        *blocks, question = super().blocks()
        blocks[len(self.notes) : len(self.notes)] = self._blocks_before_turns()
        return [*blocks, *self._last_blocks(question)]

    @property
    def _attached(self) -> str:
        note = self.extras.attachment
        return f"{note.text}\n\n" if note else ""

    def _blocks_before_turns(self) -> Iterator[Block]:
        if tools := self.extras.tools:
            why, tokens = "The model may call these.", self.counter.text(tools)
            yield Block("instructions", "system", "tools", why, tools, tokens)
        if sealed := self.extras.sealed:
            why = "Made by the server, which reported this size."
            label = f"{name_turns(1, sealed.covers)}, compacted"
            yield Block("compacted", "system", label, why, sealed.items, sealed.tokens)
        for said in self.extras.examples:
            why, tokens = "Shows what an answer looks like.", self.counter.message(said)
            yield Block("instructions", said.role, "example", why, said.text, tokens)

    def _last_blocks(self, question: Block) -> Iterator[Block]:
        count = self.counter.text
        if self.purpose == "compaction":
            tokens = self.counter.reply_start
            yield Block("question", "user", "end", "No question.", "", tokens)
            return
        if note := self.extras.attachment:
            added = count(self._attached + self.question) - count(self.question)
            yield Block(note.source, "user", note.label, note.why, note.text, added)
        yield question
        if opening := self.extras.opening:
            why, tokens = "The model carries on from here.", count(opening)
            yield Block("instructions", "assistant", "opening", why, opening, tokens)


def extras_of(context: Context) -> Extras:
    return context.extras if isinstance(context, Extended) else NONE


def with_extras(context: Context, **changes: Any) -> Extended:
    extras = replace(extras_of(context), **changes)
    return Extended(**_own_fields(context), extras=extras)


def _own_fields(context: Context) -> dict[str, Any]:
    return {each.name: getattr(context, each.name) for each in fields(Context)}
