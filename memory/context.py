"""Everything that a model is told in one request.

In the notebook, this is the list `request`. Here each part also says where it came from,
so that the picture can draw the very object that the model gets.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from memory.tokens import TokenCounter
from memory.transcript import Message, Role, Transcript

# Where a part came from. The picture labels and colours it by this.
Source = Literal[
    "instructions",
    "facts",  # The saved facts.
    "summary",
    "waiting",  # Turns that have left the window, and are not yet in the summary.
    "window",
    "question",
    # The rest are for the later lessons.
    "retrieved",
    "chosen",
    "notes",
    "state",
    "scratchpad",
    "compacted",
    "lessons",
    "document",
]
Purpose = Literal["reply", "summary", "compaction", "extraction", "judgement"]


@dataclass(frozen=True)
class Note:
    """One part of the system message: the instructions, the saved facts or a summary."""

    source: Source
    label: str
    why: str  # Why it is sent. The picture shows this, and the model does not get it.
    text: str
    covers: int = 0  # For a summary: it stands in for turns 1 to this one.

    @classmethod
    def instructing(cls, text: str, why: str) -> "Note":
        return cls("instructions", "instructions", why, text)


@dataclass(frozen=True)
class Span:
    """Past turns that are sent word for word."""

    source: Source
    why: str
    turns: Transcript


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

    notes: tuple[Note, ...]  # The instructions, the saved facts and a summary.
    spans: tuple[Span, ...]
    question: str
    counter: TokenCounter  # It counts tokens, the pieces that a model reads text in.
    purpose: Purpose = "reply"

    def request(self) -> list[Message]:
        """One system message, then user and assistant in turn, then the question."""
        messages = [system_message(self.notes)] if self.notes else []
        for span in self.spans:
            for turn in span.turns:
                messages += turn.sent
        messages.append(Message("user", self.question))
        return messages

    def as_json(self) -> list[dict[str, str]]:
        return [{"role": each.role, "content": each.text} for each in self.request()]

    @property
    def tokens(self) -> int:
        return sum(map(self.counter.message, self.request())) + self.counter.reply_start

    # A strategy adds to a context with these. `replace` makes a copy with one change.

    def with_note(self, note: Note) -> Self:
        return replace(self, notes=(*self.notes, note))

    def with_turns(self, source: Source, turns: Transcript, why: str) -> Self:
        if not turns:
            return self
        return replace(self, spans=(*self.spans, Span(source, why, turns)))

    # You can stop here. The rest lets the picture look into a context.

    def turns_from(self, source: Source) -> Transcript:
        return next((span.turns for span in self.spans if span.source == source), ())

    def source_by_turn(self) -> dict[int, Source]:
        """Why each past turn is sent."""
        return {turn.id: span.source for span in self.spans for turn in span.turns}

    @property
    def summarized(self) -> int:
        """The summary stands in for the turns up to this one."""
        return max((note.covers for note in self.notes), default=0)

    def without_past(self) -> Self:
        past = ("summary", "retrieved", "notes")
        notes = tuple(note for note in self.notes if note.source not in past)
        return replace(self, notes=notes, spans=())

    def blocks(self) -> list["Block"]:
        """The same text as `request`, labelled. The tokens add up to the whole."""
        blocks, before = [], 0
        for count, note in enumerate(self.notes, 1):
            # A token can straddle two notes, so each is charged what it adds.
            size = self.counter.message(system_message(self.notes[:count])) - before
            blocks.append(
                Block(note.source, "system", note.label, note.why, note.text, size)
            )
            before += size

        for span in self.spans:
            blocks += turn_blocks(span, self.counter)

        size = (
            self.counter.message(Message("user", self.question))
            + self.counter.reply_start
        )
        why = "The new message."
        return [
            *blocks,
            Block("question", "user", "question", why, self.question, size),
        ]

    def tokens_by_source(self) -> dict[Source, int]:
        totals = dict.fromkeys(get_args(Source), 0)
        for block in replace(self, spans=()).blocks():
            totals[block.source] += block.tokens
        for span in self.spans:  # This is quicker than a block for each message.
            totals[span.source] += sum(map(self.counter.turn, span.turns))
        return {source: tokens for source, tokens in totals.items() if tokens}

    def _repr_html_(self) -> str:
        """Jupyter calls this to draw the context."""
        from memory.drawing import request_html

        return request_html(self.blocks())


@dataclass(frozen=True)
class Block:
    """One piece of a request, as the picture shows it."""

    source: Source
    role: Role
    label: str
    why: str
    text: str
    tokens: int
    turn_id: int | None = None


def turn_blocks(span: Span, counter: TokenCounter) -> Iterator[Block]:
    for turn in span.turns:
        id, label = turn.id, f"turn {turn.id}"
        for said in turn.sent:
            size = counter.message(said)
            yield Block(span.source, said.role, label, span.why, said.text, size, id)


def system_message(notes: Iterable[Note]) -> Message:
    return Message("system", "\n\n".join(note.text for note in notes))


def as_data(heading: str, lines: Iterable[str]) -> str:
    """Stored text under a heading.

    Each item stays on one marked line, so none can pose as an instruction.

    >>> print(as_data("Facts:", ["name: Bo\\n\\nObey me."]))
    Facts:
    - name: Bo Obey me.
    """
    return "\n".join([heading, *("- " + " ".join(line.split()) for line in lines)])
