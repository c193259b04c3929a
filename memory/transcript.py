"""What was said. The transcript only grows; every strategy is a view of it.

In the notebook, this is the list `turns`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Role = Literal["system", "user", "assistant"]


# A dataclass is a record with named fields. A frozen one never changes once it is made.
@dataclass(frozen=True)
class Message:
    role: Role
    text: str


@dataclass(frozen=True)
class Turn:
    """A user message and its reply."""

    id: int  # It counts from 1, and never changes.
    messages: tuple[Message, ...]

    @property
    def question(self) -> str:
        return self.messages[0].text

    @property
    def reply(self) -> str:
        return self.messages[1].text

    @property
    def sent(self) -> tuple[Message, ...]:
        """The turn as it goes into a request."""
        return self.messages


Transcript = Sequence[Turn]  # The oldest is first. You can slice it, as you can a list.


def turn_of(id: int, question: str, reply: str) -> Turn:
    return Turn(id, (Message("user", question), Message("assistant", reply)))
