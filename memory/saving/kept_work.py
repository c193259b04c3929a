"""What a user has in hand beside their session: unsent messages, a case run, and so on.

work:USER    one field of JSON for each thing, and "used", the time of the last change
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memory.saving.erasing import erased
from memory.saving.session_store import SessionStore

PLAIN_TEXT = ("unsent", "code word")  # An erase edits these, and deletes the others.


@dataclass(frozen=True)
class KeptWork:
    session_store: SessionStore

    def get(self, name: str) -> Any:
        """None if there is nothing, or nothing that can be read."""
        try:
            return json.loads(self.session_store.storage.get(self._key, name) or "null")
        except ValueError:
            return None

    def put(self, name: str, value: Any) -> None:
        if not value and self.get(name) is None:
            return
        text, now = json.dumps(value) if value else None, self.session_store.now()
        self.session_store.storage.write({self._key: {name: text, "used": str(now)}})

    def erase(self, phrases: Sequence[str]) -> None:
        for name in self.session_store.storage.read(self._key).keys() - {"used"}:
            self.put(name, name in PLAIN_TEXT and erased(phrases, self.get(name)))

    @property
    def _key(self) -> str:
        return f"work:{self.session_store.user}"
