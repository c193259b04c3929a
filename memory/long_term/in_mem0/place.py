"""Mem0 as the place of a memory file, so the editor, undo and the audit work on it.

Each fact is one memory. Its text is the sentence that a model would read, and its
metadata holds our whole record.
"""

import atexit
import json
import re
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from memory.config import Config
from memory.long_term.facts import Fact
from memory.long_term.file.reader import MAX_FACTS, read_facts
from memory.long_term.file.records import file_text, from_record, to_record
from memory.long_term.in_mem0.engine import Embedder, explained, open_mem0
from memory.long_term.wording import as_sentence

# Embedded Qdrant is not safe for threads, and the whole class shares it.
_lock = threading.RLock()
FRESH_SECONDS = 1  # How long a reading stands, where another server may write.


class InMem0:
    keeps_a_log = True

    def __init__(self, config: Config, user: str) -> None:
        self._config, self._user = config, user
        self._folder = config.home / "mem0"
        qdrant = "at QDRANT_URL" if config.qdrant_url else f"in {self._folder}"
        self.where = f"Mem0, on Qdrant {qdrant}"
        self._data, self._read_at = b"", -float("inf")
        self._is_erasing = False  # Then a write that follows leaves no history either.

    def read(self, copy: str = "") -> bytes:
        """Its one copy is what Mem0's own history still holds."""
        with _lock, explained():
            if copy:
                return self._history()
            age = time.monotonic() - self._read_at
            if age > FRESH_SECONDS:
                facts = tuple(fact for _, _, fact in self._memories())
                self._data = file_text(facts).encode() if facts else b""
                self._read_at = time.monotonic()
            return self._data

    def write(self, data: bytes) -> None:
        """Qdrant has no transactions. So what can fail is done first, and deletions
        come last.
        """
        facts = read_facts(data).facts
        with _lock, explained():
            self._read_at = -float("inf")
            mem0 = self._mem0
            stored = {fact.id: (id, at, fact) for id, at, fact in self._memories()}
            Embedder(None).embed("")
            last = -1
            for fact in facts:
                id, at, old = stored.pop(fact.id, ("", -1, None))
                last = max(at, last + 1)  # A number that keeps the order of the file.
                metadata = {"record": json.dumps(to_record(fact)), "at": last}
                if not id:
                    # The name goes into the history, which has no column for the user.
                    said = {
                        "role": "user",
                        "content": as_sentence(fact),
                        "name": self._user,
                    }
                    mem0.add(said, user_id=self._user, metadata=metadata, infer=False)
                elif (old, at) != (fact, last):
                    mem0.update(id, as_sentence(fact), metadata)
            for id, _, _ in stored.values():
                mem0.delete(id)
            if self._is_erasing:
                self.drop_copies()
            self._data, self._read_at = data, time.monotonic()

    def keep_original(self, data: bytes = b"") -> None:
        """Mem0's history does that."""

    def drop_copies(self) -> None:
        """Mem0's `delete` leaves the value in its history, and SQLite in free pages."""
        with _lock, explained():
            self._is_erasing = True
            database = self._mem0.db.connection
            with database:
                query = "DELETE FROM history WHERE actor_id = ?"
                database.execute(query, (self._user,))
            database.execute("VACUUM")
            for path in self._folder.rglob("storage.sqlite"):
                with closing(sqlite3.connect(path)) as points:
                    points.execute("VACUUM")

    @contextmanager
    def locked(self) -> Iterator[None]:
        with _lock:
            self._read_at, self._is_erasing = -float("inf"), False
            yield

    @property
    def _mem0(self) -> Any:
        return _shared(self._folder, self._config.qdrant_url, self._config.qdrant_key)

    def _memories(self) -> list[tuple[str, int, Fact]]:
        """Mem0's id, the place in the file and the fact. Unless told, it gives 20."""
        found = self._mem0.get_all(filters={"user_id": self._user}, top_k=MAX_FACTS)
        rows = [(each["id"], *_fact_of(each)) for each in found["results"]]
        return sorted(rows, key=lambda row: (row[1], row[0]))

    def _history(self) -> bytes:
        query = "SELECT DISTINCT old_memory FROM history WHERE actor_id = ?"
        rows = self._mem0.db.connection.execute(query, (self._user,))
        return json.dumps([_record_of(text) for (text,) in rows if text]).encode()


def wipe(config: Config) -> None:
    with _lock, explained():
        place = InMem0(config, "")
        place._mem0.reset()
        place.drop_copies()


def _record_of(sentence: str) -> dict[str, str]:
    """The history has only the sentence. See `Fact.sentence`."""
    if ours := re.fullmatch(r"The user's (.+?) (?:is|include) (.+)\.", sentence, re.S):
        return {"key": ours[1], "value": ours[2]}
    return {"key": "memory", "value": re.sub("^.*?[Tt]he user .*?: ", "", sentence)}


def _fact_of(memory: dict[str, Any]) -> tuple[int, Fact]:
    """A memory that another program added has no record of ours."""
    metadata = memory.get("metadata") or {}
    if "record" in metadata:
        return metadata["at"], from_record(json.loads(metadata["record"]))
    record = {"id": memory["id"], "key": "memory", "value": memory["memory"]}
    record |= {"timestamp": memory["created_at"], "source": "mem0"}
    return 0, from_record(record)


@cache
def _shared(folder: Path, url: str, key: str) -> Any:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)  # Mem0 and Qdrant make their files readable by every account.
    server = {"url": url, "api_key": key or None} if url else {}
    qdrant = {"path": str(folder / "qdrant"), "on_disk": True} | server
    mem0 = open_mem0(folder, qdrant, str(folder / "history.db"))
    atexit.register(mem0.vector_store.client.close)  # While Python is still whole.
    return mem0
