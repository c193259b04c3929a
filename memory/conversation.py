"""One turn, from start to end. In the notebook, this is the function `chat`.

build the context → ask the model → append the turn → learn facts → refresh the summary

Read `send`, and then the functions that it calls, in the order that they stand.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.context import Context, Note
from memory.errors import LabError
from memory.history import Exchange, History
from memory.long_term import learning
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.proposals import Said
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.learning import Learned
from memory.long_term.selection import Selection, select
from memory.long_term.store import Snapshot, Store
from memory.models.caller import ANYONE, Caller, ignore
from memory.models.calling import ask as call_model
from memory.models.relevance import FindEmbed, minilm
from memory.models.responder import Call, OnText, Responder
from memory.settings import Settings
from memory.short_term import limits, triggers
from memory.short_term.chosen import (
    add_past,
    starts_summarizing,
    strategy_of,
    summarizer_of,
)
from memory.short_term.triggers import Compaction
from memory.transcript import Transcript

NOT_REFRESHED = "The summary was not refreshed, so its turns are still sent in full."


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
    # Long-term memory. The default, a snapshot, is never written. To save facts, give
    # `FactFile("memory.json")`.
    store: Store = field(default_factory=Snapshot)
    # Short-term memory: `history.transcript` is the turns, and `history.summary` their notes.
    history: History = field(default_factory=History)
    clock: Callable[[], datetime] = utc_now
    find_embed: FindEmbed = minilm  # A small model that compares texts by meaning.
    caller: Caller = ANYONE  # Who is waiting, so that a page can show the progress.

    def send(self, text: str, on_text: OnText = ignore) -> Exchange:
        """One turn. `on_text` gets the reply's words as they are written.

        An exchange is the new turn, with the call that made it. If this raises, there
        is no new turn and no new fact.
        """
        self.reply(text, on_text)
        self.learn()
        self.refresh_if_due()
        return self.history.exchanges[-1]

    # Build the context, ask the model, and append the turn.

    def reply(
        self, text: str, on_text: OnText = ignore, context: Context | None = None
    ) -> Exchange:
        """In the notebook, this is `reply_to`. Only a what-if brings its own `context`."""
        limits.check_message(text)
        limits.check_length(len(self.history.exchanges))
        if not context:
            self._make_room_for(text)
        # A page may change the settings while the model writes, so we work from a copy.
        as_asked = copy(self)

        facts = as_asked.select_facts(text)
        context = context or as_asked.build_context(text, facts)
        # A request that is too large is refused, and never cut.
        limits.check_size(context, as_asked.settings, as_asked.responder)
        call = self.ask(context, on_text, is_new_turn=True)
        self.history = self.history.with_turn(call, as_asked.settings, facts)
        return self.history.exchanges[-1]

    def select_facts(self, question: str) -> Selection:
        """Every saved fact while they are few, and then those that match the question.

        In the notebook, this is `recall`.
        """
        facts = current(self.stored_facts(), self.clock())  # Some may have expired.
        choice, counter = self.settings.send_facts, self.responder.counter
        return select(facts, question, choice, counter, self.find_embed)

    def stored_facts(self) -> Facts:
        """In the notebook, this is `load`."""
        return self.store.load() if self.settings.long_term else ()

    def build_context(
        self, question: str = "", facts: Selection | None = None
    ) -> Context:
        """Everything that the model would be sent with this question."""
        settings, history = self.settings, self.history
        notes = (
            Note.instructing(settings.instructions, why="Sent with every request."),
            *(facts or self.select_facts(question)).as_notes(),
            *history.task.as_notes(),  # Only a chat that has used /task has any.
        )
        context = Context(
            notes, spans=(), question=question, counter=self.responder.counter
        )

        # This calls the strategy, as in `trim(context, transcript, summary, settings)`.
        return add_past(
            context,
            history.transcript,
            history.summary,
            settings,
            self.responder,
            self.find_embed,
        )

    def ask(
        self, context: Context, on_text: OnText = ignore, *, is_new_turn: bool = False
    ) -> Call:
        """Call the model. The call is kept, even if it fails, so it can be inspected."""
        turn_id = len(self.history.transcript) + (1 if is_new_turn else 0)
        call = call_model(self.responder, context, on_text, self.caller)
        self.history = self.history.with_call(turn_id, call)
        if call.error:
            raise LabError(call.error)
        return call

    # Learn facts.

    def learn(self) -> Learned:
        """The model picks the lasting facts out of the last message.

        Each goes through `remember` in facts.py, and then the store is written. If that
        fails, the turn stays, and the result says why.
        """
        learned = Learned()
        if self.settings.long_term and not isinstance(self.store, Snapshot):
            # A short answer, such as "Leeds", is read with the turn before it.
            said = Said.last_in(self.history.transcript)
            asking = Asking(self.responder, self.find_embed, self.caller)
            # This asks the model, calls `remember`, and writes the file, as the
            # notebook's `json.dump` does. `learned` says what changed.
            learned = learning.learn(
                said, self.store, self.settings, asking, self.clock()
            )
        self.history = self.history.with_learned(learned)
        return learned

    # Refresh the summary.

    def refresh_if_due(self) -> None:
        """Update the summary every few turns, as `settings.refresh_every` says."""
        try:
            if self.waiting() and (cause := self.why_refresh(self.build_context())):
                self.refresh(cause=cause)
        except LabError as error:  # The turn is in the chat already, so we only warn.
            self.history = replace(self.history, warning=f"{NOT_REFRESHED} {error}")

    def waiting(self, question: str = "") -> Transcript:
        """The turns that have left the window, and are not yet in the summary."""
        if not strategy_of(self.settings).has_summary:
            return ()
        return self.build_context(question).turns_from("waiting")

    def refresh(
        self, question: str = "", cause: str = "you switched to summarize"
    ) -> bool:
        """Ask the model for new notes, from the old ones and the waiting turns.

        It returns whether that was done. In the notebook, this is `summarize`.
        """
        waiting = self.waiting(question)
        if not waiting:
            return False

        def ask(context: Context) -> Call:
            first = self.history.summary.covers + 1
            self.caller.on_progress(f"Summarizing turn {first} of {waiting[-1].id}")
            return self.ask(context)

        before, old = self.build_context(), self.history.summary
        write_summaries = summarizer_of(self.settings)
        try:
            # It sends the old notes and the waiting turns through `ask`, with a request
            # for short notes. A long text goes in parts, and each gives a newer summary.
            for new in write_summaries(
                old, waiting, self.settings, self.responder, ask
            ):
                self.history = self.history.with_summary(new)
            after = self.build_context()
        except LabError as error:  # The turns go on waiting, so nothing is lost.
            self.history = replace(self.history, warning=f"{NOT_REFRESHED} {error}")
            return False

        saving = Compaction.between(before, after, cause, len(self.history.transcript))
        self.history = self.history.with_compaction(saving)  # For the picture to show.
        return True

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

    def _make_room_for(self, question: str) -> None:
        """If the waiting turns would not fit, they are summarized early."""
        while self._needs_room(question):
            if not self.refresh(question, cause=triggers.NO_ROOM):
                break

    def _needs_room(self, question: str) -> bool:
        if not self.waiting(question):
            return False
        context = self.build_context(question)
        return limits.needs_room(context, self.settings, self.responder)

    # That was a whole turn, and you can stop here. The rest is for the app's controls.

    def __post_init__(self) -> None:
        strategy_of(self.settings)  # This refuses a name that is not a strategy.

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
        needs_refresh = starts_summarizing(self.settings, settings)
        self.settings = settings
        return needs_refresh

    def use(
        self,
        responder: Responder | None = None,
        store: Store | None = None,
        caller: Caller | None = None,
    ) -> None:
        self.responder = responder or self.responder
        self.store = store or self.store
        self.caller = caller or self.caller

    def restore(self, history: History, settings: Settings | None = None) -> None:
        """Carry on from another past, such as a saved one. This calls no model."""
        if settings:
            self.switch(settings)
        self.history = history

    def clear(self) -> None:
        self.history = History()
        self.store.ledger.drop_forgotten()
