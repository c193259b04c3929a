"""Reading a request is the slow part, so llama.cpp keeps what it has read, in slots.

A request is read only from the first token at which it differs from its slot.
Everything after that is read again, even if it is unchanged: what the model made of
those words depended on what came before them.
"""

from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

from memory.models.local.template import Tokens

# Five chats and the summarizer share the first group. The judge's five prompts have
# their own, so that a busy class cannot push them out.
GROUPS = ["chat"] * 6 + ["judge"] * 5
COUNT = len(GROUPS)
# Which conversation this thread is answering.
lane: ContextVar[int] = ContextVar("lane", default=0)


class Owner(NamedTuple):
    group: str
    name: Hashable


@dataclass
class Slot:
    id: int
    owner: Owner | None = None
    prompt: Tokens = ()


class Slots:
    """
    >>> slots, (a, b, c) = Slots(), (Owner("chat", name) for name in "abc")
    >>> slots.take(a, (1, 2)), slots.take(b, (1, 3)), slots.take(a, (1, 4)), slots.take(c, (1, 3, 5))
    (0, 1, 0, 1)
    """

    def __init__(self) -> None:
        # The one that has been idle longest is first.
        self._slots = [Slot(id) for id in range(COUNT)]

    def take(self, owner: Owner, prompt: Tokens) -> int:
        """A slot that this request carries on from, or else its owner's, or else the
        idlest.
        """
        group = [slot for slot in self._slots if GROUPS[slot.id] == owner.group]
        continued = [
            s for s in group if s.prompt and prompt[: len(s.prompt)] == s.prompt
        ]
        continued.sort(key=lambda slot: -len(slot.prompt))
        own = [slot for slot in reversed(group) if slot.owner == owner]
        slot = [*continued, *own, *group][0]
        slot.owner, slot.prompt = owner, prompt
        self._slots.remove(slot)
        self._slots.append(slot)
        return slot.id

    def length_for(self, owner: Owner) -> int:
        """How many tokens this owner's slot holds."""
        return max((len(s.prompt) for s in self._slots if s.owner == owner), default=0)
