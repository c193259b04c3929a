"""The session that is open: it writes down each change, and notices when another
process has written.
"""

from dataclasses import replace

from memory.saving.journal import ChatStates, Journal
from memory.saving.session_store import (
    SessionInfo,
    SessionStore,
    count_turns,
    tidy_name,
)
from memory.saving.storage.storage import Conflict


class Session:
    def __init__(
        self,
        session_store: SessionStore,
        info: SessionInfo | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.session_store = session_store
        self.info = info or session_store.new_info()
        self._journal = journal or Journal()

    @classmethod
    def resume(
        cls, session_store: SessionStore, id: str
    ) -> tuple["Session", ChatStates]:
        """Rebuild it from storage. No model is called."""
        info, chats, fields = session_store.load(id)
        if info.checkpoint_of:
            fresh = session_store.new_info(f"From {info.name}")
            return cls(session_store, fresh), chats
        return cls(session_store, info, Journal(chats, fields)), chats

    @property
    def unsaved(self) -> bool:
        return bool(self._journal.unsaved)

    def has_new_turns(self, chats: ChatStates) -> bool:
        return count_turns(chats) > self.info.turns

    def save(self, chats: ChatStates, *, touch: bool = False) -> None:
        """If this raises, nothing is lost: the changes go with the next ones."""
        self._journal.record(chats)
        if not (self.unsaved or touch):
            return
        changes, session_store = self._journal.unsaved, self.session_store
        try:
            new = replace(self.info.describing(chats), used=session_store.now())
            self.info = session_store.write(self.info, new, changes)
        except Conflict:
            # Ours is only out of date, and may hold what was erased.
            if not self.has_new_turns(chats):
                raise
            self._go_on_as_a_copy(chats)
            return
        self._journal.unsaved = {}
        if None in changes.values():
            session_store.storage.scrub()

    def rename(self, name: str, chats: ChatStates) -> None:
        self.save(chats)
        renamed = replace(self.info, name=tidy_name(name))
        self.info = self.session_store.write(self.info, renamed, {})

    def _go_on_as_a_copy(self, chats: ChatStates) -> None:
        """Another process wrote first, and neither may overwrite the other."""
        name = self.info.name
        if self.session_store.info(self.info.id):
            name = f"{name or 'Session'} (copy)"
        self.info, self._journal = self.session_store.new_info(name), Journal()
        self.save(chats)
