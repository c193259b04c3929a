"""What was said. The transcript only grows; every strategy is a view of it."""

from collections.abc import Iterable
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

    # The rest is known only for an imported message.
    speaker: str = ""
    day: date | None = None
    # In an agent's log: a call or its result, the id that pairs them, and its place
    # among its turn's items.
    tool: Literal["", "call", "result"] = ""
    call_id: str = ""
    place: int = 0

    @property
    def who(self) -> str:
        return self.speaker or self.role.capitalize()

    @property
    def dated(self) -> str:
        return f"{self.day.day} {self.day:%B %Y}" if self.day else ""


@dataclass(frozen=True)
class Turn:
    """A user message and everything up to the next one."""

    id: int  # It counts from 1, and never changes.
    messages: tuple[Message, ...]

    @property
    def question(self) -> str:
        return self.messages[0].text

    @property
    def reply(self) -> str:
        return "\n".join(message.text for message in self.messages[1:])

    @cached_property
    def sent(self) -> tuple[Message, Message]:
        """The turn as it goes into a request: one user message and one reply.

        Roles must alternate, and in an imported turn they may not.
        """
        asked = _merged(self.messages, "user") or "(The conversation starts.)"
        answered = _merged(self.messages, "assistant") or "(No reply.)"
        return Message("user", asked), Message("assistant", answered)

    @cached_property
    def step_starts(self) -> tuple[int, ...]:
        """An ordinary turn is one step. One from an agent's log may be many."""
        return _step_starts(self.messages)


Transcript = Log[Turn]  # Like a tuple of turns. `.plus(turn)` gives a longer one.


def turn_of(id: int, question: str, reply: str) -> Turn:
    return Turn(id, (Message("user", question), Message("assistant", reply)))


def name_turns(first: int, last: int) -> str:
    """
    >>> name_turns(1, 1), name_turns(1, 4)
    ('turn 1', 'turns 1–4')
    """
    return f"turn {first}" if first == last else f"turns {first}–{last}"


def runs_of(ids: Iterable[int]) -> list[list[int]]:
    """The first and last id of each unbroken run."""
    runs: list[list[int]] = []
    for id in ids:
        if runs and runs[-1][1] == id - 1:
            runs[-1][1] = id
        else:
            runs.append([id, id])
    return runs


def name_runs(ids: Iterable[int]) -> str:
    """
    >>> name_runs([1, 2, 3, 7])
    'turns 1–3, turn 7'
    """
    return ", ".join(name_turns(first, last) for first, last in runs_of(ids))


# The rest is for imported logs, whose turns can hold many messages.


def _step_starts(messages: tuple[Message, ...]) -> tuple[int, ...]:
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


def _merged(messages: tuple[Message, ...], role: Role) -> str:
    """One side of a turn as one text.

    An imported message brings its speaker, and its date when that changes.

    >>> day = date(2023, 5, 8)
    >>> said = [Message("user", text, "Ana", day) for text in ("Hi.", "Still there?")]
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
