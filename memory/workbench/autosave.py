"""Saves each change to a student's open chats, and rebuilds them from storage."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol

from memory.errors import LabError
from memory.sessions import copies, files
from memory.sessions.journal import Threads
from memory.sessions.session import Session
from memory.sessions.shelf import Head, Shelf
from memory.settings import LearnWhen
from memory.storage.storage import Conflict, Unavailable
from memory.worker import Worker


class Chats(Protocol):
    chat: Worker

    @property
    def busy(self) -> bool: ...

    def threads(self) -> Threads: ...

    def start_afresh(self, learn_when: LearnWhen) -> None: ...

    def restore(self, threads: Threads) -> None: ...


class Autosave:
    def __init__(self, chats: Chats, shelf: Shelf) -> None:
        self._chats, self.shelf = chats, shelf
        self.problem = ""  # Why the last attempt to save or load failed.
        self.ended: Head | None = None  # The session that timed out, until the student has heard of it.
        self._lock = threading.RLock()
        self._unerased: tuple[str, ...] = ()  # Phrases that storage was not there to erase.
        self._audit: tuple[object, list[str]] = (None, [])
        self._announced = ""  # The id that storage has as this user's open session.
        self._learn_when: LearnWhen = "close" if shelf.recall("learn when") == "close" else "message"
        self._start(Session(shelf))
        self._follow()

    def save(self) -> None:
        with self._lock, self.reporting():
            self._save()

    def catch_up(self) -> None:
        """Before a page is drawn or a message is taken: save, then see what happened elsewhere meanwhile."""
        with self._lock, self.reporting():
            self._save()
            if not self._chats.busy:
                self._follow()

    def new_session(self) -> None:
        with self._lock:
            self._leave()
            self.shelf.remember("open", "")
            self._start(Session(self.shelf))

    def resume(self, id: str) -> None:
        with self._lock:
            self._save()
            session, threads = Session.resume(self.shelf, id)
            self._leave()
            session.save(threads, touch=True)
            self.shelf.remember("open", session.head.id)
            self._start(session, threads)

    def rename(self, name: str) -> None:
        with self._lock:
            self._save()
            self.session.rename(name, self._chats.threads())
            self._save()

    def checkpoint(self) -> Head:
        with self._lock:
            self._save(touch=True)
            head = self.session.head
            return self.shelf.add(
                self._chats.threads(), f"{head.name or 'Checkpoint'} at turn {head.turns}", head.id
            )

    def import_file(self, data: bytes) -> None:
        name, threads = files.read_export(data)
        self.resume(self.shelf.add(threads, name or "Imported").id)

    def export(self, id: str) -> bytes:
        """The open session is taken from memory, so it can be exported while storage is down."""
        if id == self.session.head.id:
            return files.export(self.session.head.name, self._chats.threads())
        head, threads, _ = self.shelf.load(id)
        return files.export(head.name, threads)

    def delete(self, id: str) -> None:
        with self._lock:
            self.shelf.delete(id)
            self.ended = None if self.ended and self.ended.id == id else self.ended
            if id == self.session.head.id:
                self._start(Session(self.shelf))

    def discard_session(self) -> None:
        with self._lock:
            self.shelf.discard(self.session.head.id)
            self._start(Session(self.shelf))

    def skip(self, time: timedelta) -> None:
        with self._lock:
            self._save()
            self.shelf.skip(time)
            self.catch_up()

    def holding(self, phrases: tuple[str, ...]) -> list[str]:
        asked = (phrases, [head for head in self.shelf.heads() if head.id != self.session.head.id])
        if asked != self._audit[0]:  # It reads every saved session, and the page asks on every click.
            heads = copies.holding(self.shelf, phrases, but=self.session.head.id)
            self._audit = asked, [f"the saved session “{head.name or head.id}”" for head in heads]
        return self._audit[1]

    @contextmanager
    def erasing(self, phrases: tuple[str, ...]) -> Iterator[None]:
        """Erase the open chats inside this. The saved copies follow."""
        with self._lock:
            self.catch_up()
            yield
            self._unerased += phrases
            self._audit, self.ended = (None, []), None
            self.save()

    def _save(self, *, touch: bool = False) -> None:
        session, threads = self.session, self._chats.threads()
        # A visitor who only looks leaves nothing.
        if session.head.revision or threads != self._blank or touch:
            try:
                session.save(threads, touch=touch)
            except Conflict:
                self._follow()
                return
        if session.head.revision and self._announced != session.head.id:
            self.shelf.remember("open", session.head.id)
            self._announced = session.head.id
        if (learn_when := threads["chat"].settings.learn_when) != self._learn_when:
            self.shelf.remember("learn when", learn_when)
            self._learn_when = learn_when
        if self._unerased:
            copies.erase_saved(session, threads, self._unerased)
            self._unerased = ()

    def _follow(self) -> None:
        """Take up whichever session is open for this user, which another device or server may have changed."""
        head = self.shelf.head(self.shelf.recall("open"))
        if head and head.turns and self.shelf.has_ended(head):
            self.shelf.remember("open", "")
            self._start(Session(self.shelf))
            self.ended = head
        elif head and head != self.session.head:
            try:
                self._start(*Session.resume(self.shelf, head.id))
            except Unavailable:
                raise
            except LabError as error:  # It stays on the shelf as it is.
                self.shelf.remember("open", "")
                self._chats.chat.error = f"Your last session could not be resumed. {error}"
        elif head is None and self.session.head.revision:
            self._start(Session(self.shelf))

    def _leave(self) -> None:
        self._save()
        head = self.session.head
        if head.revision and not (head.opening or head.name):
            self.shelf.delete(head.id)

    def _start(self, session: Session, threads: Threads | None = None) -> None:
        # Someone who put off learning would not expect a timeout to undo that.
        self._chats.start_afresh(self._learn_when)
        self._blank = self._chats.threads()
        self._chats.restore(threads or {})
        self.session, self._announced, self.ended = session, session.head.id if threads else "", None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
            self.problem = ""
        except LabError as error:
            self.problem = str(error)
