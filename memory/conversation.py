"""One turn, from start to end:

build the context → ask the model → append the turn → learn facts → refresh the summary

The terminal and the lessons call `send`. The app takes the same steps in several lanes
at once, in runtime/turns.py.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.context import Context
from memory.errors import LabError
from memory.extras import Extras
from memory.history import Exchange, History
from memory.long_term import learning
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.proposals import Said
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.learning import Learned
from memory.long_term.selection import Selection, select
from memory.long_term.store import Snapshot, Store
from memory.models.calling import ask as call_model
from memory.models.relevance import FindEmbed, minilm
from memory.models.responder import Call, OnText, Responder, ignore
from memory.parts import Note
from memory.settings import Settings
from memory.short_term import limits, triggers
from memory.short_term.strategies import strategy_of
from memory.short_term.triggers import Compaction
from memory.transcript import Transcript

NOT_REFRESHED = "The summary was not refreshed, so its turns are still sent in full."
OnTurn = Callable[[Exchange], None]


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

    responder: Responder  # The model.
    settings: Settings = field(default_factory=Settings)
    store: Store = field(default_factory=Snapshot)  # Long-term memory.
    history: History = field(default_factory=History)  # The turns and the summary.
    clock: Callable[[], datetime] = utc_now
    find_embed: FindEmbed = minilm  # A small model that compares texts by meaning.

    def __post_init__(self) -> None:
        strategy_of(self.settings)  # This refuses a name that is not a strategy.

    def send(
        self,
        text: str,
        on_text: OnText = ignore,
        *,
        on_turn: OnTurn = ignore,
        on_learned: OnTurn = ignore,
        on_progress: OnText = ignore,
    ) -> Exchange:
        """One turn. If it raises, there is no new turn and no new fact.

        The `on_` functions are told the reply's words, the new turn, the same turn
        with what was learned from it, and later progress.
        """
        limits.check_length(len(self.history.transcript))
        exchange = self.reply(text, on_text)
        on_turn(exchange)
        self.history = self.history.with_learned(self.learn(on_progress))
        on_learned(self.history.exchanges[-1])
        self.refresh_if_due(on_progress)
        return self.history.exchanges[-1]

    def reply(
        self, text: str, on_text: OnText = ignore, context: Context | None = None
    ) -> Exchange:
        """Build the context (unless one is given), ask the model, and append the turn."""
        limits.check_message(text)
        while not context and self._needs_room(text):
            if not self.refresh(text, cause=triggers.NO_ROOM):
                break
        # A copy, because a page may switch the settings meanwhile.
        chat = replace(self)
        selection = chat.select_facts(text)
        context = context or chat.build_context(text, selection)
        limits.check_size(context, chat.settings, chat.responder)
        call = self.ask(context, on_text, is_new_turn=True)
        self.history = self.history.with_turn(call, chat.settings, selection)
        return self.history.exchanges[-1]

    def build_context(
        self, question: str = "", selection: Selection | None = None
    ) -> Context:
        """Everything that the model would be sent with this question."""
        settings, history, model = self.settings, self.history, self.responder
        always = "Sent with every request."
        instructions = Note.instructing(settings.instructions, why=always)
        facts = (selection or self.select_facts(question)).as_notes()
        notes = (instructions, *facts, *history.task.as_notes())
        extras = Extras(
            model_limit=model.room,
            can_unseal=model.can_compact,
            find_embed=self.find_embed,
        )
        context = Context(notes, (), question, model.counter, extras=extras)
        strategy = strategy_of(settings)
        return strategy.add_past(context, history.transcript, history.summary, settings)

    def stored_facts(self) -> Facts:
        return self.store.load() if self.settings.long_term else ()

    def select_facts(self, question: str) -> Selection:
        facts = current(self.stored_facts(), self.clock())
        choice, counter = self.settings.send_facts, self.responder.counter
        return select(facts, question, choice, counter, self.find_embed)

    def ask(
        self, context: Context, on_text: OnText = ignore, *, is_new_turn: bool = False
    ) -> Call:
        """Call the model. The call is kept, even if it fails, so it can be inspected."""
        turn_id = len(self.history.transcript) + (1 if is_new_turn else 0)
        call = call_model(self.responder, context, on_text)
        self.history = self.history.with_call(turn_id, call)
        if call.error:
            raise LabError(call.error)
        return call

    def learn(self, on_progress: OnText = ignore) -> Learned:
        """Store the facts of the last message. If that fails, the result says why."""
        is_read_only = isinstance(self.store, Snapshot)
        if is_read_only or not self.settings.long_term:
            return Learned()
        *earlier, last = self.history.transcript[-2:]
        said = Said(last.question)
        if earlier:
            said = Said(last.question, earlier[0].question, earlier[0].reply)
        asking = Asking(self.responder, self.find_embed, on_progress)
        return learning.learn(said, self.store, self.settings, asking, self.clock())

    def waiting(self, question: str = "") -> Transcript:
        """The turns that have left the window, and are not yet in the summary."""
        if not strategy_of(self.settings).has_summary:
            return self.history.transcript[:0]
        return self.build_context(question).turns_from("waiting")

    def refresh_if_due(self, on_progress: OnText = ignore) -> None:
        """The turn is already in the chat, so a failure here is only a warning."""
        try:
            if self.waiting() and (cause := self.why_refresh(self.build_context())):
                self.refresh(on_progress=on_progress, cause=cause)
        except LabError as error:
            self.history = replace(self.history, warning=f"{NOT_REFRESHED} {error}")

    def why_refresh(self, coming: Context) -> str:
        """Why it is time for a refresh, given the next request, or "" if it is not."""
        history = self.history
        return triggers.due(
            self.settings,
            turns=len(history.transcript) - history.refreshed_after,
            tokens=coming.tokens,
            limit=limits.max_request_tokens(self.settings, self.responder),
            new_phase=history.task.phase != history.refreshed_in,
        )

    def refresh(
        self,
        question: str = "",
        on_progress: OnText = ignore,
        cause: str = "you switched to summarize",
    ) -> bool:
        """Fold the waiting turns into the summary, and return whether that was done."""
        waiting = self.waiting(question)
        if not waiting:
            return False

        def ask_for_summary(context: Context) -> Call:
            first = self.history.summary.covers + 1
            on_progress(f"Summarizing turn {first} of {waiting[-1].id}")
            return self.ask(context)

        before, old = self.build_context(), self.history.summary
        settings, model = self.settings, self.responder
        summarize = strategy_of(settings).make_summaries
        try:
            for new in summarize(old, waiting, settings, model, ask_for_summary):
                self.history = self.history.with_summary(new)
            after = self.build_context()
        except LabError as error:  # The turns go on waiting, so nothing is lost.
            self.history = replace(self.history, warning=f"{NOT_REFRESHED} {error}")
            return False
        done = Compaction.between(before, after, cause, len(self.history.transcript))
        self.history = self.history.with_compaction(done)
        return True

    def _needs_room(self, question: str) -> bool:
        if not self.waiting(question):
            return False
        context = self.build_context(question)
        return limits.needs_room(context, self.settings, self.responder)

    def fork(
        self,
        settings: Settings | None = None,
        *,
        history: History | None = None,
        store: Store | None = None,
    ) -> "Conversation":
        """The same past with a future of its own. It can read the facts, not write them."""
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
        if settings:
            self.switch(settings)
        self.history = history

    def clear(self) -> None:
        self.history = History()
        self.store.ledger.drop_forgotten()
