"""Everything that one student has open: a chat, two sets of lanes, and the store that
they all share. A lane is a copy of a chat, shown beside another.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol
from weakref import WeakSet

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.extraction.judge import warm_up
from memory.long_term.file.fact_file import FactFile
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Edit, Learned
from memory.models.providers import responder_for
from memory.models.relevance import minilm
from memory.models.responder import OnText, Responder
from memory.runtime import commands, own_code
from memory.runtime.app_commands import InChat, InLanes, Reach
from memory.runtime.autosave import Autosave
from memory.runtime.drafts import Drafts
from memory.runtime.lanes import Lanes
from memory.runtime.loose_ends import LooseEnds
from memory.runtime.model_choice import last_choice, remember_choice
from memory.runtime.script import load_script
from memory.runtime.worker import Worker
from memory.saving import closing, handoff
from memory.saving.erasing import audit, audit_store, describe_erasure, erase, erased
from memory.saving.journal import ChatState, ChatStates
from memory.saving.kept_work import KeptWork
from memory.saving.session_store import SessionStore, scratch_sessions
from memory.settings import LearnWhen, Settings


class Unsaved(Protocol):
    """A tab's work in progress.

    An erase takes the phrases out of it, and leaves the rest.
    """

    def erase(self, phrases: tuple[str, ...]) -> None: ...


class Workspace:
    def __init__(
        self,
        config: Config,
        store: FactFile,
        responders: Callable[[Config], Responder] = responder_for,
        session_store: SessionStore | None = None,
    ) -> None:
        """With no `session_store`, its sessions last only as long as it does."""
        session_store = session_store or scratch_sessions()
        self.store, self.responders = store, responders
        self._usual, self.config = config, last_choice(session_store, config)
        try:
            responder = responders(self.config)
        except LabError:  # Its key or its file has gone.
            responder, self.config = responders(config), config
        warm_up(responder)
        find_embed = partial(minilm, wait=False)
        conversation = Conversation(responder, store=store, find_embed=find_embed)
        self.chat = Worker(conversation, on_change=lambda: self.saving.save())
        self.kept = KeptWork(session_store)
        self.course = KeptWork(session_store, "course")
        ends = self.loose_ends = LooseEnds(store, self.kept)
        self.overview, self.compare = (
            Lanes(self.chat, ends.note, ends.drop_held, partial(ends.set_aside, box))
            for box in ("overview", "compare")
        )
        self.drafts: dict[str, Drafts] = {}  # By tab.
        # Lets a page know that what it remembers may hold erased words.
        self.erasures = 0
        self.unsaved: WeakSet[Unsaved] = WeakSet()
        self.saving: Autosave = Autosave(self, session_store)

    def say(
        self, text: str, lanes: Lanes | None = None, *, scripted: bool = False
    ) -> None:
        """A message or a command, for the student's own chat or for a set of lanes.

        A script's line stores no fact.
        """
        self.saving.ended = None
        self.saving.catch_up()
        if command := commands.parse(text):
            ends = self.loose_ends
            reach = Reach(self._erase, self.close, ends.note, ends.drop_held)
            target = InLanes(lanes, reach) if lanes else InChat(self.chat, reach)
            if notice := commands.dispatch(command, target):
                target.workers[0].notice = notice
        elif lanes:
            self.loose_ends.unsent[self.box_of(lanes)] += lanes.drop_failed()
            lanes.send(text, scripted=scripted)
        else:  # An ordinary message.
            self.loose_ends.unsent["chat"] += [job.text for job in self.chat.unsent]
            self.chat.dismiss()
            learn = _learn_nothing if scripted else None
            self.chat.send(text, learn, self.loose_ends.note)

    def box_of(self, lanes: Lanes | None) -> str:
        if lanes is None:
            return "chat"
        return "overview" if lanes is self.overview else "compare"

    def save_loose_ends(self) -> None:
        self.loose_ends.save(self._pending())

    def start_afresh(self, learn_when: LearnWhen) -> None:
        for worker in self.workers:
            worker.finish_learning()
        self._set_aside()
        for worker in self.workers:
            worker.reset()
        trim = Settings(
            max_turns=self.config.max_turns,
            refresh_every=self.config.refresh_every,
            code=own_code.latest(self.course),
        )
        pair = [trim, replace(trim, strategy="summarize")]
        script = load_script("secret_code")
        self.chat.conversation.switch(replace(trim, learn_when=learn_when))
        self.overview.become((History(), script.pin(each)) for each in pair)
        self.compare.become((History(), each) for each in pair)
        self.overview.before, self.compare.before = [], []
        self.loose_ends.close_audit()
        self.erasures += 1

    @property
    def responder(self) -> Responder:
        return self.chat.conversation.responder

    @property
    def workers(self) -> list[Worker]:
        lanes = (*self.overview.workers, *self.compare.workers)
        return [self.chat, *lanes, *self.compare.what_ifs]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    def chats(self) -> ChatStates:
        """The session, as it is saved."""
        chats = {
            name: ChatState(w.history, w.settings) for name, w in self._named().items()
        }
        for page, lanes in (("overview", self.overview), ("compare", self.compare)):
            for i, lane in enumerate(lanes.before):
                chats[f"{page}.earlier.{i}"] = ChatState(*lane)
        return chats

    def restore(self, chats: ChatStates) -> None:
        if chat := chats.get("chat"):
            self.chat.conversation.restore(chat.history, chat.settings)
        for page, lanes in (("overview", self.overview), ("compare", self.compare)):
            if len(saved := _lanes_in(chats, page)) > 1:
                lanes.become(saved)
            lanes.before = _lanes_in(chats, f"{page}.earlier")
        for name, worker in self._named().items():
            worker.notice = chats[name].notice if name in chats else ""
        if not self.code:  # The session is from before any was written.
            self._share_code(own_code.latest(self.course))

    @property
    def code(self) -> str:
        """The source of the strategy "mine", or "" if none has been written."""
        return self.chat.settings.code

    def use_code(self, code: str) -> None:
        own_code.check(code)
        self._share_code(code)
        own_code.keep(self.course, code)

    def _share_code(self, code: str) -> None:
        for worker in self._named().values():
            worker.change(replace(worker.settings, code=code))

    def use_provider(
        self, provider: str, local_model: str = "", model: str = ""
    ) -> None:
        config = replace(
            self.config,
            provider=provider,
            local_model=local_model or self.config.local_model,
            model=model or self.config.model,
        )
        responder, self.config = self.responders(config), config
        for worker in self.workers:
            worker.conversation.use(responder)
        warm_up(responder)
        with self.saving.reporting():
            remember_choice(self.saving.session_store, self._usual, config)

    def open_copy_of(self, chat: Conversation) -> None:
        """Carry on from somewhere else, such as a lesson.

        This replaces the chat and its facts.
        """
        self.store.start_afresh(chat.store.load())
        self.chat.conversation.restore(chat.history, chat.settings)

    def open_lanes_of(self, chats: list[Conversation]) -> None:
        self.compare.become((chat.history, chat.settings) for chat in chats)

    def review(self, edit: Edit, *, approve: bool) -> None:
        held = self.loose_ends.held
        if approve and edit in held:
            Learned(edits=(edit,)).commit(self.store, self.chat.conversation.clock())
        self.loose_ends.held = [other for other in held if other is not edit]

    def close(self, chosen: Collection[int] | None = None) -> None:
        """Keep the chosen parts of the handoff, or else the ticked ones. The rest goes."""
        if not (offered := self.chat.history.handoff):
            raise LabError(
                "That offer no longer stands: the session was closed or carried on "
                "elsewhere."
            )
        if chosen is None:
            chosen = [i for i, candidate in enumerate(offered) if candidate.ticked]
        kept = handoff.keep(self.chat.conversation, chosen)
        self.loose_ends.held = []
        try:
            self.saving.discard_session()
        except LabError as error:
            raise LabError(
                f"Your choice is kept, but the transcript is not discarded yet. {error}"
            ) from None
        self.chat.notice = closing.describe_kept(kept)

    def erase_store(self) -> None:
        self._set_aside()
        try:
            values = phrases_of(self.store.load())
        except LabError:  # A broken file can be erased too.
            values = ()
        self.store.start_afresh((), erase=True)
        self.loose_ends.held = []
        self.loose_ends.note(Learned(erased=values))

    def survivors(self) -> list[str]:
        """The forget audit: where the forgotten values can still be found."""
        return self.holding(self.loose_ends.forgotten)

    def holding(self, phrases: tuple[str, ...]) -> list[str]:
        groups = {"Chat": [self.chat], "Overview": self.overview.workers}
        groups["Compare"] = [*self.compare.workers, *self.compare.what_ifs]
        found = [
            f"{name}: {place}"
            for name, workers in groups.items()
            for worker in workers
            for place in audit(worker.history, phrases)
        ]
        found += [
            f"Lines that were set aside: {place}"
            for history, _ in (*self.overview.before, *self.compare.before)
            for place in audit(history, phrases)
        ]
        stored = audit_store(self.store.load(), phrases)
        return [*dict.fromkeys(found), *stored, *self.saving.holding(phrases)]

    def erase_everywhere(self, phrases: tuple[str, ...]) -> None:
        with self.saving.erasing(phrases):
            self._set_aside()
            erase(phrases, [worker.conversation for worker in self.workers], self.store)
            for lanes in (self.overview, self.compare):
                lanes.erase(phrases)
            self.loose_ends.erase(phrases)
            self._share_code(erased(phrases, self.code))
            unsaved: list[Unsaved] = [*self.drafts.values(), *self.unsaved]
            for work in unsaved:
                work.erase(phrases)
            self.erasures += 1
        warm_up(self.responder)  # The erase has emptied the model's cache.

    def _named(self) -> dict[str, Worker]:
        """The chat and the lanes, by the names that they are saved under."""
        named = {"chat": self.chat}
        for page, lanes in (("overview", self.overview), ("compare", self.compare)):
            named |= {f"{page}.{i}": lane for i, lane in enumerate(lanes.workers)}
        return named

    def _pending(self) -> dict[str, list[str]]:
        return {
            "chat": self.chat.pending,
            "overview": self.overview.pending,
            "compare": self.compare.pending,
        }

    def _set_aside(self) -> None:
        """Stop everything that is in flight, and keep what was typed."""
        for box, texts in self._pending().items():
            self.loose_ends.unsent[box] += texts
        for worker in self.workers:
            worker.interrupt()
        self.overview.drop_unanswered()
        self.compare.drop_unanswered()

    def _erase(self, phrase: str) -> str:
        places = ["whatever could be read"]
        with suppress(LabError):
            places = self.holding((phrase,))
        self.erase_everywhere((phrase,))
        if problem := self.saving.problem:
            return (
                "Erased from the open chats, but not yet from the saved copies. "
                f"{problem}"
            )
        return describe_erasure(phrase, places)


def _learn_nothing(chat: Conversation, on_progress: OnText) -> Learned:
    return Learned()


def _lanes_in(chats: ChatStates, group: str) -> list[tuple[History, Settings]]:
    return [
        (saved.history, saved.settings)
        for name, saved in chats.items()
        if name.rpartition(".")[0] == group
    ]
