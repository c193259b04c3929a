"""Everything that has happened in a conversation, as one frozen value.

So a page can draw it while a reply is on its way, and a fork costs nothing.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from memory.log import Log
from memory.long_term.learning import Edit, Learned
from memory.long_term.selection import Selection
from memory.models.responder import Call
from memory.settings import Settings
from memory.short_term.summary import Summary
from memory.short_term.task import Task
from memory.short_term.triggers import Compaction
from memory.transcript import Turn, turn_of


@dataclass(frozen=True)
class Replaced:
    """A reply that was asked for again."""

    call: Call
    settings: Settings


EXAMPLE = "example"  # In place of a lane, for a turn that came with the app.


@dataclass(frozen=True)
class Borrowed:
    """This lane did not answer a message, so it has the reply of a lane that did."""

    strategy: str = field(metadata={"ours": True})  # That lane's.
    error: str = ""  # Why this lane failed. With none, it was not asked.


@dataclass(frozen=True)
class Exchange:
    """How one turn came about: enough to explain it, or to ask it again another way."""

    turn: Turn
    call: Call
    settings: Settings
    summary: Summary
    selection: Selection
    learned: Learned
    task: Task
    replaced: Replaced | None = None
    # The id of the script that said it, if one did.
    script: str = field(default="", metadata={"ours": True})
    script_line: int = 0
    borrowed: Borrowed | None = None

    @property
    def is_example(self) -> bool:
        return self.borrowed is not None and self.borrowed.strategy == EXAMPLE


@dataclass(frozen=True)
class LoggedCall:
    """A model call of any kind, failed or not, and the turn that it was made for."""

    turn_id: int
    call: Call


@dataclass(frozen=True)
class Candidate:
    """Something that could outlive the session, if the user chooses to keep it."""

    edit: Edit
    source: str
    # It was learned as it was said, so discarding it takes it out of the store.
    stored: bool = False
    doubt: str = ""  # Why it may be better not to keep it.
    ticked: bool = True


@dataclass(frozen=True)
class History:
    transcript: Log[Turn] = field(default_factory=Log)
    exchanges: Log[Exchange] = field(default_factory=Log)
    summaries: Log[Summary] = field(default_factory=Log)
    calls: Log[LoggedCall] = field(default_factory=Log)
    compactions: Log[Compaction] = field(default_factory=Log)
    refreshed_after: int = 0  # The number of turns at the last refresh that worked.
    refreshed_in: str = ""  # The task's phase at that moment.
    warning: str = ""  # Why the last refresh failed, if it did.
    task: Task = field(default_factory=Task)
    # The next turn outdates these two.
    handoff: tuple[Candidate, ...] = ()  # On offer since the user asked to close.
    escalation: str = ""  # A summary for a person.

    @property
    def summary(self) -> Summary:
        return self.summaries[-1] if self.summaries else Summary()

    @property
    def last_turn(self) -> Turn | None:
        return self.transcript[-1] if self.transcript else None

    @property
    def is_unlearned(self) -> bool:
        """Whether the last message has still to be read for facts."""
        return any(exchange.learned.is_pending for exchange in self.exchanges[-1:])

    def with_turn(
        self, call: Call, settings: Settings, selection: Selection, **more: Any
    ) -> "History":
        """`more` are further fields of the exchange."""
        reply = call.answer.text.strip()
        turn = turn_of(len(self.transcript) + 1, call.context.question, reply)
        exchange = Exchange(
            turn, call, settings, self.summary, selection, Learned(), self.task, **more
        )
        return replace(
            self,
            transcript=self.transcript.plus(turn),
            exchanges=self.exchanges.plus(exchange),
            handoff=(),
            escalation="",
        )

    def with_borrowed(
        self, theirs: Exchange, settings: Settings, error: str = ""
    ) -> "History":
        """Take another lane's turn as the next. `settings` are this lane's."""
        return self.with_turn(
            theirs.call.borrowed(),
            settings,
            Selection(theirs.selection.stored),
            script=theirs.script,
            script_line=theirs.script_line,
            borrowed=Borrowed((theirs.borrowed or theirs.settings).strategy, error),
        )

    def level_with(self, first: "History", settings: Settings) -> "History":
        """This lane, with the same messages and the same task as the first lane."""
        history = self
        if self.exchanges and not _fits(self.exchanges[0], first):
            history = History()
        while history.exchanges and not _fits(history.exchanges[-1], first):
            history = history.without_last_turn()
        if history.task != first.task:
            history = replace(history, task=first.task)
        for exchange in first.exchanges[len(history.exchanges) :]:
            history = history.with_borrowed(exchange, settings)
        return history

    def with_learned(self, learned: Learned) -> "History":
        """Note what the last message did to the store, and the calls that it took."""
        history = self.with_last(learned=learned) if self.exchanges else self
        for call in learned.calls:
            history = history.with_call(len(self.transcript), call)
        return history

    def with_last(self, **changes: Any) -> "History":
        """Change some fields of the last exchange."""
        last = self.exchanges[-1]
        if all(getattr(last, name) == changes[name] for name in changes):
            return self
        changed = replace(last, **changes)
        return replace(self, exchanges=self.exchanges[:-1].plus(changed))

    def without_last_turn(self) -> "History":
        """If a summary covered that turn, the version before it stands again."""
        turns = len(self.transcript) - 1
        kept = [
            each if each.after_turn <= turns else replace(each, after_turn=turns)
            for each in self.summaries
            if each.reaches <= turns
        ]
        compactions = [each for each in self.compactions if each.after_turn <= turns]
        # A summary that stays may have been made after the turn. Its call stays too.
        late = [summary.call for summary in kept if summary.after_turn == turns]
        calls = [each for each in self.calls if each.turn_id <= turns]
        after = [each.call for each in self.calls if each.turn_id > turns]
        calls += [LoggedCall(turns, call) for call in after if call in late]
        calls += [LoggedCall(turns + 1, x.taken_back()) for x in after if x not in late]
        return replace(
            self,
            transcript=self.transcript[:turns],
            exchanges=self.exchanges[:turns],
            summaries=Log(kept),
            calls=Log(calls),
            compactions=Log(compactions),
            refreshed_after=compactions[-1].after_turn if compactions else 0,
            warning="",
            handoff=(),
            escalation="",
        )

    def with_summary(self, summary: Summary) -> "History":
        summary = replace(summary, after_turn=len(self.transcript))
        return replace(self, summaries=self.summaries.plus(summary))

    def with_compaction(self, compaction: Compaction) -> "History":
        return replace(
            self,
            compactions=self.compactions.plus(compaction),
            refreshed_after=compaction.after_turn,
            refreshed_in=self.task.phase,
            warning="",
        )

    def with_call(self, turn_id: int, call: Call) -> "History":
        return replace(self, calls=self.calls.plus(LoggedCall(turn_id, call)))


def _fits(exchange: Exchange, first: History) -> bool:
    """Whether the first lane still has this message, and any reply that it lent."""
    ours = exchange.turn
    if ours.id > len(first.transcript):
        return False
    theirs = first.transcript[ours.id - 1]
    is_lent = exchange.borrowed and not exchange.borrowed.error
    return ours == theirs if is_lent else ours.question == theirs.question
