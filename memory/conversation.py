"""One turn, from start to end:

learn facts → build the context → ask the model → append the turn → refresh the summary

`send` is the whole turn, and the methods down to `refresh` are its steps. The rest can wait for a second reading.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory import limits
from memory.context import Context, Note
from memory.errors import LabError
from memory.history import Exchange, History
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.learning import Learned, learn
from memory.long_term.selection import Selection, select
from memory.long_term.store import Snapshot, Store
from memory.models.responder import Call, OnText, Responder, ask, ignore
from memory.relevance import FindEmbed, minilm
from memory.settings import Settings
from memory.short_term import triggers
from memory.short_term.strategies import strategy_of
from memory.short_term.summarizer import refreshed
from memory.short_term.task import Task
from memory.short_term.triggers import Compaction
from memory.transcript import Transcript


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
    asking: Context | None = field(default=None, init=False)  # What a model is answering right now.

    def __post_init__(self) -> None:
        strategy_of(self.settings)

    def send(self, text: str, on_text: OnText = ignore) -> Exchange:
        """The whole turn. The app and the terminal take these same steps, and save before the last."""
        learned = self.learn(text)
        exchange = self.reply(text, learned, on_text)
        self.refresh_if_due()
        return exchange

    def learn(self, text: str) -> Learned:
        """Find the facts in a message. They are only staged: `reply` saves them, if it succeeds."""
        limits.check_message(text, len(self.history.transcript))
        learned = learn(text, self.store, self.settings, self.responder, self.clock(), self.history.last_turn)
        if learned.call:
            self.history = self.history.with_charge(self.next_turn_id, learned.call)
        return learned

    def reply(self, text: str, learned: Learned, on_text: OnText = ignore) -> Exchange:
        """If this raises, there is no new turn and no new fact."""
        as_asked = replace(self)  # A copy, as the user may change the settings while the reply is on its way.
        selection = as_asked.select_facts(text, learned.facts)
        context = as_asked.build_context(text, selection)
        if as_asked._needs_room(context):
            self.refresh(text, selection, cause="the request would not have fitted")
            if not self.history.warning:  # The summary took the waiting turns, so start again without them.
                return self.reply(text, learned, on_text)
        limits.check_size(context, as_asked.settings, as_asked.responder)

        call = self.ask(as_asked.responder, context, self.next_turn_id, on_text)
        if call.error:
            raise LabError(call.error)

        learned.commit(self.store, self.clock())
        self.history = self.history.with_turn(call, as_asked.settings, selection, learned)
        return self.history.exchanges[-1]

    def build_context(self, question: str = "", selection: Selection | None = None) -> Context:
        """The one place where the request for a reply is made. With no question, it is what the panel calls "next"."""
        settings, history = self.settings, self.history
        selection = selection or self.select_facts(question, self.stored_facts())
        instructions = Note.instructing(settings.instructions, why="Sent with every request.")
        notes = (instructions, *selection.as_notes(), *history.task.as_notes())
        context = Context(
            notes,
            (),
            question,
            self.responder.counter,
            model_limit=self.responder.room,
            find_embed=self.find_embed,
        )
        return strategy_of(settings).add_past(context, history.transcript, history.summary, settings)

    def refresh_if_due(self, on_progress: OnText = ignore) -> None:
        if self.settings.strategy != "summarize":
            return
        history = self.history
        cause = triggers.due(
            self.settings,
            turns=len(history.transcript) - history.refreshed_after,
            tokens=self.build_context().tokens,
            limit=limits.max_request_tokens(self.settings, self.responder),
            new_phase=history.task.phase != history.refreshed_in,
        )
        if cause:
            self.refresh(on_progress=on_progress, cause=cause)

    def refresh(
        self,
        question: str = "",
        selection: Selection | None = None,
        on_progress: OnText = ignore,
        cause: str = "",
    ) -> None:
        """Fold the waiting turns into the summary. If that fails, they go on waiting and nothing is lost."""
        if not (waiting := self.waiting(question, selection)):
            return
        responder, turns, before = self.responder, len(self.history.transcript), self.build_context()

        def summarize(context: Context) -> Call:
            on_progress(f"Summarizing turn {self.history.summary.covers + 1} of {waiting[-1].id}")
            return self.ask(responder, context, turns)

        try:
            for summary in refreshed(self.history.summary, waiting, self.settings, responder, summarize):
                self.history = self.history.with_summary(summary)
            compaction = Compaction.between(
                before, self.build_context(), cause or "you switched to summarize", turns
            )
            self.history = self.history.with_compaction(compaction)
        except LabError as error:
            warning = f"The summary was not refreshed, so its turns are still sent in full. {error}"
            self.history = replace(self.history, warning=warning)

    def switch(self, settings: Settings) -> bool:
        """Change the settings. Returns whether a refresh should follow, as it does on a switch to summarize."""
        strategy_of(settings)
        before, self.settings = self.settings, settings
        return settings.strategy == "summarize" and before.strategy != "summarize"

    def set_task(self, task: Task, on_progress: OnText = ignore) -> None:
        before, self.history = self.history.task, replace(self.history, task=task)
        if self.settings.trigger == "phase" and task.phase != before.phase:
            self.refresh_if_due(on_progress)

    def fork(self, settings: Settings | None = None) -> "Conversation":
        """The same past, with a future of its own. It can read the stored facts, and cannot change them."""
        return replace(self, settings=settings or self.settings, store=Snapshot(self.stored_facts()))

    def ask(self, responder: Responder, context: Context, turn_id: int, on_text: OnText = ignore) -> Call:
        """Call the model, and keep the call so that it can be inspected."""
        self.asking = context
        try:
            call = ask(responder, context, on_text)
        finally:
            self.asking = None
        self.history = self.history.with_charge(turn_id, call)
        return call

    def ask_aside(self, context: Context) -> str:
        """The answer to a request that adds no turn."""
        call = self.ask(self.responder, context, len(self.history.transcript))
        if call.error:
            raise LabError(call.error)
        return call.answer.text.strip()

    def waiting(self, question: str = "", selection: Selection | None = None) -> Transcript:
        if self.settings.strategy != "summarize":
            return self.history.transcript[:0]
        return self.build_context(question, selection).turns_from("waiting")

    def stored_facts(self) -> Facts:
        return self.store.load() if self.settings.long_term else ()

    def select_facts(self, question: str, facts: Facts) -> Selection:
        choice, counter = self.settings.send_facts, self.responder.counter
        return select(current(facts, self.clock()), question, choice, counter, self.find_embed)

    @property
    def next_turn_id(self) -> int:
        return len(self.history.transcript) + 1

    def _needs_room(self, context: Context) -> bool:
        """Whether the request is too big, and summarizing early could make it fit."""
        limit = limits.max_request_tokens(self.settings, self.responder)
        if not context.turns_from("waiting") or context.tokens <= limit:
            return False
        return context.without_past().tokens <= limit
