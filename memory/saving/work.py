"""Everything that a user has beside their sessions and facts, as JSON under a name.

`kinds.py` says which of these keys each name is under.

work:USER      work in hand, such as unsent messages. It is deleted at "until".
course:USER    their code, answers, results and demos. It stays.
progress:USER  the cells that they have finished, one field each, with the time.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from memory.errors import LabError
from memory.saving.kinds import KINDS, kind_of
from memory.saving.storage.storage import Storage


@dataclass(frozen=True)
class Work:
    storage: Storage
    user: str
    now: Callable[[], float] = time.time
    kept_seconds: float = 0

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

    def names(self) -> list[str]:
        elsewhere = (name for name in KINDS if KINDS[name].area != "course")
        possible = (*elsewhere, *self.under(""))
        return [name for name in possible if self.get(name)]

    def put(self, name: str, value: Any) -> None:
        if value or self.get(name) is not None:
            text = json.dumps(value) if value else None
            key, fields = self._key_of(name), {name: text, "used": str(self.now())}
            if kind_of(name).area == "work":
                self.storage.write({key: fields | {"until": self._renewed()}})
            else:
                self.storage.write({key: fields})
                self.renew()

    def renew(self) -> None:
        """Keep the work in hand for the whole retention, from now. It never shortens."""
        if self.storage.get(key := f"work:{self.user}", "used"):
            self.storage.write({key: {"until": self._renewed()}})

    def _renewed(self) -> str:
        until = float(self.storage.get(f"work:{self.user}", "until") or 0)
        return str(max(until, self.now() + self.kept_seconds))

    @property
    def revision(self) -> list[str | None]:
        """It differs after any change."""
        keys = (f"{area}:{self.user}" for area in ("work", "course", "user"))
        return [self.storage.get(key, "used") for key in keys]

    def erasures(self, name: str) -> str | None:
        """By this, a page knows that what it built from saved work is out of date."""
        with suppress(LabError):
            return self.storage.get(f"erasures:{self.user}", name.split()[0])
        return None

    def note_erasure(self, name: str) -> None:
        self.storage.add(f"erasures:{self.user}", name.split()[0], 1)

    def done(self, since: float = 0) -> set[tuple[str, str]]:
        """Pairs of a lesson's name and a cell's title, for those last done `since`."""
        with suppress(LabError):
            fields = self.storage.read(f"progress:{self.user}")
            recent = (name for name, at in fields.items() if float(at or 0) >= since)
            return {(lesson, cell) for lesson, cell in map(json.loads, recent)}
        return set()

    def mark_done(self, lesson: str, cell: str) -> None:
        field = {json.dumps([lesson, cell]): str(self.now())}
        self.storage.write({f"progress:{self.user}": field})

    def _key_of(self, name: str) -> str:
        return f"{kind_of(name).area}:{self.user}"


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "null")
    except ValueError:
        return None
