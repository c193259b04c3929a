"""What the student is asked about facts: to approve a new one, and to erase the copies
of a forgotten one.

The facts that wait for approval outlast a new session and a restart.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from memory.errors import LabError
from memory.log import Log
from memory.long_term.facts import Facts, utc_now
from memory.long_term.forgetting import not_held
from memory.long_term.learning import Edit, Learned
from memory.long_term.store import Snapshot, Store
from memory.saving.codec import Decoder, Encoder
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from memory.saving.kinds import KINDS
from memory.saving.work import Work
from memory.text.words import ERASED, mentions
from memory.transcript import Transcript


class FactReview:
    def __init__(
        self,
        store: Store,
        work: Work,
        purge: Callable[[], None],
        set_aside: Store | None = None,
    ) -> None:
        """In a script's session, `set_aside` is the user's own store."""
        self._store, self._work, self._purge = store, work, purge
        self._set_aside = set_aside or Snapshot()
        self.on_change: Callable[[], None] = lambda: None
        self.held: list[Edit] = []  # Facts that wait for approval.
        # Forgotten values, in an audit that is open and in those that were closed.
        self._forgotten: dict[str, None] = {}
        self._closed: dict[str, None] = {}
        # An audit takes the reply's place on the page, so the next reply folds it.
        self.is_audit_folded = False
        with suppress(ValueError, KeyError, TypeError):
            if saved := work.get("held"):
                decoder = Decoder(Log(), lambda name: json.loads(saved["shared"][name]))
                self.held = [decoder.decode(edit, Edit) for edit in saved["edits"]]
        self._saved = list(self.held)

    def note(self, learned: Learned) -> None:
        proposals = [edit.proposal for edit in self.held]
        fresh = [edit for edit in learned.held if edit.proposal not in proposals]
        held = (*self.held, *fresh)
        self.held = [e for e in held if str(e.fact.value) not in learned.erased]
        if learned.erased:
            self._forgotten |= dict.fromkeys(x for x in learned.erased if x != ERASED)
            self.is_audit_folded = False
            self._purge()  # The audit cannot see what a cleared chat left.

    def drop_held(self, taken_back: Learned) -> None:
        self.held = [edit for edit in self.held if edit not in taken_back.held]

    @property
    def forgotten(self) -> tuple[str, ...]:
        """Values that have left the store, and that no saved fact has now."""
        if self._forgotten:
            facts = (*_facts_in(self._store), *_facts_in(self._set_aside))
            self._forgotten = dict.fromkeys(not_held(self._forgotten, facts))
        return tuple(self._forgotten)

    def still_set_aside(self, values: tuple[str, ...]) -> str:
        """Why the audit leaves out a value that was forgotten in a script's session."""
        if not_held(values, _facts_in(self._set_aside)) == values:
            return ""
        return "The same words are in your own saved facts, which stay as they are."

    def suggested(self, turns: Transcript) -> tuple[str, ...]:
        """A word of a longer value, such as "May", is left if it is used elsewhere."""
        values = self.forgotten

        def is_used_elsewhere(word: str) -> bool:
            wholes = [x for x in values if x != word and mentions(x, word)]
            said = (turn.question for turn in turns if mentions(turn.question, word))
            apart = (not any(mentions(text, x) for x in wholes) for text in said)
            return bool(wholes) and any(apart)

        return tuple(value for value in values if not is_used_elsewhere(value))

    def fold_audit(self, *, is_folded: bool = True) -> None:
        self.is_audit_folded = is_folded
        self.on_change()

    def close_audit(self) -> None:
        self._closed, self._forgotten = self._closed | self._forgotten, {}
        self.on_change()

    def reopen_audit(self) -> bool:
        self._closed, self._forgotten = {}, self._closed | self._forgotten
        self.is_audit_folded = False
        return bool(self.forgotten)

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        if eraser.finds(self.held):
            clean = partial(setattr, self, "held", eraser.clean(self.held))
            yield Copy(KINDS["held"].about, clean)
        for values in (self._forgotten, self._closed):  # The audit is a copy too.
            for value in filter(eraser.finds, list(values)):
                yield Copy("", partial(values.pop, value, None))

    def decide(self, edit: Edit, *, approve: bool) -> None:
        if approve and edit in self.held:
            Learned(edits=(edit,), id=edit.fact.id).commit(self._store, utc_now())
        self.held = [other for other in self.held if other is not edit]
        self.on_change()

    def save(self) -> None:
        if (held := list(self.held)) != self._saved:
            encoder = Encoder()
            saved = {"edits": list(map(encoder.encode, held)), "shared": encoder.shared}
            self._work.put("held", saved if held else None)
            self._saved = held


def _facts_in(store: Store) -> Facts:
    try:
        return store.load()
    except LabError:  # The store's own panel says why.
        return ()
