"""What waits for the student to decide: unsent messages, held facts, a forget audit.

The first two outlast a new session and a restart.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from memory.errors import LabError
from memory.log import Log
from memory.long_term.facts import Facts
from memory.long_term.learning import Edit, Learned
from memory.long_term.store import Store
from memory.saving.codec import Decoder, Encoder
from memory.saving.erasing import erased
from memory.saving.kept_work import KeptWork
from memory.text.words import mentions

BOXES = ("chat", "overview", "compare")
_UNSENT = TypeAdapter(dict[str, list[str]])


class LooseEnds:
    def __init__(self, store: Store, kept: KeptWork) -> None:
        self._store, self._kept = store, kept
        self.unsent: dict[str, list[str]] = {box: [] for box in BOXES}
        self.held: list[Edit] = []  # Facts that wait for approval.
        # Each forgotten value, with the facts that still had it at that moment.
        self._forgotten: dict[str, set[str]] = {}
        with suppress(ValueError):
            self.unsent |= _UNSENT.validate_python(kept.get("unsent") or {})
        with suppress(ValueError, KeyError, TypeError):
            self.held = _decoded(kept.get("held") or {"edits": [], "shared": {}})
        self._saved = (self._with_pending({}), list(self.held))

    def note(self, learned: Learned) -> None:
        proposals = [edit.proposal for edit in self.held]
        fresh = [edit for edit in learned.held if edit.proposal not in proposals]
        held = (*self.held, *fresh)
        self.held = [e for e in held if str(e.fact.value) not in learned.erased]
        if learned.erased:
            facts = self._facts()
            self._forgotten |= {each: _holding(facts, each) for each in learned.erased}
            with suppress(LabError):  # The audit cannot see what a cleared chat left.
                self._kept.session_store.storage.scrub(deep=True)

    def set_aside(self, box: str, texts: list[str]) -> None:
        self.unsent[box] += texts

    def drop_held(self, taken_back: Learned) -> None:
        self.held = [edit for edit in self.held if edit not in taken_back.held]

    @property
    def forgotten(self) -> tuple[str, ...]:
        """Values that have left the store, and have not been put back since."""
        facts = self._facts() if self._forgotten else ()
        self._forgotten = {
            value: ids
            for value, ids in self._forgotten.items()
            if _holding(facts, value) <= ids
        }
        return tuple(self._forgotten)

    def close_audit(self) -> None:
        self._forgotten = {}

    def erase(self, phrases: Sequence[str]) -> None:
        self.unsent, self.held = erased(phrases, self.unsent), []
        self.close_audit()

    def save(self, pending: Mapping[str, list[str]]) -> None:
        """`pending` is what is queued or has failed, which a restart would lose."""
        unsent, held = self._with_pending(pending), list(self.held)
        if unsent != self._saved[0]:
            self._kept.put("unsent", unsent)
        if held != self._saved[1]:
            self._kept.put("held", held and _encoded(held))
        self._saved = unsent, held

    def _with_pending(self, pending: Mapping[str, list[str]]) -> dict[str, list[str]]:
        both = {box: self.unsent[box] + pending.get(box, []) for box in BOXES}
        return {box: texts for box, texts in both.items() if texts}

    def _facts(self) -> Facts:
        try:
            return self._store.load()
        except LabError:  # The store's own panel says why.
            return ()


def _holding(facts: Facts, value: str) -> set[str]:
    return {fact.id for fact in facts if mentions(fact.line, value)}


def _encoded(edits: list[Edit]) -> dict[str, Any]:
    encoder = Encoder()
    return {"edits": list(map(encoder.encode, edits)), "shared": encoder.shared}


def _decoded(data: dict[str, Any]) -> list[Edit]:
    decoder = Decoder(Log(), lambda name: json.loads(data["shared"][name]))
    return [decoder.decode(edit, Edit) for edit in data["edits"]]
