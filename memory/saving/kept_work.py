"""What a user has beside their session, as one field of JSON for each thing.

work:USER      in hand, such as unsent messages. It is deleted when a session would be,
               by "used", the time of the last change.
course:USER    their code, answers, results and demos. It stays.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from memory.saving.erasing import erased
from memory.saving.session_store import SessionStore
from memory.saving.storage.storage import Storage

# Of the work in hand, an erase edits these and deletes the others.
PLAIN_TEXT = ("unsent", "code word")


@dataclass(frozen=True)
class KeptWork:
    session_store: SessionStore
    area: Literal["work", "course"] = "work"

    def get(self, name: str) -> Any:
        """None if there is nothing, or nothing that can be read."""
        return _parsed(self.session_store.storage.get(self._key, name))

    def under(self, prefix: str) -> dict[str, Any]:
        """Everything whose name starts so, by the rest of its name."""
        fields = sorted(self.session_store.storage.read(self._key).items())
        return {
            name.removeprefix(prefix): _parsed(text)
            for name, text in fields
            if name.startswith(prefix) and name != "used"
        }

    def put(self, name: str, value: Any) -> None:
        if not value and self.get(name) is None:
            return
        text, now = json.dumps(value) if value else None, self.session_store.now()
        self.session_store.storage.write({self._key: {name: text, "used": str(now)}})

    def erase(self, phrases: Sequence[str]) -> None:
        for name, value in self.under("").items():
            is_text = self.area == "course" or name in PLAIN_TEXT
            self.put(name, is_text and erased(phrases, value))

    @property
    def _key(self) -> str:
        return f"{self.area}:{self.session_store.user}"


def from_course(storage: Storage, user: str, name: str) -> Any:
    return _parsed(storage.get(f"course:{user}", name))


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "null")
    except ValueError:
        return None
