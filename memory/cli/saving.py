"""A terminal chat that is kept as a session.

The terminal is the host's, so it can open any session by its id.
"""

from dataclasses import replace

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.runtime.commands import Command
from memory.runtime.stores import facts_of
from memory.saving.copies import erase_saved, holding
from memory.saving.erasing import erase, erased
from memory.saving.journal import ChatState, ChatStates
from memory.saving.session import Session
from memory.saving.session_store import SessionStore, lifetime_of, read_info, sweep
from memory.saving.storage.choice import storage_for
from memory.settings import Settings

USER = "terminal"


class SavedChat:
    def __init__(self, config: Config) -> None:
        if len(id := config.session_id) > 80 or not id.isprintable():
            raise LabError("A session id can have up to 80 printable characters.")
        storage, lifetime = storage_for(config), lifetime_of(config)
        sweep(storage, lifetime)
        info = read_info(storage, id)
        self._session_store = SessionStore(
            storage, info.user if info else USER, lifetime
        )
        self._chats: ChatStates = {}
        self._config = config
        self._to_erase: list[str] = []
        self._to_discard = False
        self._open(id)

    @property
    def id(self) -> str:
        return self._session.info.id

    @property
    def saved(self) -> ChatState | None:
        return self._chats.get("chat")

    def catch_up(self, chat: Conversation) -> None:
        """The app may have carried this session on since our last line."""
        info = self._session.info
        has_moved_on = info.revision and info != self._session_store.info(info.id)
        if has_moved_on and not self._session.has_new_turns(self._chats):
            self._open(info.id)
            chat.restore(self.saved.history if self.saved else History())

    def save(self, chat: Conversation, done: Command | None = None) -> None:
        """`done` is the command that has just been carried out, if any."""
        if done and done.name == "keep":
            self._to_discard = True
        if done and done.name == "erase":
            self._to_erase.append(done.argument)
            self._chats = erased([done.argument], self._chats)
        if self._to_discard:  # What storage was not there for is done the next time.
            self._session_store.discard(self.id)
            self._open(self.id)
            self._to_discard = False
            if not chat.history.transcript:
                return
        # --memory belongs to this run, so it does not switch long-term memory off for
        # the app.
        long_term = (self.saved.settings if self.saved else Settings()).long_term
        settings = replace(chat.settings, long_term=long_term)
        self._chats = {**self._chats, "chat": ChatState(chat.history, settings)}
        self._session.save(self._chats)
        if self._to_erase:
            erase_saved(self._session, self._chats, self._to_erase)
            user = self._session_store.user
            if user != USER:  # It came from the app, where they have their own store.
                erase(self._to_erase, [], facts_of(self._config, user))
            self._to_erase = []

    def others_holding(self, phrases: tuple[str, ...]) -> list[str]:
        found = holding(self._session_store, phrases, but=self.id) if phrases else []
        return [info.id for info in found]

    def _open(self, id: str) -> None:
        store = self._session_store
        if store.info(id):
            self._session, self._chats = Session.resume(store, id)
        else:
            self._session, self._chats = (
                Session(store, replace(store.new_info(), id=id)),
                {},
            )
