"""The running summary: notes that stand in for a known range of older turns."""

from dataclasses import dataclass

from memory import prompts
from memory.context import Note, as_data
from memory.extras import Sealed
from memory.models.responder import Call
from memory.short_term.guard.statements import Statement
from memory.text.turn_names import name_turns


@dataclass(frozen=True)
class Dropped:
    text: str
    reason: str


@dataclass(frozen=True)
class Summary:
    covers: int = 0  # It stands in for turns 1 to this one.
    notes: tuple[str, ...] = ()
    # The user's own words, for values that the notes lost.
    carried: tuple[Statement, ...] = ()
    # Every statement that the next refresh must not lose.
    watched: tuple[Statement, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    after_turn: int = 0  # When this version was made.
    call: Call | None = None  # How it was made. None if a person wrote it.
    sealed: Sealed | None = None  # Hosted compaction's own version of the past.

    @property
    def reaches(self) -> int:
        """The last turn that any of it was made from."""
        return max(self.covers, self.sealed.covers if self.sealed else 0)

    @property
    def is_edited(self) -> bool:
        return bool(self.notes) and not self.call

    @property
    def lines(self) -> tuple[str, ...]:
        return (*self.notes, *(statement.quoted for statement in self.carried))

    @property
    def text(self) -> str:
        return as_data(prompts.SUMMARY_HEADING, self.lines)

    def as_note(self) -> Note:
        turns = name_turns(1, self.covers) if self.covers else "no turn"
        label, why = f"summary of {turns}", f"Stands in for {turns}."
        return Note("summary", label, why, self.text, self.covers)
