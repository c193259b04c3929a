"""Everything that a user has beside their sessions and facts, as JSON under a name.

work:USER      work in hand, such as unsent messages. It is deleted when a session would
               be, by "used", the time of the last change.
course:USER    their code, answers, results and demos. It stays.
progress:USER  the cells that they have finished, one field each.
"""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from memory.errors import LabError
from memory.saving.erasing import erased
from memory.saving.storage.storage import Storage

# An erase edits the first group. It cannot look inside the second, and deletes them.
_TEXT_IN_HAND = ("unsent", "code word", "replay questions", "own settings")
_PACKED_IN_HAND = ("held", "review", "replay", "replay choice")


@dataclass(frozen=True)
class Work:
    storage: Storage
    user: str
    now: Callable[[], float] = time.time

    def get(self, name: str) -> Any:
        """None if there is nothing, or nothing that can be read."""
        return _parsed(self.storage.get(self._key_of(name), name))

    def peek(self, name: str) -> Any:
        """As `get`, and None too while storage is down. The page's banner says why."""
        with suppress(LabError):
            return self.get(name)
        return None

    def under(self, prefix: str) -> dict[str, Any]:
        """Everything in the course whose name starts so, by the rest of its name."""
        fields = sorted(self.storage.read(f"course:{self.user}").items())
        return {
            name.removeprefix(prefix): _parsed(text)
            for name, text in fields
            if name.startswith(prefix) and name != "used"
        }

    def put(self, name: str, value: Any) -> None:
        if value or self.get(name) is not None:
            text = json.dumps(value) if value else None
            fields = {name: text, "used": str(self.now())}
            self.storage.write({self._key_of(name): fields})

    def erase(self, phrases: Sequence[str]) -> None:
        for name in (*_TEXT_IN_HAND, "lessons", *self.under("")):
            self.put(name, erased(phrases, self.get(name)))
        for name in _PACKED_IN_HAND:
            self.put(name, None)

    def done(self) -> set[tuple[str, str]]:
        """Pairs of a lesson's name and a cell's title."""
        with suppress(LabError):
            fields = self.storage.read(f"progress:{self.user}")
            return {(lesson, cell) for lesson, cell in map(json.loads, fields)}
        return set()

    def mark_done(self, lesson: str, cell: str) -> None:
        self.storage.write({f"progress:{self.user}": {json.dumps([lesson, cell]): ""}})

    def _key_of(self, name: str) -> str:
        if name == "lessons":  # What the case review has learned for its next run.
            return f"user:{self.user}"
        area = "work" if name in _TEXT_IN_HAND + _PACKED_IN_HAND else "course"
        return f"{area}:{self.user}"


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "null")
    except ValueError:
        return None
