"""What was said. The transcript only grows; every strategy is a view of it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

from memory.log import Log

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Message:
    role: Role
    text: str
    speaker: str = ""  # These two are known only for an imported message.
    day: date | None = None

    @property
    def who(self) -> str:
        return self.speaker or self.role.capitalize()

    @property
    def dated(self) -> str:
        return f"{self.day.day} {self.day:%B %Y}" if self.day else ""


@dataclass(frozen=True)
class Turn:
    """A user message and everything up to the next one. Ids count from 1 and never change."""

    id: int
    messages: tuple[Message, ...]

    @property
    def question(self) -> str:
        return self.messages[0].text

    @property
    def reply(self) -> str:
        return "\n".join(message.text for message in self.messages[1:])

    @cached_property
    def sent(self) -> tuple[Message, Message]:
        """One user message and one reply. Roles must alternate, and in an imported turn they may not."""
        return self._side("user", "(The conversation starts.)"), self._side("assistant", "(No reply.)")

    def _side(self, role: Role, if_silent: str) -> Message:
        first, lines = self.messages[0], []
        dated = "" if first.role == role else first.dated  # A date is given once, unless it changes.
        for message in (each for each in self.messages if each.role == role):
            when = f"[{message.dated}] " if message.dated not in ("", dated) else ""
            lines.append(f"{when}{message.speaker}{': ' if message.speaker else ''}{message.text}")
            dated = message.dated
        return Message(role, "\n".join(lines) if lines else if_silent)


Transcript = Log[Turn]


def turn_of(id: int, question: str, reply: str) -> Turn:
    return Turn(id, (Message("user", question), Message("assistant", reply)))


def name_turns(first: int, last: int) -> str:
    """
    >>> name_turns(1, 1), name_turns(1, 4)
    ('turn 1', 'turns 1–4')
    """
    return f"turn {first}" if first == last else f"turns {first}–{last}"
