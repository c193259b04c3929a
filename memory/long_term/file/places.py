"""What holds the bytes of a memory file: usually, the disk."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from memory.errors import LabError
from memory.long_term.file.reader import MAX_PACKED_BYTES

T = TypeVar("T")
WAIT_SECONDS = 10
HELD = "Another program is holding the memory file. Try again."


class Place(Protocol):
    where: str
    keeps_a_log: bool  # Of every change, as Mem0 does.

    def read(self, copy: str = "") -> bytes:
        """The file, or a named copy of it. Empty if there is none."""

    def write(self, data: bytes) -> None:
        """All or nothing."""

    def keep_original(self, data: bytes = b"") -> None:
        """Make the copy named "original", from `data` or else from the file."""

    def drop_copies(self) -> None: ...

    def locked(self) -> AbstractContextManager[None]:
        """One writer at a time, across processes."""


class InMemory:
    """For a script's scratch store, which is saved with its session."""

    where = "a scratch store, which goes with this script's session"
    keeps_a_log = False

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def read(self, copy: str = "") -> bytes:
        return self._files.get(copy, b"")

    def write(self, data: bytes) -> None:
        self._files[""] = data

    def keep_original(self, data: bytes = b"") -> None:
        self._files["original"] = data or self.read()

    def drop_copies(self) -> None:
        self._files.pop("original", None)

    def locked(self) -> AbstractContextManager[None]:
        return nullcontext()


class OnDisk:
    keeps_a_log = False

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.where = str(self.path)

    def read(self, copy: str = "") -> bytes:
        path = self._beside(copy) if copy else self.path
        try:
            with _patiently(lambda: path.open("rb")) as file:
                return file.read(MAX_PACKED_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise LabError(f"It could not be opened: {error.strerror}.") from None

    def write(self, data: bytes) -> None:
        self._replace(self.path, data)

    def keep_original(self, data: bytes = b"") -> None:
        if self.path.exists():
            self._replace(self._beside("original"), data or self.path.read_bytes())

    def drop_copies(self) -> None:
        for suffix in ("original", "tmp"):
            self._beside(suffix).unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout  # It takes a moment to import.

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self._beside("lock")
            with FileLock(lock, timeout=WAIT_SECONDS, poll_interval=0.01):
                yield
        except Timeout:
            raise LabError(HELD) from None
        except OSError as error:
            problem = f"The memory file could not be saved ({error.strerror})"
            raise LabError(f"{problem}, and is unchanged.") from None

    def _replace(self, target: Path, data: bytes) -> None:
        """Write beside the target, then rename. A rename either happens or does not."""
        draft = self._beside("tmp")
        with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: draft.replace(target))

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that another tab or a virus scanner is reading,
    and the reverse.
    """
    for _ in range(25):
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()
