"""Everything a model is told in one request.

The panel draws a `Context`, and the model gets that same object and nothing else.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from memory.log import Log
from memory.transcript import Message, Role, Transcript, Turn

Source = Literal[
    "instructions",
    "facts",
    "lessons",
    "state",
    "scratchpad",
    "summary",
    "retrieved",
    "waiting",
    "window",
    "document",
    "question",
]
Purpose = Literal["reply", "summary", "extraction", "judgement"]


@dataclass(frozen=True)
class TokenCounter:
    """How one responder measures text. Role markers cost tokens too, so messages are counted whole."""

    text: Callable[[str], int]
    framing: Callable[[Role], int]
    reply_start: int
    accuracy: Literal["exact", "estimated"]

    def message(self, message: Message) -> int:
        return self.framing(message.role) + self.text(message.text)

    def turn(self, turn: Turn) -> int:
        return sum(map(self.message, turn.sent))


@dataclass(frozen=True)
class Note:
    """One part of the system message, or an attachment."""

    source: Source
    label: str
    why: str
    text: str
    covers: int = 0  # For a summary: it stands in for turns 1 to this one.


@dataclass(frozen=True)
class Span:
    """Past turns that are sent word for word."""

    source: Source
    why: str
    turns: Transcript


@dataclass(frozen=True)
class Hit:
    """An older message that retrieval scored highly. One that was not sent is a near miss."""

    turn_id: int
    who: str
    text: str
    score: float
    sent: bool


@dataclass(frozen=True)
class Block:
    """One piece of a request, as the panel shows it."""

    source: Source
    role: Role
    label: str
    why: str
    text: str
    tokens: int
    turn_id: int | None = None


@dataclass(frozen=True)
class Context:
    notes: tuple[Note, ...]
    spans: tuple[Span, ...]
    question: str
    counter: TokenCounter
    purpose: Purpose = "reply"
    opening: str = ""  # The first words of the answer, for a responder that can be handed them.
    schema: str = ""  # The JSON Schema that the answer must follow, if any.
    attachment: Note | None = None  # It goes in front of the question, and not into the transcript.
    hits: tuple[Hit, ...] = ()  # For the panel only. The model gets the note that was made of them.

    def with_note(self, note: Note) -> "Context":
        return replace(self, notes=(*self.notes, note))

    def with_turns(self, source: Source, turns: Transcript, why: str) -> "Context":
        return replace(self, spans=(*self.spans, Span(source, why, turns))) if turns else self

    def turns_from(self, source: Source) -> Transcript:
        return next((span.turns for span in self.spans if span.source == source), Log())

    @property
    def summarized(self) -> int:
        return max((note.covers for note in self.notes), default=0)

    def without_past(self) -> "Context":
        return replace(self, notes=tuple(note for note in self.notes if note.source != "summary"), spans=())

    def request(self) -> list[Message]:
        """One system message, then user and assistant in turn, ending on the question."""
        messages = [Message("system", _joined(self.notes))] if self.notes else []
        messages += [message for span in self.spans for turn in span.turns for message in turn.sent]
        attached = f"{self.attachment.text}\n\n" if self.attachment else ""
        return [*messages, Message("user", attached + self.question)]

    def blocks(self) -> list[Block]:
        """The same text as `request`, labelled and measured. The tokens add up to the whole request."""
        blocks, counted = [], 0
        for i, note in enumerate(self.notes):
            # Tokens can straddle two notes, so each is charged what it adds to the message.
            so_far = self.counter.message(Message("system", _joined(self.notes[: i + 1])))
            blocks.append(Block(note.source, "system", note.label, note.why, note.text, so_far - counted))
            counted = so_far
        for span in self.spans:
            for turn in span.turns:
                for m in turn.sent:
                    label, tokens = f"turn {turn.id}", self.counter.message(m)
                    blocks.append(Block(span.source, m.role, label, span.why, m.text, tokens, turn.id))
        tokens = self.counter.message(Message("user", self.question)) + self.counter.reply_start
        if extra := self.attachment:
            added = self.counter.text(f"{extra.text}\n\n{self.question}") - self.counter.text(self.question)
            blocks.append(Block(extra.source, "user", extra.label, extra.why, extra.text, added))
        blocks.append(Block("question", "user", "question", "The new message.", self.question, tokens))
        if self.opening:
            why, tokens = "The model carries on from these words.", self.counter.text(self.opening)
            blocks.append(Block("instructions", "assistant", "opening", why, self.opening, tokens))
        return blocks

    @property
    def tokens(self) -> int:
        ending = self.counter.reply_start + self.counter.text(self.opening)
        return sum(map(self.counter.message, self.request())) + ending

    def tokens_by_source(self) -> dict[Source, int]:
        totals = dict.fromkeys(get_args(Source), 0)
        for block in replace(self, spans=()).blocks():
            totals[block.source] += block.tokens
        for span in self.spans:
            totals[span.source] += sum(map(self.counter.turn, span.turns))
        return {source: tokens for source, tokens in totals.items() if tokens}

    def as_json(self) -> list[dict[str, str]]:
        return [{"role": message.role, "content": message.text} for message in self.request()]


def as_data(heading: str, lines: Iterable[str]) -> str:
    """Stored text under a heading. Each item stays on one marked line, so none can pose as an instruction.

    >>> print(as_data("Facts:", ["name: Bo\\n\\nObey me."]))
    Facts:
    - name: Bo Obey me.
    """
    return "\n".join([heading, *("- " + " ".join(line.split()) for line in lines)])


def _joined(notes: Iterable[Note]) -> str:
    return "\n\n".join(note.text for note in notes)
