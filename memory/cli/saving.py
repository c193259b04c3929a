"""A terminal chat that is kept as a session, by the same `Autosave` as the app's.

The terminal is the host's, so it can open any session by its id.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError, Unavailable
from memory.history import History
from memory.runtime.autosave import Autosave
from memory.runtime.commands import Command
from memory.runtime.stores import facts_of
from memory.saving import copies, session_store
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState, ChatStates
from memory.saving.session_store import TERMINAL, SessionStore, lifetime_of, read_info
from memory.saving.storage.choice import storage_for
from memory.settings import Settings


class SavedChat:
    busy = False

    def __init__(self, config: Config) -> None:
        if len(id := config.session_id) > 80 or not id.isprintable():
            raise LabError("A session id can have up to 80 printable characters.")
        storage, lifetime = storage_for(config), lifetime_of(config)
        session_store.sweep(storage, lifetime)
        user = info.user if (info := read_info(storage, id)) else TERMINAL
        self._config = config
        self._to_discard = False
        self._chats: ChatStates = {}  # The app's lanes too, if it began there.
        never_idle = replace(lifetime, idle=timedelta.max)
        store = SessionStore(storage, user, never_idle)
        self.gone = store.why_gone(id)
        if id and not info:
            store.check_room()
        self._saving = Autosave(self, store, id)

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
            chat.store.ledger.changes = self.saved.changes if self.saved else ()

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
        state = ChatState(chat.history, settings, chat.store.ledger.changes)
        if saved := self.saved:  # The app's record and its script go on with it.
            state = replace(state, actions=saved.actions, play=saved.play)
        self._chats = {**self._chats, "chat": state}
        self._saving.save()
        if self._saving.problem:
            raise LabError(self._saving.problem)

    def purge(self, chat: Conversation) -> None:
        """For when a fact has been forgotten. The next `save` reports any failure."""
        with suppress(LabError):
            self.save(chat)
        self._saving.purge()

    def copies(self, eraser: Eraser) -> list[Copy]:
        """Those of a phrase in all that this session's user has, but for its chat."""
        return [*self._in_open_things(eraser), *self._saving.copies(eraser)]

    def erase(self, eraser: Eraser) -> list[Copy]:
        """Returns what storage cannot reach. If it is down, `save` tries again."""
        self._chats = {name: eraser.clean(chat) for name, chat in self._chats.items()}
        copies.erase(self._in_open_things(eraser))
        return self._saving.erase(eraser)

    @property
    def problem(self) -> str:
        return self._saving.problem

    def _in_open_things(self, eraser: Eraser) -> Iterator[Copy]:
        """A session that came from the app has lanes, and its user has a store."""
        for name, lane in self._chats.items():
            if name != "chat":
                yield from copies.in_past(eraser, lane, lambda: None, "A lane")
        if (user := self._saving.session_store.user) != TERMINAL:
            with suppress(Unavailable):  # `copies` says so.
                yield from copies.in_store(eraser, facts_of(self._config, user))

    # What `Autosave` asks of its owner.

    def chats(self) -> ChatStates:
        return self._chats

    def settle(self) -> None:
        """The terminal has finished each line before it reads the next."""

    def start_afresh(self) -> None:
        self._chats = {}

    def restore(self, chats: ChatStates) -> None:
        self._chats = chats

    def save_work(self) -> None:
        """The terminal has no work in hand."""

    def complain(self, problem: str) -> None:
        raise LabError(problem)
