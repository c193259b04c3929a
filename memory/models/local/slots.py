"""Reading a request is the slow part, so llama.cpp keeps what it has read, in slots.

A request is read only from the first token at which it differs from its slot.
Everything after that is read again, even if it is unchanged: what the model made of
those words depended on what came before them.
"""

from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass

from memory.models.local.template import Tokens

COUNT = 7  # The chat, four lanes, the summarizer and the extractor.
# Which conversation this thread is answering.
lane: ContextVar[int] = ContextVar("lane", default=0)


@dataclass
class Slot:
    id: int
    owner: Hashable = None
    prompt: Tokens = ()


class Slots:
    """
    >>> slots = Slots()
    >>> slots.take("A", (1, 2)), slots.take("B", (1, 3)), slots.take("A", (1, 4)), slots.take("C", (1, 3, 5))
    (0, 1, 0, 1)
    """

    def __init__(self) -> None:
        # The one that has been idle longest is first.
        self._slots = [Slot(id) for id in range(COUNT)]

    def take(self, owner: Hashable, prompt: Tokens) -> int:
        """A slot that this request carries on from, or else its owner's, or else the
        idlest.
        """
        continued = [
            s for s in self._slots if s.prompt and prompt[: len(s.prompt)] == s.prompt
        ]
        continued.sort(key=lambda slot: -len(slot.prompt))
        own = [slot for slot in reversed(self._slots) if slot.owner == owner]
        slot = [*continued, *own, *self._slots][0]
        slot.owner, slot.prompt = owner, prompt
        self._slots.remove(slot)
        self._slots.append(slot)
        return slot.id
