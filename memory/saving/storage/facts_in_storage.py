"""A memory file's bytes in a database that several servers share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memory.errors import LabError
from memory.long_term.file.places import HELD, WAIT_SECONDS
from memory.saving.storage.storage import Conflict, Storage


class InStorage:
    keeps_a_log = False

    def __init__(self, storage: Storage, key: str) -> None:
        self._storage, self._key, self.where = storage, key, storage.where
        self._lease: str | None = None

    def read(self, copy: str = "") -> bytes:
        return (self._storage.get(self._key, copy or "file") or "").encode()

    def write(self, data: bytes) -> None:
        self._put("file", data.decode())

    def keep_original(self, data: bytes = b"") -> None:
        self._put("original", (data or self.read()).decode() or None)

    def drop_copies(self) -> None:
        self._put("original", None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """It is a lease that runs out, so a dead server blocks nobody for long."""
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._take_lease():
            if time.monotonic() > deadline:
                raise LabError(HELD)
            time.sleep(0.01)
        try:
            yield
        finally:
            with suppress(LabError):
                self._put("lease", None)

    def _take_lease(self) -> bool:
        held = self._storage.get(self._key, "lease")
        ours = str(time.time() + WAIT_SECONDS / 2)
        if held not in (None, self._lease) and float(held or 0) > time.time():
            return False
        try:
            as_read = (self._key, "lease", held)
            self._storage.write({self._key: {"lease": ours}}, expect=as_read)
        except Conflict:
            return False
        self._lease = ours
        return True

    def _put(self, field: str, value: str | None) -> None:
        still_ours = (self._key, "lease", self._lease)
        self._storage.write({self._key: {field: value}}, expect=still_ours)
