"""A terminal chat that is kept as a session.

The terminal is the host's, so it can open any session by its id.
"""

from dataclasses import replace

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.runtime.commands import Command
from memory.runtime.workspaces import facts_of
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
        if (
            info.revision
            and info != self._session_store.info(info.id)
            and not self._session.has_new_turns(self._chats)
        ):
            self._open(info.id)
            chat.restore(self.saved.history if self.saved else History())

    def save(self, chat: Conversation, done: Command | None = None) -> None:
        """`done` is the command that has just been carried out, if any."""
        if done and done.name == "keep":
            self._session_store.discard(self.id)
            self._open(self.id)
            return
        # --memory belongs to this run, so it does not switch long-term memory off for
        # the app.
        long_term = (self.saved.settings if self.saved else Settings()).long_term
        self._chats = {
            **self._chats,
            "chat": ChatState(
                chat.history, replace(chat.settings, long_term=long_term)
            ),
        }
        if erasing := done and done.name == "erase" and [done.argument]:
            self._chats = erased(erasing, self._chats)
            chat.restore(self._chats["chat"].history)
        self._session.save(self._chats)
        if erasing:
            erase_saved(self._session, self._chats, erasing)
            if (
                self._session_store.user != USER
            ):  # It came from the app, where its user has a store of their own.
                erase(erasing, [], facts_of(self._config, self._session_store.user))

    def others_holding(self, phrases: tuple[str, ...]) -> list[str]:
        return (
            [info.id for info in holding(self._session_store, phrases, but=self.id)]
            if phrases
            else []
        )

    def _open(self, id: str) -> None:
        if self._session_store.info(id):
            self._session, self._chats = Session.resume(self._session_store, id)
        else:
            self._session, self._chats = (
                Session(
                    self._session_store, replace(self._session_store.new_info(), id=id)
                ),
                {},
            )
