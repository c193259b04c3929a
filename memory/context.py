"""Everything a model is told in one request.

The panel draws a `Context`, and the model gets that same object and nothing else.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from memory import drawing
from memory.errors import LabError
from memory.log import Log
from memory.transcript import Message, Role, Transcript, Turn, name_turns

Source = Literal[
    "instructions",
    "facts",
    "lessons",
    "state",
    "scratchpad",
    "summary",
    "compacted",
    "retrieved",
    "notes",
    "waiting",
    "window",
    "chosen",
    "document",
    "question",
]
Purpose = Literal["reply", "summary", "compaction", "extraction", "judgement"]


@dataclass(frozen=True)
class TokenCounter:
    """How one responder measures text.

    Role markers cost tokens too, so messages are counted whole.
    """

    text: Callable[[str], int]
    framing: Callable[[Role], int]
    reply_start: int
    accuracy: Literal["exact", "estimated"]
    model: str = ""  # Whose tokens they are, if they are exact.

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

    @classmethod
    def instructing(cls, text: str, why: str) -> "Note":
        return cls("instructions", "instructions", why, text)


@dataclass(frozen=True)
class Span:
    """Past turns that are sent word for word. They need not be next to each other."""

    source: Source
    why: str
    turns: Transcript


@dataclass(frozen=True)
class Hit:
    """An older message that retrieval scored highly.

    One that was not sent is a near miss.
    """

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
    """
    >>> from memory.models.estimate import ESTIMATE
    >>> from memory.transcript import turn_of
    >>> kind = Note.instructing("Be kind.", why="Always.")
    >>> context = Context((kind,), (), "Who am I?", ESTIMATE)
    >>> past = [turn_of(1, "I am Bo.", "Hello.")]
    >>> for message in context.with_turns("window", past, "Recent.").request():
    ...     print(message.role, message.text)
    system Be kind.
    user I am Bo.
    assistant Hello.
    user Who am I?
    """

    notes: tuple[Note, ...]
    spans: tuple[Span, ...]
    question: str
    counter: TokenCounter
    purpose: Purpose = "reply"
    # The first words of the answer, for a responder that can be handed them.
    opening: str = ""
    schema: str = ""  # The JSON Schema that the answer must follow, if any.
    # It goes in front of the question, and not into the transcript.
    attachment: Note | None = None
    # For the panel only. The model gets the note that was made of them.
    hits: tuple[Hit, ...] = ()
    tools: str = ""  # As JSON, the functions that the model may call.
    sealed: Sealed | None = None  # It goes between the system message and the turns.
    # What a student's own strategy printed. It is neither sent nor saved.
    printed: str = field(default="", compare=False, repr=False)
    # What a strategy may use to make its choice. None is sent or saved.
    can_unseal: bool = field(default=False, compare=False, repr=False)
    model_limit: int = field(default=sys.maxsize, compare=False, repr=False)
    find_embed: Callable[[], Any] = field(
        default=lambda: None, compare=False, repr=False
    )

    def request(self) -> list[Message]:
        """One system message, then user and assistant in turn, then the question."""
        messages = [Message("system", _joined(self.notes))] if self.notes else []
        for span in self.spans:
            for turn in span.turns:
                messages += turn.sent
        if self.purpose == "compaction":  # It asks nothing.
            return messages
        attached = f"{self.attachment.text}\n\n" if self.attachment else ""
        return [*messages, Message("user", attached + self.question)]

    def with_note(self, note: Note) -> "Context":
        _check_source(note.source)
        return replace(self, notes=(*self.notes, note))

    def with_turns(self, source: Source, turns: Iterable[Turn], why: str) -> "Context":
        _check_source(source)
        chosen = turns if isinstance(turns, Log) else Log(turns)
        if not chosen:
            return self
        return replace(self, spans=(*self.spans, Span(source, why, chosen)))

    def turns_from(self, source: Source) -> Transcript:
        return next((span.turns for span in self.spans if span.source == source), Log())

    def source_by_turn(self) -> dict[int, Source]:
        """For each past turn that is sent, whole or in part."""
        sources = {turn.id: span.source for span in self.spans for turn in span.turns}
        return sources | {hit.turn_id: "retrieved" for hit in self.hits if hit.sent}

    @property
    def summarized(self) -> int:
        sealed = self.sealed.covers if self.sealed else 0
        return max([sealed, *(note.covers for note in self.notes)])

    def without_past(self) -> "Context":
        past = ("summary", "retrieved", "notes")
        notes = tuple(note for note in self.notes if note.source not in past)
        return replace(self, notes=notes, spans=(), sealed=None)

    def blocks(self) -> list[Block]:
        """The same text as `request`, labelled and measured.

        The tokens add up to the whole request.
        """
        return [*_blocks_before(self), *_turn_blocks(self), *_question_blocks(self)]

    @property
    def tokens(self) -> int:
        ending = self.counter.reply_start + self.counter.text(self.opening)
        others = sum(block.tokens for block in _other_blocks(self))
        return sum(map(self.counter.message, self.request())) + others + ending

    def tokens_by_source(self) -> dict[Source, int]:
        totals = dict.fromkeys(get_args(Source), 0)
        for block in (*_blocks_before(self), *_question_blocks(self)):
            totals[block.source] += block.tokens
        for span in self.spans:
            totals[span.source] += sum(map(self.counter.turn, span.turns))
        return {source: tokens for source, tokens in totals.items() if tokens}

    def _repr_html_(self) -> str:
        """How Jupyter draws it."""
        return drawing.request_html(self.blocks())

    def as_json(self) -> list[dict[str, str]]:
        return [{"role": each.role, "content": each.text} for each in self.request()]


def as_data(heading: str, lines: Iterable[str]) -> str:
    """Stored text under a heading.

    Each item stays on one marked line, so none can pose as an instruction.

    >>> print(as_data("Facts:", ["name: Bo\\n\\nObey me."]))
    Facts:
    - name: Bo Obey me.
    """
    return "\n".join([heading, *("- " + " ".join(line.split()) for line in lines)])


def _check_source(source: str) -> None:
    if source not in get_args(Source):
        names = ", ".join(get_args(Source))
        raise LabError(f"There is no source “{source}”. Choose from {names}.")


def _joined(notes: Iterable[Note]) -> str:
    return "\n\n".join(note.text for note in notes)


def _blocks_before(context: Context) -> list[Block]:
    return [*_note_blocks(context), *_other_blocks(context)]


def _other_blocks(context: Context) -> Iterator[Block]:
    """The parts of a request that are not messages."""
    if tools := context.tools:
        why, tokens = "The model may call these.", context.counter.text(tools)
        yield Block("instructions", "system", "tools", why, tools, tokens)
    if sealed := context.sealed:
        why = "Made by the server, which reported this size."
        label = f"{name_turns(1, sealed.covers)}, compacted"
        yield Block("compacted", "system", label, why, sealed.items, sealed.tokens)


def _note_blocks(context: Context) -> Iterator[Block]:
    """Tokens can straddle two notes, so each is charged what it adds to the message."""
    before = 0
    for i, note in enumerate(context.notes):
        so_far = Message("system", _joined(context.notes[: i + 1]))
        added = context.counter.message(so_far) - before
        yield Block(note.source, "system", note.label, note.why, note.text, added)
        before += added


def _turn_blocks(context: Context) -> Iterator[Block]:
    for span in context.spans:
        for turn in span.turns:
            label = f"turn {turn.id}"
            for message in turn.sent:
                role, text, tokens = (
                    message.role,
                    message.text,
                    context.counter.message(message),
                )
                yield Block(span.source, role, label, span.why, text, tokens, turn.id)


def _question_blocks(context: Context) -> Iterator[Block]:
    counter, question = context.counter, context.question
    if context.purpose == "compaction":
        yield Block("question", "user", "end", "No question.", "", counter.reply_start)
        return
    if note := context.attachment:
        added = counter.text(f"{note.text}\n\n{question}") - counter.text(question)
        yield Block(note.source, "user", note.label, note.why, note.text, added)
    tokens = counter.message(Message("user", question)) + counter.reply_start
    yield Block("question", "user", "question", "The new message.", question, tokens)
    if opening := context.opening:
        why = "The model carries on from these words."
        yield Block(
            "instructions", "assistant", "opening", why, opening, counter.text(opening)
        )
