"""A terminal chat that is kept as a session, by the same `Autosave` as the app's.

The terminal is the host's, so it can open any session by its id.
"""

from dataclasses import replace
from datetime import timedelta

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.runtime.autosave import Autosave
from memory.runtime.commands import Command
from memory.runtime.stores import facts_of
from memory.saving.copies import holding
from memory.saving.erasing import erase, erased
from memory.saving.journal import ChatState, ChatStates
from memory.saving.session_store import SessionStore, lifetime_of, read_info, sweep
from memory.saving.storage.choice import storage_for
from memory.settings import Settings

USER = "terminal"


class SavedChat:
    busy, erasures = False, 0

    def __init__(self, config: Config) -> None:
        if len(id := config.session_id) > 80 or not id.isprintable():
            raise LabError("A session id can have up to 80 printable characters.")
        storage, lifetime = storage_for(config), lifetime_of(config)
        if not id:  # It is only here to find or erase a phrase, so nothing may expire.
            lifetime = replace(lifetime, retention=timedelta(days=10**6))
        sweep(storage, lifetime)
        user = info.user if (info := read_info(storage, id)) else USER
        self._config, self._to_discard = config, False
        self._chats: ChatStates = {}  # The app's lanes too, if it began there.
        self._to_erase: list[str] = []
        never_idle = replace(lifetime, idle=timedelta.max)
        self._saving = Autosave(self, SessionStore(storage, user, never_idle), id)

    @property
    def id(self) -> str:
        return self._saving.session.info.id

    @property
    def saved(self) -> ChatState | None:
        return self._chats.get("chat")

    def catch_up(self, chat: Conversation) -> None:
        """The app may have carried this session on since our last line."""
        session = self._saving.session
        self._saving.catch_up()
        if self._saving.session is not session:
            chat.restore(self.saved.history if self.saved else History())

    def save(self, chat: Conversation, done: Command | None = None) -> None:
        """`done` is the command that has just been carried out, if any."""
        self._to_discard |= bool(done and done.name == "keep")
        if self._to_discard:  # If storage is down, this is tried again the next time.
            self._saving.discard_session()
            self._to_discard = False
            if not chat.history.transcript:
                return
        # --memory belongs to this run, so it does not switch the app's facts off.
        long_term = (self.saved.settings if self.saved else Settings()).long_term
        settings = replace(chat.settings, long_term=long_term)
        self._chats = {**self._chats, "chat": ChatState(chat.history, settings)}
        if done and done.name == "erase":
            self.erase(done.argument)
        self._save()

    def erase(self, phrase: str) -> None:
        """Erase a phrase from every session that this one's user has saved."""
        self._to_erase.append(phrase)
        with self._saving.erasing((phrase,)):
            self._chats = erased([phrase], self._chats)
        self._save()

    def _save(self) -> None:
        self._saving.save()
        if self._saving.problem:
            raise LabError(self._saving.problem)

    def others_holding(self, phrases: tuple[str, ...]) -> list[str]:
        store = self._saving.session_store
        return [info.id for info in holding(store, phrases, self.id)] if phrases else []

    # What `Autosave` asks of its owner.

    def chats(self) -> ChatStates:
        return self._chats

    def start_afresh(self) -> None:
        self._chats = {}

    def restore(self, chats: ChatStates) -> None:
        self._chats = chats

    def save_work(self) -> None:
        """A session that came from the app belongs to a user with a store of their own."""
        if self._to_erase and (user := self._saving.session_store.user) != USER:
            erase(self._to_erase, [], facts_of(self._config, user))
        self._to_erase = []

    def complain(self, problem: str) -> None:
        raise LabError(problem)
