"""What a `Context` is made of, and how each part is measured and labelled."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from memory.errors import LabError
from memory.transcript import Message, Role, Transcript, Turn

# Where a part came from. The picture labels and colours it by this.
Source = Literal[
    "instructions",
    "facts",  # From the long-term store.
    "lessons",  # What an agent learned in its earlier runs.
    "state",  # Where a task stands.
    "scratchpad",  # Jottings for that task.
    "summary",
    "compacted",  # A server's own summary, which we cannot read.
    "retrieved",  # Older messages that match the question.
    "notes",  # Text that your own strategy wrote.
    "waiting",  # Turns that have left the window, and are not yet in the summary.
    "window",
    "chosen",  # Turns that your own strategy picked.
    "document",  # One that an agent is reading.
    "question",
]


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
class Block:
    """One piece of a request, as the picture shows it."""

    source: Source
    role: Role
    label: str
    why: str
    text: str
    tokens: int
    turn_id: int | None = None


@dataclass(frozen=True)
class TokenCounter:
    """How one responder measures text. A message's role costs tokens too."""

    text: Callable[[str], int]
    framing: Callable[[Role], int]
    reply_start: int
    accuracy: Literal["exact", "estimated"]
    model: str = ""  # Whose tokens they are, if they are exact.
    pieces: Callable[[str], list[bytes]] | None = None  # A text's tokens, if known.

    def message(self, message: Message) -> int:
        return self.framing(message.role) + self.text(message.text)

    def turn(self, turn: Turn) -> int:
        return sum(map(self.message, turn.sent))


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


def check_source(source: str) -> None:
    if source not in get_args(Source):
        names = ", ".join(get_args(Source))
        raise LabError(f"There is no source “{source}”. Choose from {names}.")


def system_message(notes: Iterable[Note]) -> Message:
    return Message("system", "\n\n".join(note.text for note in notes))


def note_blocks(notes: Sequence[Note], counter: TokenCounter) -> Iterator[Block]:
    """Tokens can straddle two notes, so each is charged what it adds to the message."""
    before = 0
    for count, note in enumerate(notes, 1):
        added = counter.message(system_message(notes[:count])) - before
        yield Block(note.source, "system", note.label, note.why, note.text, added)
        before += added


def turn_blocks(span: Span, counter: TokenCounter) -> Iterator[Block]:
    for turn in span.turns:
        id, label = turn.id, f"turn {turn.id}"
        for said in turn.sent:
            size = counter.message(said)
            yield Block(span.source, said.role, label, span.why, said.text, size, id)
