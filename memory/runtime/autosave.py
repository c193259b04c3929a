"""Saves each change to a student's open chats, and rebuilds them from storage."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Protocol

from memory.errors import LabError, Unavailable
from memory.saving import copies, files
from memory.saving.journal import ChatStates
from memory.saving.session import Session
from memory.saving.session_store import Damaged, SessionInfo, SessionStore
from memory.saving.storage.storage import Conflict


class Owner(Protocol):
    erasures: int

    @property
    def busy(self) -> bool: ...

    def chats(self) -> ChatStates: ...

    def start_afresh(self) -> None: ...

    def restore(self, chats: ChatStates) -> None: ...

    def save_work(self) -> None: ...

    def complain(self, problem: str) -> None: ...


class Autosave:
    def __init__(self, owner: Owner, session_store: SessionStore, id: str = "") -> None:
        """With an `id` it keeps to that session. Without, it follows the user's open one."""
        self._owner, self.session_store, self._id = owner, session_store, id
        self.problem = ""  # Why the last attempt to save or load failed.
        # The session that timed out, until the student has been told.
        self.ended: SessionInfo | None = None
        self._lock = threading.RLock()
        # Phrases that storage was not there to erase.
        self._unerased: tuple[str, ...] = ()
        self._audit: tuple[object, list[str]] = (None, [])
        self._announced = ""  # The id that storage has as this user's open session.
        self._start()
        self._follow()

    def save(self) -> None:
        with self._lock, self.reporting():
            self._save()

    def catch_up(self) -> None:
        """Save, then see what has happened elsewhere meanwhile."""
        with self._lock, self.reporting():
            self._save()
            if not self._owner.busy:
                self._follow()

    def new_session(self) -> None:
        with self._lock:
            self._leave()
            self._start_empty()

    def resume(self, id: str) -> None:
        with self._lock:
            self._save()
            session, chats = Session.resume(self.session_store, id)
            self._leave()
            session.save(chats, touch=True)
            self._announce(session.info.id)
            self._start(session, chats)

    def rename(self, name: str) -> None:
        with self._lock:
            self._save()
            self.session.rename(name, self._owner.chats())
            self._save()

    def checkpoint(self) -> SessionInfo:
        with self._lock:
            self._save(touch=True)
            info = self.session.info
            name = f"{info.name or 'Checkpoint'} at turn {info.turns}"
            return self.session_store.add(self._owner.chats(), name, info.id)

    def import_file(self, data: bytes) -> None:
        name, chats = files.read_export(data)
        self.resume(self.session_store.add(chats, name or "Imported").id)

    def export(self, id: str) -> bytes:
        """The open session comes from memory, so this works while storage is down."""
        if id == self.session.info.id:
            return files.export(self.session.info.name, self._owner.chats())
        info, chats, _ = self.session_store.load(id)
        return files.export(info.name, chats)

    def delete(self, id: str) -> None:
        with self._lock:
            self.session_store.delete(id)
            self.ended = None if self.ended and self.ended.id == id else self.ended
            if id == self.session.info.id:
                self._start()

    def discard_session(self) -> None:
        with self._lock:
            self.session_store.discard(self.session.info.id)
            self._start()

    def skip(self, time: timedelta) -> None:
        with self._lock:
            self._save()
            self.session_store.skip(time)
            self.catch_up()

    def holding(self, phrases: tuple[str, ...]) -> list[str]:
        saved, open_id = self.session_store, self.session.info.id
        asked = (phrases, [info for info in saved.infos() if info.id != open_id])
        # It reads every saved session, and the page asks on every click.
        if asked != self._audit[0]:
            infos = copies.holding(saved, phrases, but=open_id)
            places = [f"the saved session “{info.name or info.id}”" for info in infos]
            for id in copies.unreadable(saved):
                places.append(f"perhaps the damaged session {id}, which cannot be read")
            self._audit = (asked, places)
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
        session, chats = self.session, self._owner.chats()
        # A visitor who only looks leaves nothing.
        if session.info.revision or chats != self._blank or touch:
            try:
                session.save(chats, touch=touch)
            except Conflict:
                self._follow()
                return
        if session.info.revision and self._announced != session.info.id:
            self._announce(session.info.id)
        self._owner.save_work()
        if self._unerased:
            copies.erase_saved(session, chats, self._unerased)
            self._unerased = ()

    def _follow(self) -> None:
        """Take up the user's open session. Another device may have changed it."""
        try:
            info = self.session_store.info(
                self._id or self.session_store.recall("open")
            )
        except Damaged as error:
            self._start_empty()
            self._owner.complain(str(error))
            return
        if info and info.turns and self.session_store.has_ended(info):
            self._start_empty()
            self.ended = info
        elif info and info != self.session.info:
            self._take_up(info.id)
        elif info is None and self.session.info.revision:
            self._start()

    def _take_up(self, id: str) -> None:
        self._owner.erasures += 1  # The change elsewhere may have been an erase.
        try:
            self._start(*Session.resume(self.session_store, id))
        except Unavailable:
            raise
        except LabError as error:  # It stays in storage as it is.
            self._announce("")
            self._owner.complain(f"Your last session could not be resumed. {error}")

    def _start_empty(self) -> None:
        self._announce("")
        self._start()

    def _leave(self) -> None:
        self._save()
        info = self.session.info
        if info.revision and not (info.opening or info.name):
            self.session_store.delete(info.id)

    def _announce(self, id: str) -> None:
        """Note which session is open, so that the user's other devices follow."""
        if self._id:
            self._id = id or self._id
        else:
            self.session_store.remember("open", id)
        self._announced = id

    def _start(
        self, session: Session | None = None, chats: ChatStates | None = None
    ) -> None:
        if session is None:
            info = self.session_store.new_info()
            session = Session(self.session_store, replace(info, id=self._id or info.id))
        self._owner.start_afresh()
        self._blank = self._owner.chats()
        self._owner.restore(chats or {})
        self.session: Session = session
        self._announced = session.info.id if chats else ""
        self.ended = None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
            self.problem = ""
        except LabError as error:
            self.problem = str(error)
