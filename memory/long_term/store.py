"""Where facts are kept: a JSON file that is never half written, and never overwritten unread."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from memory.errors import LabError
from memory.long_term.facts import Facts
from memory.long_term.reader import MAX_BYTES, Reading, check_limits, read_facts
from memory.long_term.records import file_text

Change = Callable[[Facts], Facts]


class Store(Protocol):
    def load(self) -> Facts: ...

    def update(self, change: Change, *, erase: bool = False) -> Facts:
        """Apply `change` to the facts as they are now. With `erase`, keep no way back."""

    def copies(self) -> list[Facts]:
        """Earlier states that could still be brought back."""


@dataclass(frozen=True)
class Snapshot:
    """What a fork gets: facts to read, and nowhere to write."""

    facts: Facts = ()

    def load(self) -> Facts:
        return self.facts

    def update(self, change: Change, *, erase: bool = False) -> Facts:
        return self.facts

    def copies(self) -> list[Facts]:
        return []


@dataclass
class Scratch:
    """What a lesson gets: facts that can change, and are never saved."""

    facts: Facts = ()

    def load(self) -> Facts:
        return self.facts

    def update(self, change: Change, *, erase: bool = False) -> Facts:
        self.facts = change(self.facts)
        return self.facts

    def copies(self) -> list[Facts]:
        return []


class FactFile:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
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
        try:
            with self.path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise LabError(f"It could not be opened: {error.strerror}.") from None

    def load(self) -> Facts:
        try:
            return self.read().facts
        except LabError as error:
            raise LabError(f"The memory file cannot be read, and has been left as it is. {error}") from None

    def update(self, change: Change, *, erase: bool = False) -> Facts:
        with self._locked():
            before = self.load()
            if (after := change(before)) != before:
                if not erase and self._seen.strip() and self._seen != file_text(before).encode():
                    self._keep_original()
                self._write(after)
                self._undo.append(before)
            if erase:
                self._drop_copies()
            return after

    def start_afresh(self, facts: Facts, *, erase: bool = False) -> None:
        """Replace the file without reading it. This is how a person repairs or erases a broken one."""
        with self._locked():
            if erase:
                self._drop_copies()
            elif self.path.exists():
                self._keep_original()
            self._write(facts)

    def copies(self) -> list[Facts]:
        with self._threads:
            found = list(self._undo)
        with suppress(LabError):
            found.append(FactFile(self._beside("original")).load())
        return found

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def undo(self) -> None:
        with self._locked():
            self.load()
            if not self._undo:
                raise LabError("There is nothing to undo.")
            self._write(self._undo[-1])
            self._undo.pop()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._beside("lock"), timeout=10, poll_interval=0.01), self._threads:
                yield
        except Timeout:
            raise LabError("Another program is holding the memory file. Try again.") from None
        except OSError as error:
            raise LabError(
                f"The memory file could not be saved ({error.strerror}), and is unchanged."
            ) from None

    def _write(self, facts: Facts) -> None:
        data = file_text(facts).encode()
        check_limits(size=len(data), count=len(facts))
        try:
            reading = read_facts(data)
        except LabError as error:  # A record nests deeper than the profile that it came from.
            raise LabError(f"Not saved, because the file could not be read back. {error}") from None
        self._replace(self.path, data)
        self._seen, self._reading = data, reading

    def _replace(self, target: Path, data: bytes) -> None:
        """Write beside the target, then rename. A rename either happens or does not."""
        draft = self._beside("tmp")
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)

    def _keep_original(self) -> None:
        """Our format has no place for a person's comments and layout, so their version stays beside it."""
        self._replace(self._beside("original"), self.path.read_bytes())

    def _drop_copies(self) -> None:
        self._undo.clear()
        for suffix in ("original", "tmp"):
            self._beside(suffix).unlink(missing_ok=True)

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")
