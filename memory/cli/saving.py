"""A terminal chat that is kept as a session. The terminal is the host's, so it can open any session by its id."""

from dataclasses import replace

from memory.commands import Command
from memory.config import Config
from memory.conversation import Conversation
from memory.erasing import erase, erased
from memory.errors import LabError
from memory.history import History
from memory.sessions.copies import erase_saved, holding
from memory.sessions.journal import Thread, Threads
from memory.sessions.session import Session
from memory.sessions.shelf import Shelf, lifetime_of, read_head, sweep
from memory.settings import Settings
from memory.storage.choice import storage_for
from memory.workbench.campus import facts_of

USER = "terminal"


class SavedChat:
    def __init__(self, config: Config) -> None:
        if len(id := config.session_id) > 80 or not id.isprintable():
            raise LabError("A session id can have up to 80 printable characters.")
        storage, lifetime = storage_for(config), lifetime_of(config)
        sweep(storage, lifetime)
        head = read_head(storage, id)
        self._shelf = Shelf(storage, head.user if head else USER, lifetime)
        self._threads: Threads = {}
        self._config = config
        self._open(id)

    @property
    def id(self) -> str:
        return self._session.head.id

    @property
    def saved(self) -> Thread | None:
        return self._threads.get("chat")

    def catch_up(self, chat: Conversation) -> None:
        """The app may have carried this session on since our last line."""
        head = self._session.head
        if (
            head.revision
            and head != self._shelf.head(head.id)
            and not self._session.has_new_turns(self._threads)
        ):
            self._open(head.id)
            chat.restore(self.saved.history if self.saved else History())

    def save(self, chat: Conversation, done: Command | None = None) -> None:
        """`done` is the command that has just been carried out, if any."""
        if done and done.name == "keep":
            self._shelf.discard(self.id)
            self._open(self.id)
            return
        # --memory belongs to this run, so it does not switch long-term memory off for the app.
        long_term = (self.saved.settings if self.saved else Settings()).long_term
        self._threads = {
            **self._threads,
            "chat": Thread(chat.history, replace(chat.settings, long_term=long_term)),
        }
        if erasing := done and done.name == "erase" and [done.argument]:
            self._threads = erased(erasing, self._threads)
            chat.restore(self._threads["chat"].history)
        self._session.save(self._threads)
        if erasing:
            erase_saved(self._session, self._threads, erasing)
            if self._shelf.user != USER:  # It came from the app, where its user has a store of their own.
                erase(erasing, [], facts_of(self._config, self._shelf.user))

    def others_holding(self, phrases: tuple[str, ...]) -> list[str]:
        return [head.id for head in holding(self._shelf, phrases, but=self.id)] if phrases else []

    def _open(self, id: str) -> None:
        if self._shelf.head(id):
            self._session, self._threads = Session.resume(self._shelf, id)
        else:
            self._session, self._threads = Session(self._shelf, replace(self._shelf.new_head(), id=id)), {}
