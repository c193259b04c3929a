"""Messages and turns from somebody's log. They have more than those of our own chats.

A message may have a speaker and a date, or be a tool's call or result. A turn may have
many messages, in any order.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

from memory.transcript import Message, Role, Turn


@dataclass(frozen=True)
class ImportedMessage(Message):
    speaker: str = ""
    day: date | None = None
    # In an agent's log: a call or its result, the id that pairs them, and its place
    # among its turn's items.
    tool: Literal["", "call", "result"] = ""
    call_id: str = ""
    place: int = 0

    @classmethod
    def of(cls, message: Message) -> "ImportedMessage":
        """Any message. One of our own has none of these details."""
        return message if isinstance(message, cls) else cls(message.role, message.text)

    @property
    def who(self) -> str:
        return self.speaker or self.role.capitalize()

    @property
    def dated(self) -> str:
        return f"{self.day.day} {self.day:%B %Y}" if self.day else ""


@dataclass(frozen=True)
class ImportedTurn(Turn):
    """A user message and everything up to the next one."""

    messages: tuple[ImportedMessage, ...]

    @classmethod
    def of(cls, turn: Turn) -> "ImportedTurn":
        if isinstance(turn, cls):
            return turn
        return cls(turn.id, tuple(map(ImportedMessage.of, turn.messages)))

    @property
    def reply(self) -> str:
        return "\n".join(message.text for message in self.messages[1:])

    @cached_property
    def sent(self) -> tuple[Message, ...]:
        """Roles must alternate in a request, so each side becomes one message."""
        asked = _merged(self.messages, "user") or "(The conversation starts.)"
        answered = _merged(self.messages, "assistant") or "(No reply.)"
        return Message("user", asked), Message("assistant", answered)

    @cached_property
    def step_starts(self) -> tuple[int, ...]:
        """An ordinary turn is one step. One from an agent's log may be many."""
        return _step_starts(self.messages)


def _step_starts(messages: tuple[ImportedMessage, ...]) -> tuple[int, ...]:
    """Where each step begins.

    A step is the calls that were made together, with the words before them and their
    results, or else the closing reply.
    """
    answered = {m.call_id: i for i, m in enumerate(messages) if m.tool == "result"}
    roles = [message.role for message in messages]
    starts = [roles.index("user") + 1 if "user" in roles else 0]
    open_until = 0
    for i, message in enumerate(messages[:-1]):
        if message.tool == "call":
            open_until = max(open_until, answered.get(message.call_id, 0))
        is_last = messages[i + 1].tool != "result" and i >= open_until
        if message.tool == "result" and is_last:
            starts.append(i + 1)
    return tuple(starts)


def _merged(messages: tuple[ImportedMessage, ...], role: Role) -> str:
    """One side of a turn as one text.

    An imported message brings its speaker, and its date when that changes.

    >>> day = date(2023, 5, 8)
    >>> said = [ImportedMessage("user", text, "Ana", day) for text in ("Hi.", "Still there?")]
    >>> print(_merged(tuple(said), "user"))
    [8 May 2023] Ana: Hi.
    Ana: Still there?
    """
    lines = []
    last_date = "" if messages[0].role == role else messages[0].dated
    for message in messages:
        if message.role == role:
            when = f"[{message.dated}] " if message.dated not in ("", last_date) else ""
            who = f"{message.speaker}: " if message.speaker else ""
            lines.append(when + who + message.text)
            last_date = message.dated
    return "\n".join(lines)
