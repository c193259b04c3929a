"""What a conversation needs from a store of facts. `fact_file.py` has the real one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from memory.long_term.facts import Facts
from memory.long_term.ledger import Ledger

Update = Callable[[Facts], Facts]


class Store(Protocol):
    @property
    def ledger(self) -> Ledger:
        """Every change that the open session has made."""

    def load(self) -> Facts: ...

    def update(self, change: Update, cause: str = "", forgetting: Facts = ()) -> Facts:
        """Apply `change` to the facts as they are now, and note it in the ledger.

        The facts in `forgetting` are also taken out of every earlier state.
        """

    def copies(self) -> list[Facts]:
        """Earlier states that could still be brought back."""

    def clear_log(self) -> None:
        """Some places log every change by themselves, as Mem0 does."""


@dataclass
class Scratch:
    """What a lesson gets: facts that can change, and are never saved."""

    facts: Facts = ()
    ledger: Ledger = field(default_factory=Ledger)

    def load(self) -> Facts:
        return self.facts

    def update(self, change: Update, cause: str = "", forgetting: Facts = ()) -> Facts:
        before, self.facts = self.facts, change(self.facts)
        self.ledger.note(before, self.facts, cause, forgetting)
        return self.facts

    def copies(self) -> list[Facts]:
        return []

    def clear_log(self) -> None:
        """It has none."""


class Snapshot(Scratch):
    """What a fork gets: facts to read, and nowhere to write."""

    def update(self, change: Update, cause: str = "", forgetting: Facts = ()) -> Facts:
        return self.facts
