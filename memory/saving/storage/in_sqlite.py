"""Storage in one SQLite file. It survives a crash, with every write that returned."""

import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory.errors import Unavailable
from memory.saving.storage import neighbours, storage
from memory.saving.storage.announcing import KeyNews
from memory.saving.storage.storage import VERSION, Changes, Conflict, Expected

FILE_NAME, LISTENERS = "memory-lab.sqlite3", "listeners"
WAIT_SECONDS = 10
_SET_UP = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS fields (key TEXT, field TEXT, value TEXT NOT NULL, PRIMARY KEY (key, field));
PRAGMA user_version = {VERSION};
"""
_PUT = "INSERT OR REPLACE INTO fields VALUES (?, ?, ?)"


class SqliteStorage:
    where = "SQLite, on the computer that runs this app"

    def __init__(self, path: Path | None) -> None:
        """With no path, it lives in memory and is gone when this object is."""
        self.path, self.news = path, KeyNews()
        self._must_scrub = False
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def listen(self) -> None:
        if self.path:
            with suppress(OSError):  # Then it is found out at the user's next action.
                neighbours.listen(self.path.with_name(LISTENERS), self.news.heard)

    def get(self, key: str, field: str) -> str | None:
        query = "SELECT value FROM fields WHERE key = ? AND field = ?"
        with self._open() as db:
            row = db.execute(query, (key, field)).fetchone()
            return str(row[0]) if row else None

    def read(self, key: str) -> dict[str, str]:
        query = "SELECT field, value FROM fields WHERE key = ?"
        with self._open() as db:
            return dict(db.execute(query, (key,)))

    def write(
        self, changes: Changes, *, drop: Iterable[str] = (), expect: Expected = None
    ) -> None:
        rows = [(key, *change) for key in changes for change in changes[key].items()]
        dropped = list(drop)
        with self._transaction() as db:
            if expect and self.get(*expect[:2]) != expect[2]:
                raise Conflict
            db.executemany(
                "DELETE FROM fields WHERE key = ?", [(key,) for key in dropped]
            )
            deleted = [(key, field) for key, field, value in rows if value is None]
            db.executemany("DELETE FROM fields WHERE key = ? AND field = ?", deleted)
            db.executemany(_PUT, [row for row in rows if row[2] is not None])
        self._announce([*changes, *dropped])
        if self._must_scrub:
            self.scrub()

    def add(self, key: str, field: str, amount: int) -> int:
        with self._transaction() as db:
            total = int(self.get(key, field) or 0) + amount
            db.execute(_PUT, (key, field, str(total)))
        self._announce([key])
        return total

    def keys_like(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT key FROM fields WHERE key >= ? AND key < ?"
        with self._open() as db:
            rows = db.execute(query, (prefix, prefix + "\U0010ffff"))
            return [key for (key,) in rows]

    def scrub(self) -> None:
        """A reader elsewhere keeps the log from being emptied. Each write tries again."""
        with self._open() as db:
            db.execute("PRAGMA busy_timeout = 200")
            try:
                busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            finally:
                db.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
        self._must_scrub = bool(busy)

    def purge(self) -> str:
        with self._open() as db:
            # Even secure_delete misses a row's old place in a live page.
            db.execute("VACUUM")
        self.scrub()
        if self._must_scrub:
            cause = "Another program is reading the database"
            raise Unavailable(f"{cause}, so its log still has the erased words.")
        return ""

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    __del__ = close

    def _announce(self, keys: list[str]) -> None:
        message = self.news.written(keys)
        if self.path:
            neighbours.tell(self.path.with_name(LISTENERS), message)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._open() as db, db:  # The second one commits, or rolls back.
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                yield self._connection
            except (sqlite3.Error, OSError) as error:
                raise Unavailable(_explain(error)) from None

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                # Chats are nobody else's business.
                self.path.touch(0o600, exist_ok=False)
        db = sqlite3.connect(
            self.path or ":memory:",
            WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            storage.check_version(version)
            # Without secure_delete, erased words stay in the file's free pages.
            db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;")
            if not version:
                db.executescript(_SET_UP)
        except BaseException:
            db.close()
            raise
        return db


def _explain(error: sqlite3.Error | OSError) -> str:
    said = error.strerror if isinstance(error, OSError) else str(error)
    cause = said or "no reason given"
    if "full" in cause or "space" in cause:
        return "The disk is full. Free some space on the computer that runs this app."
    file = f"{FILE_NAME} in MEMORY_HOME"
    if "malformed" in cause or "not a database" in cause:
        way_out = "Move it away to start afresh."
        return f"{file} is damaged, and has been left as it is. {way_out}"
    cause = re.split("['\"]", cause)[0].strip()  # SQLite may go on to quote a chat.
    return f"{file} cannot be used ({cause}). Check the folder and the free space."
