"""What holds the bytes of a memory file: the disk, or a database that several servers share."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

from memory.errors import LabError
from memory.long_term.reader import MAX_BYTES
from memory.storage.storage import Conflict, Storage

T = TypeVar("T")
WAIT_SECONDS = 10
_HELD = "Another program is holding the memory file. Try again."


class Medium(Protocol):
    where: str

    def read(self, copy: str = "") -> bytes:
        """The file, or a named copy of it. Empty if there is none."""

    def write(self, data: bytes) -> None:
        """All or nothing."""

    def keep_original(self) -> None:
        """Make the copy named "original"."""

    def drop_copies(self) -> None: ...

    def locked(self) -> AbstractContextManager[None]:
        """One writer at a time, across processes."""


class OnDisk:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.where = str(self.path)

    def read(self, copy: str = "") -> bytes:
        path = self._beside(copy) if copy else self.path
        try:
            with _patiently(lambda: path.open("rb")) as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise LabError(f"It could not be opened: {error.strerror}.") from None

    def write(self, data: bytes) -> None:
        self._replace(self.path, data)

    def keep_original(self) -> None:
        if self.path.exists():
            self._replace(self._beside("original"), self.path.read_bytes())

    def drop_copies(self) -> None:
        for suffix in ("original", "tmp"):
            self._beside(suffix).unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout  # Slow to import, and the first page writes nothing.

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._beside("lock"), timeout=WAIT_SECONDS, poll_interval=0.01):
                yield
        except Timeout:
            raise LabError(_HELD) from None
        except OSError as error:
            raise LabError(
                f"The memory file could not be saved ({error.strerror}), and is unchanged."
            ) from None

    def _replace(self, target: Path, data: bytes) -> None:
        """Write beside the target, then rename. A rename either happens or does not."""
        draft = self._beside("tmp")
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: draft.replace(target))

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that another tab or a virus scanner is reading, and the reverse."""
    for _ in range(25):
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


class InStorage:
    def __init__(self, storage: Storage, key: str) -> None:
        self._storage, self._key, self.where = storage, key, storage.where
        self._lease: str | None = None

    def read(self, copy: str = "") -> bytes:
        return (self._storage.get(self._key, copy or "file") or "").encode()

    def write(self, data: bytes) -> None:
        self._put("file", data.decode())

    def keep_original(self) -> None:
        self._put("original", self._storage.get(self._key, "file"))

    def drop_copies(self) -> None:
        self._put("original", None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The lock is a lease that runs out, so a server that dies while holding it blocks nobody for long."""
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._take_lease():
            if time.monotonic() > deadline:
                raise LabError(_HELD)
            time.sleep(0.01)
        try:
            yield
        finally:
            with suppress(LabError):
                self._put("lease", None)

    def _take_lease(self) -> bool:
        held, ours = self._storage.get(self._key, "lease"), str(time.time() + WAIT_SECONDS / 2)
        if held not in (None, self._lease) and float(held or 0) > time.time():
            return False
        try:
            self._storage.write({self._key: {"lease": ours}}, expect=(self._key, "lease", held))
        except Conflict:
            return False
        self._lease = ours
        return True

    def _put(self, field: str, value: str | None) -> None:
        self._storage.write({self._key: {field: value}}, expect=(self._key, "lease", self._lease))
