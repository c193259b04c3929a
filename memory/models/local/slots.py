"""Reading a request is the slow part, so llama.cpp keeps what it has read, in slots.

A request is read only from the first token at which it differs from its slot.
Everything after that is read again, even if it is unchanged: what the model made of
those words depended on what came before them.
"""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from memory.models.fair_queue import AT_ONCE
from memory.models.local.template import Tokens

# The chats and the summarizer share the first group. The judge's prompts have their
# own, so that a busy class cannot push them out.
GROUPS = ["chat"] * AT_ONCE + ["judge"] * 4
COUNT = len(GROUPS)


class Owner(NamedTuple):
    group: str
    name: Hashable
    fixed_prompt: str = ""  # Its system message, if that never holds a user's words.


@dataclass
class Slot:
    id: int
    owner: Owner | None = None
    prompt: Tokens = ()
    requests: int = 0  # That are using it, or waiting for it.


class Slots:
    """
    >>> slots = Slots()
    >>> for name, prompt in [("a", (1, 2)), ("b", (1, 3)), ("a", (1, 4)), ("c", (1, 3, 5))]:
    ...     with slots.take(Owner("chat", name), prompt) as id:
    ...         print(name, id)
    a 0
    b 1
    a 0
    c 1
    """

    def __init__(self) -> None:
        # The one that has been idle longest is first.
        self._slots = [Slot(id) for id in range(COUNT)]
        self._lock = threading.Lock()

    @contextmanager
    def take(self, owner: Owner, prompt: Tokens) -> Iterator[int]:
        """For a request: a slot that it carries on from, or its owner's, or the idlest."""
        with self._lock:
            # A judge's prompt is so long that waiting for it is quicker than reading it.
            is_judge = owner.group == "judge"
            slots = [s for s in self._group(owner) if is_judge or not s.requests]
            continued = [s for s in slots if s.prompt and _starts(prompt, s.prompt)]
            continued.sort(key=lambda slot: -len(slot.prompt))
            slot = [*continued, *slots, *self._group(owner)][0]
            self._fill(slot, owner, prompt)
            slot.requests += 1
        try:
            yield slot.id
        finally:
            with self._lock:
                slot.requests -= 1

    def to_read_ahead(self, owner: Owner, start: Tokens) -> int | None:
        """The owner's slot, or the idlest. None if the owner's has these tokens."""
        with self._lock:
            slot = self._group(owner)[0]
            if slot.owner == owner and _starts(slot.prompt, start):
                return None
            self._fill(slot, owner, start)
            return slot.id

    def _group(self, owner: Owner) -> list[Slot]:
        """The owner's newest slot is first, and then the one that is idle longest."""
        group = [slot for slot in self._slots if GROUPS[slot.id] == owner.group]
        return [slot for slot in group if slot.owner == owner][-1:] + group

    def _fill(self, slot: Slot, owner: Owner, prompt: Tokens) -> None:
        slot.owner, slot.prompt = owner, prompt
        self._slots.remove(slot)
        self._slots.append(slot)


def _starts(prompt: Tokens, start: Tokens) -> bool:
    return prompt[: len(start)] == start
