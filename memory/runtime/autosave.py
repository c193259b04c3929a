"""Saves each change to a student's open chats, and rebuilds them from storage."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Protocol

from memory.errors import LabError, Unavailable
from memory.news import News
from memory.saving import copies, files
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatStates
from memory.saving.session import Session
from memory.saving.session_store import Damaged, SessionInfo, SessionStore
from memory.saving.storage.storage import Conflict


class Owner(Protocol):
    @property
    def busy(self) -> bool: ...

    def chats(self) -> ChatStates: ...

    def settle(self) -> None:
        """Finish what must not be lost when the session is left."""

    def start_afresh(self) -> None: ...

    def restore(self, chats: ChatStates) -> None: ...

    def save_work(self) -> None: ...

    def complain(self, problem: str) -> None: ...


class Autosave:
    def __init__(
        self,
        owner: Owner,
        session_store: SessionStore,
        id: str = "",
        news: News | None = None,
    ) -> None:
        """With an `id` it keeps to that session. Without, it follows the user's open one."""
        self._owner, self.session_store, self._id = owner, session_store, id
        self._news = news or News()
        self.problem = ""  # Why the last attempt to save or load failed.
        # The session that timed out, until the student has been told.
        self.ended: SessionInfo | None = None
        self._lock = threading.RLock()
        self.gone = ""  # Why the open session is not there, until they have been told.
        self._unerased: list[Eraser] = []  # What storage was not there to erase.
        self._out_of_reach = ""
        self._must_purge = False
        self._audit: tuple[object, list[Copy]] = (None, [])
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

    def purge(self) -> None:
        """Save, and then clear the database's files of all that has been deleted.

        The order matters: the save may delete the last row that has a forgotten value.
        If it fails, the purge follows the next one.
        """
        with self._lock:
            self._must_purge = True
            self.save()

    def new_session(self, chats: ChatStates | None = None) -> None:
        """It starts from `chats`, or else with the usual settings."""
        self._owner.settle()
        with self._lock:
            play = chats["chat"].play if chats else None
            self._leave(
                is_coming_back=bool(play and play.back_to == self.session.info.id)
            )
            self.session_store.check_room()
            self._announce("")
            info = self.session_store.new_info(play.title if play else "")
            self._start(Session(self.session_store, info) if chats else None, chats)
            self.save()

    def resume(self, id: str) -> None:
        self._owner.settle()
        with self._lock:
            self._save()
            session, chats = Session.resume(self.session_store, id)
            self._leave()
            session.save(chats, touch=True)
            self.session_store.renew(session.info, *{id} - {session.info.id})
            self._announce(session.info.id)
            self._start(session, chats)

    def dismiss(self) -> None:
        """The user has been told why this is a new session."""
        if self.ended or self.gone:
            self.ended, self.gone = None, ""
            self._news.publish()

    def rename(self, name: str) -> None:
        with self._lock:
            self._save()
            self.session.rename(name, self._owner.chats())
            self._save()
            self._news.publish()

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
            if self.ended and self.ended.id == id:
                self.ended = None
            if id == self.session.info.id:
                self._start_empty()
            self.purge()

    def discard_session(self) -> None:
        with self._lock:
            self.session_store.discard(self.session.info.id)
            self._start_empty()
            self.purge()

    def skip(self, time: timedelta) -> None:
        with self._lock:
            self._save()
            self.session_store.skip(self.session.info.id, time)
            self.catch_up()

    def copies(self, eraser: Eraser) -> list[Copy]:
        """Those of a phrase in everything that is saved, but for the open chats."""
        saved, open_id = self.session_store, self.session.info.id
        try:
            others = [info for info in saved.infos() if info.id != open_id]
            about = (eraser.pattern, eraser.in_code, self.session.info.name)
            # It reads every saved session, and the page asks on every click.
            if (asked := (about, others, saved.work.revision)) != self._audit[0]:
                self._audit = (asked, list(self._copies(eraser)))
        except Unavailable:
            return [Copy("perhaps your saved sessions, which cannot be read just now")]
        return self._audit[1]

    @contextmanager
    def holding_still(self) -> Iterator[None]:
        """Nothing is saved or loaded inside this."""
        with self._lock:
            self.catch_up()
            yield

    def erase(self, eraser: Eraser) -> list[Copy]:
        """Call it once the open chats are erased. Returns what storage cannot reach."""
        with self._lock:
            self._unerased.append(eraser.afresh())
            self._audit = (None, [])
            self.ended = eraser.clean(self.ended)
            self.save()
            return [Copy(self._out_of_reach)] if self._out_of_reach else []

    def _copies(self, eraser: Eraser) -> Iterator[Copy]:
        if eraser.finds(name := self.session.info.name):
            name, chats = eraser.clean(name), self._owner.chats()
            yield Copy("this session's name", partial(self.session.rename, name, chats))
        yield from copies.in_sessions(eraser, self.session_store, self.session.info.id)
        yield from copies.in_work(eraser, self.session_store.work)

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
            for eraser in self._unerased:
                copies.erase(self._copies(eraser.afresh()))
            self._out_of_reach = self.session_store.storage.purge()
            self._unerased = []
        elif self._must_purge:
            with suppress(Unavailable):  # Each later write tries to empty the log.
                self.session_store.storage.purge()
        self._must_purge = False

    def _follow(self) -> None:
        """Take up the user's open session. Another device may have changed it."""
        store = self.session_store
        try:
            info = store.info(id := self._id or store.recall("open"))
        except Damaged as error:
            self._start_empty()
            self._owner.complain(str(error))
            return
        if info and info.turns and store.has_ended(info) and not store.is_full:
            self._start_empty()
            self.ended = info
            self._news.publish()
        elif info and info != self.session.info:
            self._take_up(info.id)
        elif info is None and id and not self._id and (why := store.why_gone(id)):
            self._start_empty()
            self.gone = why
            self._news.publish()
        elif info is None and self.session.info.revision:
            self._start()

    def _take_up(self, id: str) -> None:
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

    def _leave(self, *, is_coming_back: bool = False) -> None:
        """A session with nothing of the user's in it is not kept."""
        self._save()
        info, chats = self.session.info, self._owner.chats()
        is_empty = not (info.opening or info.name or is_coming_back)
        if info.revision and (is_empty or _is_only_a_script(chats, info.name)):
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
        self._announced = session.info.id if session.info.revision else ""
        self.ended, self.gone = None, ""
        self._news.publish()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        problem = ""
        try:
            yield
        except LabError as error:
            problem = str(error)
        if problem != self.problem:
            self.problem = problem
            self._news.publish()


def _is_only_a_script(chats: ChatStates, name: str) -> bool:
    """Whether playing it again would bring all of it back."""
    if not ((chat := chats.get("chat")) and chat.play and chat.play.title == name):
        return False
    return not (
        any(not exchange.script for exchange in chat.history.exchanges)
        or any(not change.cause for change in chat.changes)
        or any(x.is_edited for lane in chats.values() for x in lane.history.summaries)
        or any(lane.typed for lane in chats.values())
    )
