"""All that one student has open: their chat, their saved facts and their drafts.

saying.py takes what they type, and reach.py erases a phrase from all of it.
"""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from weakref import WeakSet

from pydantic import TypeAdapter

from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError, prefixed
from memory.history import Exchange, History
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.places import InMemory
from memory.models.local import local_of
from memory.models.providers import responder_for
from memory.models.relevance import minilm
from memory.models.responder import Responder
from memory.more_settings import LearnWhen
from memory.runtime import own_code, read_ahead, turns
from memory.runtime.autosave import Autosave
from memory.runtime.chat import Chat
from memory.runtime.drafts import Drafts
from memory.runtime.fact_review import FactReview
from memory.runtime.inquiry import Inquiry
from memory.runtime.jobs import Outgoing
from memory.runtime.worker import Worker
from memory.saving import handoff
from memory.saving.copies import Holder
from memory.saving.journal import ChatState, ChatStates, as_session, lanes_of
from memory.saving.record import Play
from memory.saving.session_store import SessionStore, scratch_sessions
from memory.settings import Settings

_UNSENT = TypeAdapter(dict[str, list[str]])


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
        self.responders, self.work = responders, session_store.work
        self._usual, self.config = config, session_store.chosen_model(config)
        try:
            responder = responders(self.config)
        except LabError:  # Its key or its file has gone.
            responder, self.config = responders(config), config
        read_ahead.fixed_prompts(responder)

        # `store` is the one in use, which in a script's session is a scratch store.
        self.store = self.own_store = store
        self.own_review = FactReview(store, self.work, self._purge)
        find_embed = partial(minilm, wait=False)
        conversation = Conversation(responder, store=store, find_embed=find_embed)
        self.chat = Chat(conversation, self.own_review, lambda: self.saving.save())
        self.news = self.chat.news
        self.what_ifs: list[Worker] = []
        self.inquiry: Inquiry | None = None  # “Why did it say that?”

        # The ids of what a browser has lately asked for, in case it asks again.
        self.done = deque[str](maxlen=50)
        self._saved_unsent = self._load_unsent()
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
        self.saving: Autosave = Autosave(self, session_store, news=self.news)
        turns.resume_learning(self.chat)  # The app may have stopped just after a reply.

    @property
    def responder(self) -> Responder:
        return self.chat.conversation.responder

    @property
    def fact_review(self) -> FactReview:
        return self.chat.review

    @property
    def workers(self) -> list[Worker]:
        return [self.chat, *self.what_ifs, *filter(None, [self.inquiry])]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    # The work that is under way.

    def stop(self) -> None:
        self.chat.stop()
        for worker in (each for each in self.workers[1:] if each.busy):
            worker.interrupt()
            worker.notice = "Stopped."

    def clear_chat(self) -> None:
        self.drop_what_ifs()
        self.settle()
        self.chat.clear()

    def drop_what_ifs(self) -> None:
        for worker in self.what_ifs:
            worker.interrupt()
        self.what_ifs = []
        self.close_why()

    def ask_why(self, exchange: Exchange, place: range | None) -> None:
        self.close_why()
        self.inquiry = Inquiry(self.responder, exchange, place, self.news)
        self.news.publish()

    def close_why(self) -> None:
        if inquiry := self.inquiry:
            self.inquiry = None
            inquiry.interrupt()

    # Sessions.

    def new_session(self, lanes: Sequence[Settings], play: Play | None = None) -> None:
        first, *others = (ChatState(History(), settings) for settings in lanes)
        self.saving.new_session(as_session([replace(first, play=play), *others]))

    def leave_script(self) -> None:
        """Go back to the session that the user had before, if it is still there."""
        if not (play := self.chat.play):
            return
        if self.saving.session_store.info(play.back_to):
            self.saving.resume(play.back_to)
        else:
            self.saving.new_session()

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

    def open_copy_of(self, *lanes: Conversation) -> None:
        """Replace the chat and its facts with others, such as a lesson's."""
        self.store.start_afresh(lanes[0].store.load())
        self.restore(as_session([ChatState(x.history, x.settings) for x in lanes]))

    # What `Autosave` asks of its owner.

    def chats(self) -> ChatStates:
        first, *others = self.chat.states()
        play = first.play and replace(first.play, facts=self.store.load())
        first = replace(first, changes=self.store.ledger.changes, play=play)
        return as_session([first, *others])

    def settle(self) -> None:
        turns.finish_learning(self.chat)

    def start_afresh(self) -> None:
        self.restore(as_session([ChatState(History(), self.usual_settings)]))
        self.fresh_starts += 1

    def restore(self, chats: ChatStates) -> None:
        if not (lanes := lanes_of(chats)):
            return
        first = lanes[0]
        if not lanes[1:]:
            other = "trim" if first.settings.strategy == "summarize" else "summarize"
            lanes.append(ChatState(History(), replace(first.settings, strategy=other)))
        if not first.settings.code:  # The session is from before any was written.
            code = own_code.latest(self.work)
            lanes = [replace(x, settings=replace(x.settings, code=code)) for x in lanes]
        self.store, review = self.own_store, self.own_review
        self.own_store.ledger.changes = ()
        if first.play:
            self.store = FactFile(InMemory())
            self.store.start_afresh(first.play.facts)
            scratch_work = scratch_sessions().work
            review = FactReview(self.store, scratch_work, self._purge, self.own_store)
        self.store.ledger.changes = first.changes
        self.store.on_write = review.on_change = self.news.publish
        self.drop_what_ifs()
        self.chat.become(lanes, self.store, review)
        self.chat.notice = " ".join(dict.fromkeys(x.notice for x in lanes)).strip()

    def save_work(self) -> None:
        """Save what outlasts a session: unanswered messages, and facts under review."""
        # They are in one write, so that after a crash no message arrives twice.
        unsent = {"chat": [x.text for x in self.chat.outbox], "done": list(self.done)}
        unsent = {name: items for name, items in unsent.items() if items}
        if unsent != self._saved_unsent:
            self.work.put("unsent", unsent)
            self._saved_unsent = unsent
        self.own_review.save()
        learn_when = self.chat.settings.learn_when
        if learn_when != self._learn_when and not self.chat.play:
            self.saving.session_store.remember("learn when", learn_when)
            self._learn_when = learn_when

    def complain(self, problem: str) -> None:
        self.chat.error = problem

    def _purge(self) -> None:
        self.saving.purge()

    def _load_unsent(self) -> dict[str, list[str]]:
        saved: dict[str, list[str]] = {}
        with suppress(ValueError):
            saved = _UNSENT.validate_python(self.work.get("unsent") or {})
        self.done.extend(saved.get("done", ()))
        texts = (text for name in saved if name != "done" for text in saved[name])
        self.chat.outbox = list(map(Outgoing, texts))
        return saved

    # Settings that are for the whole workspace.

    @property
    def usual_settings(self) -> Settings:
        """Those of a new session."""
        return Settings(
            max_turns=self.config.max_turns,
            refresh_every=self.config.refresh_every,
            learn_when=self._learn_when,
            facts_on_short_term=False,
        )

    @property
    def code(self) -> str:
        """The source of the strategy "mine", or "" if none has been written."""
        return self.chat.settings.code

    def use_code(self, code: str) -> None:
        own_code.check(code)
        for number, lane in enumerate(self.chat.lanes):
            self.chat.change(replace(lane.settings, code=code), number)
        own_code.keep(self.work, code)

    def use_provider(
        self, provider: str, local_model: str = "", model: str = ""
    ) -> None:
        config = replace(
            self.config,
            provider=provider,
            local_model=local_model or self.config.local_model,
            model=model or self.config.model,
        )
        before = local_of(self.responder)
        responder, self.config = self.responders(config), config
        if before and (after := local_of(responder)) and after.model != before.model:
            before.unload()  # A laptop has no room for both.
        for worker in self.workers:
            worker.use(responder)
        read_ahead.fixed_prompts(responder)
        with self.saving.reporting():
            self.saving.session_store.choose_model(config, instead_of=self._usual)
