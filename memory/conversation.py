"""One turn, from start to end:

build the context → ask the model → append the turn → learn facts → refresh the summary

`send` is the whole turn: the app, the terminal and the lessons all call it. Its steps
follow it, in order. Only a conversation changes its own state, with the verbs at the
end.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.context import Context
from memory.errors import LabError
from memory.history import Candidate, Exchange, History
from memory.long_term import learning
from memory.long_term.extraction.asking import Asking
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.learning import Learned
from memory.long_term.selection import Selection, select
from memory.long_term.store import Snapshot, Store
from memory.models.relevance import FindEmbed, minilm
from memory.models.responder import Call, OnText, Responder, ignore
from memory.models.responder import ask as call_model
from memory.parts import Note
from memory.settings import Settings
from memory.short_term import limits, slips, triggers
from memory.short_term.steps import with_old_results_cleared
from memory.short_term.strategies import strategy_of
from memory.short_term.summary import Summary
from memory.short_term.task import Task
from memory.short_term.triggers import Compaction
from memory.transcript import Transcript

NOT_REFRESHED = "The summary was not refreshed, so its turns are still sent in full."
OnTurn = Callable[[Exchange], None]
Learn = Callable[["Conversation", OnText], Learned]


@dataclass(frozen=True)
class _Prepared:
    """A context and what it was built from. The user may change the settings next."""

    context: Context
    responder: Responder
    settings: Settings
    selection: Selection


@dataclass
class Conversation:
    """
    >>> from memory.models.quote import QuoteResponder
    >>> chat = Conversation(QuoteResponder(), Settings(strategy="trim", max_turns=1))
    >>> for line in ["The code is 4471.", "Nice day.", "What is the code?"]:
    ...     exchange = chat.send(line)
    >>> exchange.turn.reply
    'Nothing in my request matches that.'
    """

    responder: Responder
    settings: Settings = field(default_factory=Settings)
    store: Store = field(default_factory=Snapshot)
    history: History = field(default_factory=History)
    clock: Callable[[], datetime] = utc_now
    find_embed: FindEmbed = minilm
    # What a model is answering right now.
    asking: Context | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        strategy_of(self.settings)

    def send(
        self,
        text: str,
        on_text: OnText = ignore,
        *,
        on_turn: OnTurn = ignore,
        on_progress: OnText = ignore,
        learn_instead: Learn | None = None,
    ) -> Exchange:
        """One turn. If it raises, there is no new turn and no new fact."""
        on_turn(self.reply(text, on_text))  # The app shows and saves the reply here.
        # A demo's lines store no facts, and side-by-side chats learn only once.
        learned = (learn_instead or Conversation.learn)(self, on_progress)
        self.history = self.history.with_learned(learned)
        self.refresh_if_due(on_progress)
        return self.history.exchanges[-1]

    def reply(
        self, text: str, on_text: OnText = ignore, context: Context | None = None
    ) -> Exchange:
        """Steps 1 to 3. A `context` is sent in place of the one that would be built."""
        limits.check_message(text, len(self.history.transcript))
        if context is None:
            prepared = self._build(text)
        else:
            prepared = _Prepared(context, self.responder, self.settings, Selection())
        call = self._ask_for_reply(prepared, on_text)
        self.history = self.history.with_turn(
            call, prepared.settings, prepared.selection
        )
        return self.history.exchanges[-1]

    # 1. Build the context.

    def build_context(
        self, question: str = "", selection: Selection | None = None
    ) -> Context:
        """The one place where the request for a reply is made.

        With no question, it is what the panel calls the next request.
        """
        settings, history, responder = self.settings, self.history, self.responder
        selection = selection or self.select_facts(question, self.stored_facts())
        instructions = Note.instructing(
            settings.instructions, "Sent with every request."
        )
        context = Context(
            notes=(instructions, *selection.as_notes(), *history.task.as_notes()),
            spans=(),
            question=question,
            counter=responder.counter,
            model_limit=responder.room,
            can_unseal=responder.can_compact,
            find_embed=self.find_embed,
        )
        turns = with_old_results_cleared(history.transcript, settings.keep_results)
        strategy = strategy_of(settings).add_past
        # This calls strategy(context, turns, summary, settings).
        return slips.explained(strategy, context, turns, history.summary, settings)

    def stored_facts(self) -> Facts:
        return self.store.load() if self.settings.long_term else ()

    def select_facts(self, question: str, facts: Facts) -> Selection:
        facts = current(facts, self.clock())
        choice, counter = self.settings.send_facts, self.responder.counter
        return select(facts, question, choice, counter, self.find_embed)

    def _build(self, text: str) -> _Prepared:
        """If waiting turns make it too big, summarize them early and build it again."""
        prepared = self._prepare(text)
        while limits.needs_room(
            prepared.context, prepared.settings, prepared.responder
        ):
            if not self.refresh(text, prepared.selection, cause=triggers.NO_ROOM):
                break
            prepared = self._prepare(text)
        return prepared

    def _prepare(self, text: str) -> _Prepared:
        chat = replace(self)  # A copy, as a page may switch the settings meanwhile.
        selection = chat.select_facts(text, chat.stored_facts())
        context = chat.build_context(text, selection)
        return _Prepared(context, chat.responder, chat.settings, selection)

    # 2. Ask the model. Step 3, appending the turn, is `History.with_turn`.

    def _ask_for_reply(self, prepared: _Prepared, on_text: OnText) -> Call:
        context, responder = prepared.context, prepared.responder
        limits.check_size(context, prepared.settings, responder)
        call = self.ask(responder, context, self.next_turn_id, on_text)
        if call.error:
            raise LabError(call.error)
        return call

    def ask(
        self,
        responder: Responder,
        context: Context,
        turn_id: int,
        on_text: OnText = ignore,
    ) -> Call:
        """Call the model, and keep the call so that it can be inspected."""
        with self.awaiting(context):
            call = call_model(responder, context, on_text)
        self.log_call(turn_id, call)
        return call

    # 4. Learn facts. This comes after the reply, so that the reply does not wait.

    def learn(self, on_progress: OnText = ignore) -> Learned:
        """Store the facts of the last message. If that fails, the turn stays."""
        if not self.settings.long_term or isinstance(self.store, Snapshot):
            return Learned()
        *_, before, message = ["", *(t.question for t in self.history.transcript[-2:])]
        asking, now = Asking(self.responder, self.find_embed, on_progress), self.clock()
        try:
            learned = learning.learn(
                message, before, self.store, self.settings, asking, now
            )
            on_progress("")  # A last chance for the caller to give up.
            learned.commit(self.store, now)
        except LabError as error:
            warning = f"{learning.NOT_LEARNED} {error}"
            return Learned(calls=tuple(asking.calls), warning=warning)
        return learned

    # 5. Refresh the summary.

    def refresh_if_due(self, on_progress: OnText = ignore) -> None:
        if cause := self.why_refresh(self.build_context):
            self.refresh(on_progress=on_progress, cause=cause)

    def why_refresh(self, next_context: Callable[[], Context]) -> str:
        """Why it is time for a refresh, or "" if it is not."""
        if not strategy_of(self.settings).has_summary:
            return ""
        history = self.history
        return triggers.due(
            self.settings,
            turns=len(history.transcript) - history.refreshed_after,
            tokens=next_context().tokens,
            limit=limits.max_request_tokens(self.settings, self.responder),
            new_phase=history.task.phase != history.refreshed_in,
        )

    def refresh(
        self,
        question: str = "",
        selection: Selection | None = None,
        on_progress: OnText = ignore,
        cause: str = "",
    ) -> bool:
        """Fold the waiting turns into the summary, and return whether that was done.

        If it fails, they go on waiting.
        """
        waiting = self.waiting(question, selection)
        if not waiting:
            return False
        responder, settings = self.responder, self.settings
        before, turn_id = self.build_context(), len(self.history.transcript)

        def ask_for_summary(context: Context) -> Call:
            first = self.history.summary.covers + 1
            on_progress(f"Summarizing turn {first} of {waiting[-1].id}")
            return self.ask(responder, context, turn_id)

        old, make = self.history.summary, strategy_of(settings).make_summaries
        try:
            for summary in make(old, waiting, settings, responder, ask_for_summary):
                self.set_summary(summary)
            after, cause = self.build_context(), cause or "you switched to summarize"
        except LabError as error:
            self.history = replace(self.history, warning=f"{NOT_REFRESHED} {error}")
            return False
        compaction = Compaction.between(before, after, cause, turn_id)
        self.history = self.history.with_compaction(compaction)
        return True

    def waiting(
        self, question: str = "", selection: Selection | None = None
    ) -> Transcript:
        if not strategy_of(self.settings).has_summary:
            return self.history.transcript[:0]
        return self.build_context(question, selection).turns_from("waiting")

    # Parts of a turn, for a what-if or an agent that has a loop of its own.

    def ask_aside(self, context: Context) -> str:
        """The answer to a request that adds no turn."""
        call = self.ask(self.responder, context, len(self.history.transcript))
        if call.error:
            raise LabError(call.error)
        return call.answer.text.strip()

    @property
    def next_turn_id(self) -> int:
        return len(self.history.transcript) + 1

    # The other verbs.

    def fork(
        self,
        settings: Settings | None = None,
        *,
        history: History | None = None,
        store: Store | None = None,
    ) -> "Conversation":
        """The same past, or another, with a future of its own.

        Unless it is given a store, it can read the stored facts and cannot change them.
        """
        return replace(
            self,
            settings=settings or self.settings,
            history=history or self.history,
            store=store or Snapshot(self.stored_facts()),
        )

    def switch(self, settings: Settings) -> bool:
        """Change the settings. Returns whether a refresh should follow."""
        before, after = strategy_of(self.settings), strategy_of(settings)
        self.settings = settings
        if before.has_summary and before.make_summaries is after.make_summaries:
            return False
        return after.has_summary

    def use(
        self, responder: Responder | None = None, store: Store | None = None
    ) -> None:
        self.responder = responder or self.responder
        self.store = store or self.store

    def restore(self, history: History, settings: Settings | None = None) -> None:
        """Carry on from another past, such as a saved one. This calls no model."""
        self.switch(settings or self.settings)
        self.history = history

    def clear(self) -> None:
        self.history = History()

    def set_summary(self, summary: Summary) -> None:
        self.history = self.history.with_summary(summary)

    def set_task(self, task: Task, on_progress: OnText = ignore) -> None:
        task.check_size()
        is_new_phase = task.phase != self.history.task.phase
        self.history = replace(self.history, task=task)
        if is_new_phase and self.settings.trigger == "phase":
            self.refresh_if_due(on_progress)

    def set_handoff(self, offered: tuple[Candidate, ...]) -> None:
        self.history = replace(self.history, handoff=offered)

    def set_escalation(self, note: str) -> None:
        self.history = replace(self.history, escalation=note)

    def log_call(self, turn_id: int, call: Call) -> None:
        self.history = self.history.with_call(turn_id, call)

    @contextmanager
    def awaiting(self, context: Context) -> Iterator[None]:
        """While this lasts, a page shows `context` as being answered."""
        self.asking = context
        try:
            yield
        finally:
            self.asking = None
