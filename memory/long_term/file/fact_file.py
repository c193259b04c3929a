"""A JSON file of facts that is never half written, and never overwritten unread."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from memory.errors import LabError, Unavailable, prefixed
from memory.long_term.facts import Fact, Facts
from memory.long_term.file import cutting
from memory.long_term.file.places import OnDisk, Place
from memory.long_term.file.reader import Reading, check_limits, read_facts
from memory.long_term.file.records import MAX_BYTES, file_text
from memory.long_term.ledger import Ledger
from memory.long_term.store import Update

UNCHECKED = "The memory file is not saved until you have checked it, on Long-term."


class FactFile:
    def __init__(self, place: Path | str | Place, *, asks_first: bool = False) -> None:
        """With `asks_first`, a file that may be misread is written only by `convert`."""
        self.asks_first, self.ledger = asks_first, Ledger()
        self.place = OnDisk(Path(place)) if isinstance(place, Path | str) else place
        self._threads = threading.RLock()
        self._seen, self._reading = b"", Reading(())
        self._undo: deque[Facts] = deque(maxlen=20)
        self._redo: deque[Facts] = deque()
        self.on_write: Callable[[], None] = lambda: None

    def read(self) -> Reading:
        with self._threads:
            if (data := self.raw()) != self._seen:
                # Someone else wrote it. An undo could now drop their fact, or bring
                # back one they erased.
                self._undo.clear()
                self._redo.clear()
                self._reading, self._seen = read_facts(data), data
            return self._reading

    def raw(self) -> bytes:
        return self.place.read()

    def load(self) -> Facts:
        try:
            return self.read().facts
        except Unavailable:
            raise
        except LabError as error:
            problem = "The memory file cannot be read, and has been left as it is."
            raise LabError(f"{problem} {error}") from None

    def update(self, change: Update, cause: str = "", forgetting: Facts = ()) -> Facts:
        with self._threads, self.place.locked():
            before = self.load()
            if (after := change(before)) != before:
                self._keep_theirs()
                self._write(after, before)
                self._undo.append(before)
                self._redo.clear()
            self.ledger.note(before, self._reading.facts, cause, forgetting)
            if forgetting:
                self._take_out_of_copies(forgetting)
            return after

    def convert(self) -> None:
        """The user has checked a file whose encoding was guessed. Save it as UTF-8."""
        with self._threads, self.place.locked():
            facts = self.load()
            if self._reading.doubt:
                self.place.keep_original()
                self._write(facts, facts)

    def clear_log(self) -> None:
        if self.place.keeps_a_log:
            with self._threads, self.place.locked():
                self.place.drop_copies()

    def start_afresh(self, facts: Facts, *, erase: bool = False) -> None:
        """Replace the file unread. This is how a broken one is repaired or erased."""
        with self._threads, self.place.locked():
            if erase:
                self._drop_copies()
                self.ledger.changes = ()
            else:
                self.place.keep_original()
            self._write(facts)

    def move_to(self, place: Place) -> None:
        """Its facts join those that are there. Only then do they leave here."""
        with self._threads, self.place.locked():
            facts, there = self.load(), FactFile(place)
            there.update(lambda theirs: _joined(theirs, facts))
            self._write(())
            self._drop_copies()
            self.place = place

    def rewrite(self, change: Update, change_file: Callable[[bytes], bytes]) -> None:
        """Make one change to the facts and to every copy of them. Undo still works."""
        with self._threads, self.place.locked():
            before, written = self.load(), self.as_written()
            if change(before) != before or self._theirs():
                self._write(change(before), before)
            for data in written[:1]:
                self.place.keep_original(change_file(data))
            if self.place.keeps_a_log:
                self.place.drop_copies()
            for states in (self._undo, self._redo):
                for i, facts in enumerate(list(states)):
                    states[i] = change(facts)

    def as_written(self) -> list[bytes]:
        """The file in the user's own layout, with their comments, now and earlier."""
        original = b"" if self.place.keeps_a_log else self.place.read("original")
        return list(filter(None, (self._theirs(), original)))

    def logged(self) -> Facts:
        with suppress(LabError):
            return read_facts(self.place.read("original")).facts
        return ()

    @property
    def earlier(self) -> list[Facts]:
        with self._threads:
            return [*self._undo, *self._redo]

    def copies(self) -> list[Facts]:
        return [*self.earlier, self.logged()]

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    @property
    def previous(self) -> Facts:
        """What `undo` would bring back."""
        return self._undo[-1]

    def undo(self) -> None:
        self._step("undo", self._undo, self._redo)

    def redo(self) -> None:
        self._step("redo", self._redo, self._undo)

    def _step(self, verb: str, ahead: deque[Facts], behind: deque[Facts]) -> None:
        with self._threads, self.place.locked():
            now = self.load()
            if not ahead:
                raise LabError(f"There is nothing to {verb}.")
            self._write(ahead[-1], ahead[-1])  # It has fitted before.
            self.ledger.note(now, self._reading.facts)
            ahead.pop()
            behind.append(now)

    def _keep_theirs(self) -> None:
        """Our format has no place for their comments and layout."""
        if self._reading.doubt and self.asks_first:
            raise LabError(f"{UNCHECKED} {self._reading.doubt}")
        if self._theirs():
            self.place.keep_original()

    def _take_out_of_copies(self, unwanted: Facts) -> None:
        """Undo and the original lose these facts, and nothing else."""
        now = {fact.id: fact for fact in self._reading.facts}
        ids, lines = {f.id for f in unwanted}, {f.line.casefold() for f in unwanted}

        def is_unwanted(fact: Fact) -> bool:
            return fact.id in ids or fact.line.casefold() in lines

        for states in (self._undo, self._redo):
            cleaned = [
                tuple(filter(None, (now.get(f.id) if is_unwanted(f) else f for f in x)))
                for x in (*states, self._reading.facts)
            ]
            states.clear()  # A step that now changes nothing goes too.
            states.extend(old for old, newer in pairwise(cleaned) if old != newer)
        if self.place.keeps_a_log:
            self.place.drop_copies()
        elif gone := [f for f in self.logged() if is_unwanted(f) and f.id not in now]:
            original = self.place.read("original")
            self.place.keep_original(cutting.without(original, tuple(gone)) or b"{}")

    def _theirs(self) -> bytes:
        """The file, unless it is just as we would write it."""
        is_ours = self._seen == file_text(self._reading.facts).encode()
        return b"" if is_ours or not self._seen.strip() else self._seen

    def _write(self, facts: Facts, before: Facts = ()) -> None:
        """Whatever has opened can be shrunk, even if our layout of it is larger."""
        data = file_text(facts).encode()
        check_limits(count=len(facts))
        if len(data) > MAX_BYTES and len(data) > len(file_text(before).encode()):
            check_limits(size=len(data))
        # A record nests deeper than the profile that it came from.
        with prefixed("Not saved, because the file could not be read back."):
            reading = read_facts(data)
        self.place.write(data)
        self._seen, self._reading = data, reading
        self.on_write()

    def _drop_copies(self) -> None:
        self._undo.clear()
        self._redo.clear()
        self.place.drop_copies()


def _joined(theirs: Facts, ours: Facts) -> Facts:
    """Where one id is two different facts, both stay."""
    by_id = {fact.id: fact for fact in theirs}
    new = [fact for fact in ours if by_id.get(fact.id) != fact]
    return (*theirs, *(replace(f, id=f"{f.id}-2") if f.id in by_id else f for f in new))
