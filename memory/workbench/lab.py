"""Everything that one student has open: a chat, two sets of lanes, and the store that they all share."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Protocol
from weakref import WeakSet

from memory import commands
from memory.commands import Command
from memory.config import Config
from memory.conversation import Conversation
from memory.erasing import audit, audit_store, describe_erasure, erase
from memory.errors import LabError
from memory.history import History
from memory.lessons.script import load_script
from memory.long_term.fact_file import FactFile
from memory.long_term.forgetting import forget
from memory.long_term.learning import Edit, Learned
from memory.models.providers import responder_for
from memory.models.responder import Responder
from memory.relevance import minilm
from memory.sessions import closing, handoff
from memory.sessions.journal import Thread, Threads
from memory.settings import Settings
from memory.workbench.lanes import Lanes
from memory.worker import Job, Live, Worker


class Unsaved(Protocol):
    """A tab's work in progress. An erase takes the phrases out of it, and leaves the rest."""

    def erase(self, phrases: tuple[str, ...]) -> None: ...


class Lab:
    """By itself it saves only facts. `SavedLab` is the one that keeps its sessions too."""

    def __init__(
        self, config: Config, store: FactFile, responders: Callable[[Config], Responder] = responder_for
    ) -> None:
        self.config, self.store, self.responders = config, store, responders
        chat = Conversation(responders(config), store=store, find_embed=lambda: minilm(wait=False))
        self.chat = Worker(chat, self.save)
        self.overview = Lanes(self.chat, self._note, self._drop_held)
        self.compare = Lanes(self.chat, self._note, self._drop_held)
        self.erasures = 0  # Lets a page know that what it remembers may hold erased words.
        self.unsaved: WeakSet[Unsaved] = WeakSet()
        self._begin()

    def _begin(self) -> None:
        settings = Settings(max_turns=self.config.max_turns, refresh_every=self.config.refresh_every)
        pair, script = [settings, replace(settings, strategy="summarize")], load_script("secret_code")
        self.chat.conversation.settings = settings
        self.overview.become((History(), script.pin(each)) for each in pair)
        self.compare.become((History(), each) for each in pair)
        self.what_ifs: list[Worker] = []
        self.held: list[Edit] = []  # Facts that wait for approval.
        self.forgotten: tuple[str, ...] = ()  # Values that have left the store and may survive elsewhere.

    @property
    def workers(self) -> list[Worker]:
        return [self.chat, *self.overview.workers, *self.compare.workers, *self.what_ifs]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    def threads(self) -> Threads:
        """The session, as it is saved."""
        named = {"chat": self.chat}
        for page, lanes in (("overview", self.overview), ("compare", self.compare)):
            named |= {f"{page}.{i}": worker for i, worker in enumerate(lanes.workers)}
        return {name: Thread(w.conversation.history, w.conversation.settings) for name, w in named.items()}

    def restore(self, threads: Threads) -> None:
        if chat := threads.get("chat"):
            self.chat.conversation = replace(
                self.chat.conversation, history=chat.history, settings=chat.settings
            )
        for page, lanes in (("overview", self.overview), ("compare", self.compare)):
            saved = [(t.history, t.settings) for name, t in threads.items() if name.startswith(page)]
            if saved[1:]:
                lanes.become(saved)

    def save(self) -> None:
        """Called after each change."""

    def use_provider(self, provider: str, local_model: str = "") -> None:
        config = replace(self.config, provider=provider, local_model=local_model or self.config.local_model)
        responder, self.config = self.responders(config), config
        for worker in self.workers:
            worker.conversation.responder = responder

    def open_copy_of(self, chat: Conversation) -> None:
        """Carry on from somewhere else, such as a lesson. This replaces the lab's chat and its facts."""
        self.store.start_afresh(chat.store.load())
        self.chat.conversation = replace(self.chat.conversation, history=chat.history, settings=chat.settings)

    def open_lanes_of(self, chats: list[Conversation]) -> None:
        self.compare.become((chat.history, chat.settings) for chat in chats)

    def say(self, text: str, lanes: Lanes | None = None) -> None:
        """A message or a command, for the student's own chat or for a set of lanes."""
        if command := commands.parse(text):
            self._command(command, lanes)
        elif lanes:
            lanes.send(text)
        else:
            self.chat.dismiss()
            self.chat.send(text, on_turn=self._note)

    def review(self, edit: Edit, *, approve: bool) -> None:
        if approve:
            Learned(edits=(edit,)).commit(self.store, self.chat.conversation.clock())
        self.held = [other for other in self.held if other is not edit]

    def new_session(self) -> None:
        for worker in self.workers:
            worker.reset()
        self.erasures += 1
        self._begin()

    def close(self, chosen: Collection[int] | None = None) -> None:
        """Keep the chosen parts of the handoff, or else the ticked ones, and discard everything else."""
        if not (offered := self.chat.conversation.history.handoff):
            raise LabError("That offer no longer stands: the session was closed or carried on elsewhere.")
        ticked = [i for i, candidate in enumerate(offered) if candidate.ticked]
        kept = handoff.keep(self.chat.conversation, ticked if chosen is None else chosen)
        self.discard_session()
        self.chat.notice = closing.describe_kept(kept)

    def discard_session(self) -> None:
        self.new_session()

    def erase_store(self) -> None:
        for worker in self.workers:
            worker.interrupt()
        try:
            values = forget(self.store.load(), "everything")[1]
        except LabError:  # A broken file can be erased too.
            values = ()
        self.store.start_afresh((), erase=True)
        self.held = []
        self._note(Learned(erased=values))

    def survivors(self) -> list[str]:
        """The forget audit: where the forgotten values can still be found."""
        return self.holding(self.forgotten)

    def holding(self, phrases: tuple[str, ...]) -> list[str]:
        groups = {"Chat": [self.chat], "Overview": self.overview.workers}
        groups["Compare"] = [*self.compare.workers, *self.what_ifs]
        found = [
            f"{name}: {place}"
            for name, workers in groups.items()
            for worker in workers
            for place in audit(worker.conversation.history, phrases)
        ]
        return [*dict.fromkeys(found), *audit_store(self.store.load(), phrases)]

    def erase_everywhere(self, phrases: tuple[str, ...]) -> None:
        for worker in self.workers:
            worker.interrupt()
        erase(phrases, [worker.conversation for worker in self.workers], self.store)
        for lanes in (self.overview, self.compare):
            lanes.said = [turn.question for turn in lanes.workers[0].conversation.history.transcript]
        for work in list(self.unsaved):
            work.erase(phrases)
        self.what_ifs, self.held, self.forgotten = [], [], ()
        self.erasures += 1

    def _note(self, learned: Learned) -> None:
        fresh = [e for e in learned.held if all(e.proposal != other.proposal for other in self.held)]
        self.held = [edit for edit in (*self.held, *fresh) if str(edit.fact.value) not in learned.erased]
        self.forgotten = tuple(dict.fromkeys((*self.forgotten, *learned.erased)))

    def _drop_held(self, taken_back: Learned) -> None:
        self.held = [edit for edit in self.held if edit not in taken_back.held]

    def _command(self, command: Command, lanes: Lanes | None) -> None:
        """Most commands wait their turn. A reset or an erase does not: it discards what is in flight."""
        workers = lanes.workers if lanes else [self.chat]

        def forget_fact(chat: Conversation, live: Live) -> str:
            self._note(Learned(erased=commands.forget_now(self.chat.conversation, command.argument)))
            return f"Forgotten: {command.argument}."

        match command:
            case Command("reset") if lanes:
                lanes.restart()
            case Command("reset"):
                self.chat.reset()
            case Command("undo") if lanes:
                lanes.take_back()
            case Command("undo"):
                self.chat.take_back(self.store, self._drop_held)
            case Command("again"):
                for worker in workers:
                    worker.ask_again()
            case Command("erase", phrase) if phrase:
                workers[0].notice = self._erase(phrase)
            case Command("forget", key) if key:
                workers[0].submit(Job(forget_fact))
            case Command("exit"):
                workers[0].notice = "To leave, close this tab. To end the session, type /close."
            case Command("close" | "keep") if lanes:
                workers[0].notice = "A session is closed from its single chat, on the Sessions page."
            case Command("strategy") if lanes:
                workers[0].notice = "Each lane has a strategy of its own. /strategy is for the single chat."
            case Command("keep", which):
                self.close(closing.chosen_by(self.chat.conversation, which))
            case _:
                for worker in workers:
                    worker.submit(Job(lambda chat, live: commands.run(command, chat, live.set_status)))

    def _erase(self, phrase: str) -> str:
        places = ["whatever could be read"]
        with suppress(LabError):
            places = self.holding((phrase,))
        self.erase_everywhere((phrase,))
        return describe_erasure(phrase, places)
