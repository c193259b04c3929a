"""What was said. The transcript only grows; every strategy is a view of it."""

from dataclasses import dataclass
from typing import Literal

from memory.log import Log

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Message:
    role: Role
    text: str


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


Transcript = Log[Turn]


def turn_of(id: int, question: str, reply: str) -> Turn:
    return Turn(id, (Message("user", question), Message("assistant", reply)))


def name_turns(first: int, last: int) -> str:
    """
    >>> name_turns(1, 1), name_turns(1, 4)
    ('turn 1', 'turns 1–4')
    """
    return f"turn {first}" if first == last else f"turns {first}–{last}"
