"""What a conversation needs from a store of facts. `fact_file.py` has the real one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from memory.long_term.facts import Facts

Change = Callable[[Facts], Facts]


class Store(Protocol):
    def load(self) -> Facts: ...

    def update(
        self, change: Change, *, erase: bool = False, unlogged: bool = False
    ) -> Facts:
        """Apply `change` to the facts as they are now.

        With `erase`, keep no way back. With `unlogged`, Undo still works, and only a
        log that the place keeps by itself is cleared.
        """

    def copies(self) -> list[Facts]:
        """Earlier states that could still be brought back."""


@dataclass
class Scratch:
    """What a lesson gets: facts that can change, and are never saved."""

    facts: Facts = ()

    def load(self) -> Facts:
        return self.facts

    def update(
        self, change: Change, *, erase: bool = False, unlogged: bool = False
    ) -> Facts:
        self.facts = change(self.facts)
        return self.facts

    def copies(self) -> list[Facts]:
        return []


class Snapshot(Scratch):
    """What a fork gets: facts to read, and nowhere to write."""

    def update(
        self, change: Change, *, erase: bool = False, unlogged: bool = False
    ) -> Facts:
        return self.facts
