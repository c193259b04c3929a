"""The open session. It saves each change, and notices another process's writes."""

import secrets
import zlib
from collections.abc import Mapping
from dataclasses import replace

from memory.saving.journal import ChatStates, Journal, to_fields
from memory.saving.session_store import SessionInfo, SessionStore, tidy_name
from memory.saving.several_chats import separated
from memory.saving.storage.storage import Conflict

MOVED = "This session had other chats. They are now on the Sessions page:"


class Session:
    def __init__(
        self,
        session_store: SessionStore,
        info: SessionInfo | None = None,
        chats: ChatStates | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> None:
        """Give it what was loaded, if anything, so that it is not written again."""
        self.session_store = session_store
        self.info = info or session_store.new_info()
        self._journal, self._saved_texts = Journal(chats, fields), _texts(chats or {})
        self._writer = secrets.token_hex(4)  # Each of our revisions starts with this.

    @classmethod
    def resume(
        cls, session_store: SessionStore, id: str
    ) -> tuple["Session", ChatStates]:
        """Rebuild it from storage. No model is called."""
        info, saved, fields = session_store.load(id)
        chats = _with_one_chat(session_store, info, saved)
        if info.checkpoint_of:
            session_store.check_room()
            fresh = session_store.new_info(f"From {info.name}")
            return cls(session_store, fresh), chats
        return cls(session_store, info, saved, fields), chats

    def save(self, chats: ChatStates, *, touch: bool = False) -> None:
        """If this raises, nothing is lost: the changes go with the next ones."""
        self._journal.record(chats)
        if not ((changes := self._journal.unsaved) or touch):
            return
        new = self.info.describing(chats)
        try:
            self._write(self.session_store.used_now(new), changes)
        except Conflict:
            is_new = new.turns > self.info.turns
            # With nothing new, ours is only out of date, and may hold what was erased.
            if not (is_new or _texts(chats) - self._saved_texts):
                raise
            self._go_on_as_a_copy(chats)
            return
        self._journal.unsaved, self._saved_texts = {}, _texts(chats)
        if None in changes.values():
            self.session_store.storage.scrub()

    def rename(self, name: str, chats: ChatStates) -> None:
        self.save(chats)
        self._write(replace(self.info, name=tidy_name(name)), {})

    def _write(self, new: SessionInfo, changes: Mapping[str, str | None]) -> None:
        store, writer = self.session_store, self._writer
        try:
            self.info = store.write(self.info, new, changes, writer=writer)
        except Conflict:
            # A write that we gave up waiting for can still have gone through.
            stored = store.info(self.info.id)
            if not (stored and stored.revision.startswith(writer)):
                raise
            self.info = store.write(stored, new, changes, writer=writer)

    def _go_on_as_a_copy(self, chats: ChatStates) -> None:
        """Another process wrote first, and neither may overwrite the other."""
        name = self.info.name
        if self.session_store.info(self.info.id):
            name = f"{name or 'Session'} (copy)"
        self.info, self._journal = self.session_store.new_info(name), Journal()
        self.save(chats)


def _with_one_chat(
    store: SessionStore, info: SessionInfo, saved: ChatStates
) -> ChatStates:
    """Any other chat that it has becomes a session of its own, and only once."""
    chats, others = separated(saved)
    for page, other in others.items():
        name = f"{info.name} ({page})" if info.name else page
        id = f"{info.id}{zlib.crc32(page.encode()):x}"
        if not store.info(id):
            new = replace(store.new_info(name), id=id)
            store.write(new, new.describing(other), to_fields(other))
    if not others:
        return chats
    notice = f"{MOVED} {'; '.join(others)}."
    return {**chats, "chat": replace(chats["chat"], notice=notice)}


def _texts(chats: ChatStates) -> set[str]:
    return {text for chat in chats.values() for text in chat.typed}
