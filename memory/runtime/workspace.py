"""All that one student has open: a chat, two sets of lanes, and their shared store."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from weakref import WeakSet

from pydantic import TypeAdapter

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError, prefixed
from memory.history import History
from memory.long_term.file.fact_file import FactFile
from memory.long_term.forgetting import phrases_of, still_held
from memory.long_term.learning import Learned
from memory.models.providers import responder_for
from memory.models.relevance import minilm
from memory.models.responder import Responder
from memory.runtime import commands, own_code, read_ahead
from memory.runtime.autosave import Autosave
from memory.runtime.commands import Command
from memory.runtime.drafts import Drafts
from memory.runtime.fact_review import FactReview
from memory.runtime.jobs import Job, Live, Outgoing
from memory.runtime.lanes import Lanes
from memory.runtime.script import load_script
from memory.runtime.worker import Worker
from memory.saving import copies, handoff
from memory.saving.copies import Copy, Holder
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState, ChatStates
from memory.saving.session_store import SessionStore, scratch_sessions
from memory.settings import LearnWhen, Settings

_OUTBOXES = TypeAdapter(dict[str, list[str]])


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
        self._usual, self.config = config, session_store.chosen_model(config)
        try:
            responder = responders(self.config)
        except LabError:  # Its key or its file has gone.
            responder, self.config = responders(config), config
        read_ahead.fixed_prompts(responder)
        find_embed = partial(minilm, wait=False)
        conversation = Conversation(responder, store=store, find_embed=find_embed)
        self.chat = Worker(conversation, on_change=lambda: self.saving.save())
        self.work = session_store.work
        self.fact_review = FactReview(store, self.work)
        self.single = Lanes(self.chat, store, self.fact_review)
        self.overview = Lanes(self.chat, store, self.fact_review)
        self.compare = Lanes(self.chat, store, self.fact_review)
        self._side_by_side = {"overview": self.overview, "compare": self.compare}
        self.lanes = {"chat": self.single, **self._side_by_side}
        self.single.adopt(self.chat)
        self._saved_outboxes = self._load_outboxes()
        # Someone who put off learning would not expect a timeout to undo that.
        is_put_off = session_store.recall("learn when") == "close"
        self._learn_when: LearnWhen = "close" if is_put_off else "message"
        self.drafts: dict[str, Drafts] = {}  # By tab.
        # These let a page know that what it remembers is out of date.
        self.erasures = self.fresh_starts = 0
        self.holders: WeakSet[Holder] = WeakSet()
        self.has_been_typed_in = False
        # A lesson's copy has a host. An erase starts there, and so reaches both.
        self.host: Workspace | None = None
        self.saving: Autosave = Autosave(self, session_store)

    def say(self, text: str, lanes: Lanes | None = None, *, facts: bool = True) -> None:
        """A message or a command, for the student's own chat or for a set of lanes.

        Without `facts`, its request has no saved facts. It is still learned from.
        """
        lanes = lanes or self.single
        self.has_been_typed_in = True
        self.saving.ended, self.saving.gone = None, ""
        self.saving.catch_up()
        if not (command := commands.parse(text)):
            lanes.send(Outgoing(text, sees_facts=facts))
        elif notice := self._carry_out(command, lanes, facts):
            lanes.workers[0].notice = notice

    def _carry_out(self, command: Command, lanes: Lanes, facts: bool) -> str:
        """Most commands wait their turn in each lane. These reach beyond one lane."""

        def in_the_lane(lane: Conversation, live: Live) -> str:
            live.sees_facts = facts or command.name != "state"
            return commands.run(command, lane, live.set_status)

        def forget(lane: Conversation, live: Live) -> str:
            erased = commands.forget_now(self.store, command.argument)
            self.fact_review.note(Learned(erased=erased))
            held = still_held(erased, self.store.load())
            return f"Forgotten: {command.argument}. {held}".strip()

        is_valid = 0 < len(command.argument) <= commands.MAX_ARGUMENT_CHARACTERS
        match command.name:
            case "strategy" if lanes is not self.single:
                why = "Each lane has its own strategy."
                return f"{why} /strategy is for the single chat."
            case "close" | "keep" if lanes is not self.single:
                return "A session is closed from its single chat, on the Sessions page."
            case "exit":
                return "To leave, close this tab. To end the session, type /close."
            case "erase" if is_valid:
                return (self.host or self).erase(commands.eraser_for(command))
            case "audit" if is_valid:
                return commands.audited(command, (self.host or self).audit)
            case "audit" if self.fact_review.reopen_audit():
                pass
            case "forget" if is_valid:
                lanes.workers[0].submit(Job(forget))
            case "keep":
                self.close(handoff.chosen_by(self.chat.conversation, command.argument))
            case "undo":
                lanes.take_back()
            case "again":
                lanes.ask_again(facts=facts)
            case "reset":
                lanes.restart()
            case _:
                for worker in lanes.workers:
                    worker.submit(Job(in_the_lane))
        return ""

    def _load_outboxes(self) -> dict[str, list[str]]:
        saved: dict[str, list[str]] = {}
        with suppress(ValueError):
            saved = _OUTBOXES.validate_python(self.work.get("unsent") or {})
        for name, lanes in self.lanes.items():
            lanes.set_outbox(saved.get(name, ()))
        return saved

    def save_work(self) -> None:
        """Save what outlasts a session: unanswered messages, and facts under review."""
        outboxes = {
            name: [message.text for message in lanes.outbox]
            for name, lanes in self.lanes.items()
            if lanes.outbox
        }
        if outboxes != self._saved_outboxes:
            self.work.put("unsent", outboxes)
            self._saved_outboxes = outboxes
        self.fact_review.save()
        if (learn_when := self.chat.settings.learn_when) != self._learn_when:
            self.saving.session_store.remember("learn when", learn_when)
            self._learn_when = learn_when

    def complain(self, problem: str) -> None:
        self.chat.error = problem

    def start_afresh(self) -> None:
        config = self.config
        usual = Settings(max_turns=config.max_turns, refresh_every=config.refresh_every)
        trim = replace(usual, code=own_code.latest(self.work))
        own = replace(trim, learn_when=self._learn_when, facts_on_short_term=False)
        pair = [trim, replace(trim, strategy="summarize")]
        script = load_script("secret_code")
        self.single.become([(History(), own)])
        self.overview.become((History(), script.pin(each)) for each in pair)
        self.compare.become((History(), each) for each in pair)
        self.overview.before, self.compare.before = [], []
        self.store.ledger.changes = ()
        self.fresh_starts += 1

    @property
    def responder(self) -> Responder:
        return self.chat.conversation.responder

    @property
    def workers(self) -> list[Worker]:
        return [*self._named().values(), *self.compare.what_ifs]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    def chats(self) -> ChatStates:
        """The session, as it is saved."""
        chats = {name: worker.state for name, worker in self._named().items()}
        chats["chat"] = replace(chats["chat"], changes=self.store.ledger.changes)
        for page, lanes in self._side_by_side.items():
            chats |= {f"{page}.earlier.{i}": old for i, old in enumerate(lanes.before)}
        return chats

    def restore(self, chats: ChatStates) -> None:
        if chat := chats.get("chat"):
            self.chat.conversation.restore(chat.history, chat.settings)
            self.store.ledger.changes = chat.changes
        for page, lanes in self._side_by_side.items():
            if len(saved := _lanes_in(chats, page)) > 1:
                lanes.become((lane.history, lane.settings) for lane in saved)
            lanes.before = _lanes_in(chats, f"{page}.earlier")
        for name, worker in self._named().items():
            worker.notice = chats[name].notice if name in chats else ""
        if not self.code:  # The session is from before any was written.
            self._share_code(own_code.latest(self.work))

    @property
    def code(self) -> str:
        """The source of the strategy "mine", or "" if none has been written."""
        return self.chat.settings.code

    def use_code(self, code: str) -> None:
        own_code.check(code)
        self._share_code(code)
        own_code.keep(self.work, code)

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
        read_ahead.fixed_prompts(responder)
        with self.saving.reporting():
            self.saving.session_store.choose_model(config, instead_of=self._usual)

    def open_copy_of(self, chat: Conversation) -> None:
        """Replace the chat and its facts with another's, such as a lesson's."""
        self.store.start_afresh(chat.store.load())
        self.chat.conversation.restore(chat.history, chat.settings)

    def close(self, chosen: Collection[int] | None = None) -> None:
        """Keep the chosen parts of the handoff, or else the ticked ones. The rest goes."""
        if not (offered := self.chat.history.handoff):
            why = "the session was closed or carried on elsewhere"
            raise LabError(f"That offer no longer stands: {why}.")
        if chosen is None:
            chosen = [i for i, candidate in enumerate(offered) if candidate.ticked]
        kept = handoff.keep(self.chat.conversation, chosen)
        for exchange in self.chat.history.exchanges:  # They were in the offer.
            self.fact_review.drop_held(exchange.learned)
        with prefixed("Your choice is kept, but the transcript is not discarded yet."):
            self.saving.discard_session()
        self.chat.notice = kept

    def erase_store(self) -> None:
        for worker in self.workers:
            worker.interrupt()
        try:
            values = phrases_of(self.store.load())
        except LabError:  # A broken file can be erased too.
            values = ()
        self.store.start_afresh((), erase=True)
        self.fact_review.held = []
        self.fact_review.note(Learned(erased=values))

    def audit(self, eraser: Eraser) -> list[Copy]:
        """Every copy of a phrase, in all that this user has."""
        return [*self._open_copies(eraser), *self.saving.copies(eraser)]

    def erase(self, eraser: Eraser) -> str:
        """Returns what was done. If the phrase is nowhere, nothing changes."""
        with self.saving.holding_still():
            found = self.audit(eraser)
            if any(copy.erase for copy in found):
                # A reply that is on its way may repeat it. Its message stays, as unsent.
                for worker in self.workers:
                    worker.interrupt()
                for drafts in self.drafts.values():
                    drafts.erase(eraser)
                self.erasures += 1
            copies.erase(self._open_copies(eraser))
            found += self.saving.erase(eraser)
        read_ahead.fixed_prompts(self.responder)  # The model's cache has been emptied.
        if problem := self.saving.problem:
            return f"Erased from what is open, but not yet from the saved copies. {problem}"
        return copies.report(eraser, found)

    def _open_copies(self, eraser: Eraser) -> Iterator[Copy]:
        for name, lanes in self.lanes.items():
            yield from lanes.copies(eraser, name.capitalize())
        yield from copies.in_store(eraser, self.store)
        holders: list[Holder] = [self.fact_review, *self.drafts.values(), *self.holders]
        for holder in holders:
            yield from holder.copies(eraser)

    def _named(self) -> dict[str, Worker]:
        """The chat and the lanes, by the names that they are saved under."""
        named = {"chat": self.chat}
        for page, lanes in self._side_by_side.items():
            named |= {f"{page}.{i}": lane for i, lane in enumerate(lanes.workers)}
        return named


def _lanes_in(chats: ChatStates, group: str) -> list[ChatState]:
    return [chats[name] for name in chats if name.rpartition(".")[0] == group]
