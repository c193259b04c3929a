"""Where facts are kept: a JSON file that is never half written, and never overwritten unread."""

import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from memory.errors import LabError
from memory.long_term.facts import Facts
from memory.long_term.media import Medium, OnDisk
from memory.long_term.reader import Reading, check_limits, read_facts
from memory.long_term.records import file_text
from memory.long_term.store import Change
from memory.storage.storage import Unavailable


class FactFile:
    def __init__(self, place: Path | Medium) -> None:
        self.medium = OnDisk(place) if isinstance(place, Path) else place
        self._threads = threading.RLock()
        self._seen, self._reading = b"", Reading(())
        self._undo: deque[Facts] = deque(maxlen=20)

    def read(self) -> Reading:
        with self._threads:
            if (data := self.raw()) != self._seen:
                # Someone else wrote it. An undo could now drop their fact, or bring back one they erased.
                self._undo.clear()
                self._reading, self._seen = read_facts(data), data
            return self._reading

    def raw(self) -> bytes:
        return self.medium.read()

    def load(self) -> Facts:
        try:
            return self.read().facts
        except Unavailable:
            raise
        except LabError as error:
            raise LabError(f"The memory file cannot be read, and has been left as it is. {error}") from None

    def update(self, change: Change, *, erase: bool = False) -> Facts:
        with self._threads, self.medium.locked():
            before = self.load()
            if (after := change(before)) != before:
                if not erase and self._seen.strip() and self._seen != file_text(before).encode():
                    # Our format has no place for a person's comments and layout, so their version stays.
                    self.medium.keep_original()
                self._write(after)
                self._undo.append(before)
            if erase:
                self._drop_copies()
            return after

    def start_afresh(self, facts: Facts, *, erase: bool = False) -> None:
        """Replace the file without reading it. This is how a person repairs or erases a broken one."""
        with self._threads, self.medium.locked():
            if erase:
                self._drop_copies()
            else:
                self.medium.keep_original()
            self._write(facts)

    def copies(self) -> list[Facts]:
        with self._threads:
            found = list(self._undo)
        with suppress(LabError):
            found.append(read_facts(self.medium.read("original")).facts)
        return found

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def undo(self) -> None:
        with self._threads, self.medium.locked():
            self.load()
            if not self._undo:
                raise LabError("There is nothing to undo.")
            self._write(self._undo[-1])
            self._undo.pop()

    def _write(self, facts: Facts) -> None:
        data = file_text(facts).encode()
        check_limits(size=len(data), count=len(facts))
        try:
            reading = read_facts(data)
        except LabError as error:  # A record nests deeper than the profile that it came from.
            raise LabError(f"Not saved, because the file could not be read back. {error}") from None
        self.medium.write(data)
        self._seen, self._reading = data, reading

    def _drop_copies(self) -> None:
        self._undo.clear()
        self.medium.drop_copies()
