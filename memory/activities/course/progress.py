"""Which cells a student has finished."""

import json
from contextlib import suppress

from memory.errors import LabError
from memory.saving.storage.storage import Storage


class Progress:
    """A lost tick is no reason to stop a lesson, so neither method raises."""

    def __init__(self, storage: Storage, user: str) -> None:
        self._storage, self._key = storage, f"progress:{user}"

    def done(self) -> set[tuple[str, str]]:
        """Pairs of a lesson's name and a cell's title."""
        try:
            return {
                (lesson, cell)
                for lesson, cell in map(json.loads, self._storage.read(self._key))
            }
        except LabError:
            return set()

    def mark(self, lesson: str, cell: str) -> None:
        with suppress(LabError):
            self._storage.write({self._key: {json.dumps([lesson, cell]): ""}})
