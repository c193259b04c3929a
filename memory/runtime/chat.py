"""The user's one open chat. Every page shows it, with one to four of its lanes.

A turn has the steps of `Conversation.send`. Here each step is taken in all the lanes
that are shown before the next begins, and the facts are learned only once.

All lanes always have the same messages. One that did not answer a message, because it
was not shown or because it failed, borrows the reply of a lane that did.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.learning import NOT_YET, Learned
from memory.long_term.store import Snapshot, Store
from memory.models.reuse import is_public
from memory.runtime import commands, read_ahead, recording, redo
from memory.runtime.commands import Command
from memory.runtime.fact_review import FactReview
from memory.runtime.jobs import InHand, Job, Live, Outgoing, Round, View, until_ready
from memory.runtime.script import WINDOW, is_ours
from memory.runtime.side_by_side import Outcome, side_by_side
from memory.runtime.worker import Worker
from memory.saving.copies import PLACES, RECORD, Copy
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState
from memory.saving.record import Action, Actions, Play
from memory.settings import Settings, typed_in
from memory.short_term import limits
from memory.short_term.strategies import strategy_of

LEARNING = "Looking for facts in your message"
MAX_LEARNING_SECONDS = 60  # The longest that leaving a chat waits for that.
# A demo repeats these, as well as the messages and the switches.
_RECORDED = ("compact", "summary", "task", "set", "note")


class Chat(Worker):
    def __init__(
        self, conversation: Conversation, review: FactReview, save: Callable[[], None]
    ) -> None:
        super().__init__(conversation, save)
        self.review = review
        self.actions: Actions = ()
        self.play: Play | None = None  # If this is a script's session.
        # Whatever the user sent stays here until it has become a turn.
        self.outbox: list[Outgoing] = []
        self._last_sent: Outgoing | None = None

    # A turn.

    def send(self, message: Outgoing) -> None:
        with self._changed:
            if message.script_line is None:
                self.outbox = [*self.outbox, message]
            self._last_sent = message
            run = partial(self._answer, message)
            self.submit(Round(run, message, message.script_line, is_in_sequence=True))
        if message.script_line is None:
            self.save()

    def _answer(self, message: Outgoing, lanes: list[InHand]) -> None:
        shown, (first, live) = lanes[: message.view.lanes], lanes[0]
        until_ready(first, live)
        self._learn(lanes)  # From the last message, if that was stopped.
        limits.check_length(len(first.history.transcript))
        facts = self._facts_for(message.view)
        is_ours = self._has_only_our_words(message)

        def reply(chat: Conversation, live: Live) -> None:
            is_public.set(is_ours)
            chat.reply(message.text, live.add_text)

        outcomes = side_by_side(shown, facts, reply)
        with self._changing(live):
            self._append_turn(message, shown, outcomes)
        self._show_replies(shown)
        self._learn(lanes)
        self._refresh(shown, message.view, is_ours)
        if message is self._last_sent:
            for chat, live in shown:
                live.enter()
                read_ahead.next_request(chat.fork(store=self._store_for(message.view)))

    def _append_turn(
        self, message: Outgoing, shown: list[InHand], outcomes: list[Outcome]
    ) -> None:
        origin = {"script": message.script, "script_line": message.script_line or 0}
        answered = [x.history.with_last(**origin) for x in outcomes if not x.error]
        for (chat, _), (history, error) in zip(shown, outcomes, strict=True):
            if not error:
                history = history.with_last(**origin)
            elif answered:
                lender = answered[0].exchanges[-1]
                history = history.with_borrowed(lender, chat.settings, str(error))
            chat.restore(history)
        if not answered and (error := outcomes[0].error):
            raise error
        self.outbox = [each for each in self.outbox if each is not message]
        self._note_line(message.script_line)
        if self.settings.long_term:
            self.conversation.restore(self.history.with_last(learned=NOT_YET))

    def _show_replies(self, shown: list[InHand]) -> None:
        self.save()
        with self._changing(shown[0].live):
            self._is_tidying = True
            for lane in shown:
                lane.live.end_reply()

    def _learn(self, lanes: list[InHand]) -> None:
        first, live = lanes[0]
        if not first.history.is_unlearned:
            return
        until_ready(first, live)
        live.enter()
        live.set_status(LEARNING)
        learned = first.learn(lambda _: live.set_status(LEARNING))
        self.review.note(learned)
        with self._changing(live):
            for chat in self.lanes:
                if chat is first or not chat.history.exchanges[-1].borrowed:
                    chat.restore(chat.history.with_learned(learned))
        live.set_status("")
        self.save()
        self.news.publish()

    def _refresh(self, shown: list[InHand], view: View, is_ours: bool = False) -> None:
        def refresh(chat: Conversation, live: Live) -> None:
            is_public.set(is_ours)
            chat.refresh_if_due(live.set_status)

        if due := [lane for lane in shown if _has_summary(lane.chat)]:
            self._commit(due, side_by_side(due, self._store_for(view), refresh))

    def _store_for(self, view: View) -> Store:
        return self.store if view.sends_facts(self.settings) else Snapshot()

    def _facts_for(self, view: View) -> Snapshot:
        """They are read once, so that every lane is sent the same."""
        return Snapshot(self._store_for(view).load())

    @property
    def store(self) -> Store:
        return self.conversation.store

    def _has_only_our_words(self, message: Outgoing) -> bool:
        """Then its answers may be shared between students."""
        if not (message.script and self.play):
            return False
        history = self.history
        scripts = {message.script, *(each.script for each in history.exchanges)}
        if not all(map(is_ours, scripts)):
            return False
        causes = {exchange.learned.id for exchange in history.exchanges} - {""}
        return not (
            history.task.as_notes()
            or any(change.cause not in causes for change in self.store.ledger.changes)
            or any(map(_has_typed_text, self.lanes))
        )

    # Learning that was stopped, by the user or with the app.

    def learn(self) -> None:
        if self.history.is_unlearned and not self.busy:
            self.submit(Round(self._learn))

    def finish_learning(self) -> None:
        """Leaving a chat just after a reply must not lose what the user told us."""
        with self._changed:
            self.learn()
            self._changed.wait_for(
                lambda: not (self.history.is_unlearned and self.busy),
                MAX_LEARNING_SECONDS,
            )

    def give_up_learning(self) -> None:
        with self._changed:
            if self.history.is_unlearned:
                self.conversation.restore(self.history.with_learned(Learned()))

    # Messages that did not become turns.

    @property
    def unsent(self) -> list[Outgoing]:
        with self._changed:
            jobs = (self._running, *self._queue)
            on_the_way = [job.message for job in jobs if job]
            return [message for message in self.outbox if message not in on_the_way]

    def discard(self, messages: Sequence[Outgoing]) -> list[Outgoing]:
        """Take out those that are still unsent, and return them."""
        with self._changed:
            taken = [message for message in self.unsent if message in messages]
            self.outbox = [message for message in self.outbox if message not in taken]
            self.dismiss()
        return taken

    def send_again(self, messages: Sequence[Outgoing], view: View) -> None:
        for message in self.discard(messages):
            self.send(replace(message, view=view))

    def stop(self) -> None:
        if self.busy:
            self.interrupt()
            self.notice = "Stopped."
            self.save()

    # Recovering. If the last message failed, these two are about that message.

    def take_back(self) -> None:
        if failed := self.discard(self._failed_last()):
            self.notice = f"Taken back: “{failed[0].text}”"
        else:
            self.submit(Round(self._take_back, is_in_sequence=True))

    def _take_back(self, lanes: list[InHand]) -> str:
        first, live = lanes[0]
        fork = first.fork(store=first.store)
        taken = redo.take_back(fork, first.store)
        with self._changing(live):
            first.restore(fork.history)
            for chat in self.lanes[1:]:
                chat.restore(redo.without_last_turn(chat.history))
            self.actions = recording.up_to(self.actions, len(fork.history.transcript))
            if taken.keeps_an_edit:
                self.record(recording.summary_edit(fork.history))
            if self.play and taken.exchange.script == self.play.script:
                self.play = replace(self.play, lines_played=taken.exchange.script_line)
        self.review.drop_held(taken.exchange.learned)
        return redo.describe(taken)

    def ask_again(self, view: View, script_line: int | None = None) -> None:
        if script_line is None and (failed := self._failed_last()):
            self.send_again(failed, view)
        else:
            run = partial(self._ask_again, view)
            self.submit(Round(run, script_line=script_line, is_in_sequence=True))

    def _ask_again(self, view: View, lanes: list[InHand]) -> None:
        shown, (first, live) = lanes[: view.lanes], lanes[0]
        until_ready(first, live)
        self._learn(lanes)

        def again(chat: Conversation, live: Live) -> None:
            live.begin_reply()
            redo.replace_reply(chat, live.add_text)

        outcomes = side_by_side(shown, self._facts_for(view), again)
        self._commit(shown, outcomes)
        if not outcomes[0].error:
            self.record(Action(len(first.history.transcript), "/again"))
        self._show_replies(shown)
        if error := next((each.error for each in outcomes if each.error), None):
            raise error
        self._refresh(shown, view)

    def _failed_last(self) -> list[Outgoing]:
        return [message for message in self.unsent if message is self._last_sent]

    # Commands.

    def run(self, command: Command, view: View, script_line: int | None = None) -> None:
        run, is_scripted = partial(self._run, command, view), script_line is not None
        self.submit(Round(run, script_line=script_line, is_in_sequence=is_scripted))

    def _run(self, command: Command, view: View, lanes: list[InHand]) -> str:
        first, live = lanes[0]
        if command.name in ("close", "reset"):
            self._learn(lanes)
        if command.name in commands.SWITCHES:
            settings = commands.switched(first.settings, command)
            self.switch_in_hand(settings, lanes)
            return f"{commands.SWITCHES[command.name]} {command.argument}."
        targets = lanes[:1]
        if command.name == "state":
            store = self._store_for(view)
            targets = [
                InHand(x.fork(store=store), live) for x, _ in lanes[: view.lanes]
            ]
        elif command.name == "compact":
            shown = lanes[: view.lanes]
            targets = [lane for lane in shown if _has_summary(lane.chat)] or targets
        notices = []
        for chat, live in targets:
            live.enter()
            notices.append(commands.run(command, chat, live.set_status))
        if command.name in _RECORDED and targets[0].chat is first:
            turns = len(first.history.transcript)
            self.record(Action(turns, f"/{command.name}", command.argument))
        return "\n\n".join(dict.fromkeys(notices))

    def clear(self) -> None:
        """The turns and the summaries go. The settings and the stored facts stay."""
        self.finish_learning()
        with self._changed:
            self.interrupt()
            for lane in self.lanes:
                lane.clear()
            self.actions, self._last_sent = (), None
            self._note_line(-1)
            self.news.publish()
        self.save()

    # Settings and lanes.

    def change(self, settings: Settings, lane: int | None = None) -> None:
        """It takes effect at once. A reply that is on its way keeps its own request.

        With no `lane`, it is for the first. Whatever another lane had in common with
        that changes too, so that the lanes go on differing only where the user chose.
        """
        number = lane or 0
        if self._switch(settings, lane) and not self._is_summarized(number):
            self.submit(Job(_summarize_waiting, number))

    def switch_in_hand(self, settings: Settings, lanes: list[InHand]) -> None:
        """As `change`, for a job. What is queued behind it gets the new summary."""
        with self._changing(lanes[0].live):
            needs_summary = self._switch(settings, None)
        if needs_summary:
            _summarize_waiting(*lanes[0])

    def _switch(self, settings: Settings, lane: int | None) -> bool:
        with self._changed:
            if (lane or 0) >= len(self.lanes):  # Another tab has removed it.
                return False
            chat = self.lanes[lane or 0]
            if lane is None:
                for other in self.lanes[1:]:
                    other.switch(_following(other.settings, chat.settings, settings))
            if not lane:
                is_replying = bool(self.live and self.live.question)
                turns = len(chat.history.transcript) + is_replying
                self.record(*recording.switches(chat.settings, settings, turns))
            needs_summary = chat.switch(settings)
            self.news.publish()
            return needs_summary

    def _is_summarized(self, lane: int) -> bool:
        """A job with nothing to do would still make the page look busy."""
        chat = self.lanes[lane]
        with suppress(LabError):
            return not (self.busy or chat.responder.preparing or chat.waiting())
        return False

    def add_lane(self, settings: Settings) -> None:
        with self._changed:
            self.lanes.append(replace(self.conversation, history=History()))
            self.lanes[-1].switch(settings)
            self._level()
            self.news.publish()

    def remove_last_lane(self) -> None:
        with self._changed:
            del self.lanes[max(1, len(self.lanes) - 1) :]
            self.news.publish()

    # Saving and erasing.

    def states(self) -> list[ChatState]:
        with self._changed:
            first, *others = (ChatState(x.history, x.settings) for x in self.lanes)
            return [replace(first, actions=self.actions, play=self.play), *others]

    def become(self, lanes: list[ChatState], store: Store, review: FactReview) -> None:
        """Stop whatever is going on, and carry on from these. No model is called."""
        with self._changed:
            self.interrupt()
            blank = replace(self.conversation, store=store)
            self.lanes = [
                replace(blank, history=lane.history, settings=lane.settings)
                for lane in lanes
            ]
            self.actions, self.play = lanes[0].actions, lanes[0].play
            self.review, self._last_sent = review, None
            self._level()
            self.news.publish()

    def copies(self, eraser: Eraser, name: str) -> Iterator[Copy]:
        yield from super().copies(eraser, name)
        if eraser.finds(self.actions):
            clean = partial(setattr, self, "actions", eraser.clean(self.actions))
            yield Copy(RECORD, clean)
        for message in self.outbox:
            if eraser.finds(message.text):
                clean = partial(setattr, message, "text", eraser.clean(message.text))
                yield Copy(PLACES["unsent"], clean)

    # The record, and keeping the lanes level.

    def record(self, *actions: Action) -> None:
        with self._changed:
            self.actions = recording.added(self.actions, *actions)

    @property
    def lines_played(self) -> int:
        """Of the script in play, with those that are queued."""
        with self._changed:
            jobs = filter(None, (self._running, *self._queue))
            queued = [
                job.script_line + 1 for job in jobs if job.script_line is not None
            ]
            return max([self.play.lines_played if self.play else 0, *queued])

    def _note_line(self, script_line: int | None) -> None:
        if self.play and script_line is not None:
            self.play = replace(self.play, lines_played=script_line + 1)

    @contextmanager
    def _changing(self, live: Live) -> Iterator[None]:
        """A job's change is made whole or, if the job was stopped, not at all."""
        with self._changed:
            live.check()
            yield
            self._level()
            self._changed.notify_all()

    def _commit(self, lanes: list[InHand], outcomes: list[Outcome]) -> None:
        with self._changing(lanes[0].live):
            for lane, outcome in zip(lanes, outcomes, strict=True):
                lane.chat.restore(outcome.history)

    def _finish(self, job: Round, error: str) -> None:
        self._level()
        self.actions = recording.up_to(self.actions, len(self.history.transcript))
        if not error:
            self._note_line(job.script_line)

    def _level(self) -> None:
        for lane in self.lanes[1:]:
            lane.restore(lane.history.level_with(self.history, lane.settings))


def _has_summary(chat: Conversation) -> bool:
    return strategy_of(chat.settings).has_summary


def _has_typed_text(chat: Conversation) -> bool:
    is_edited = any(summary.is_edited for summary in chat.history.summaries)
    return bool(
        is_edited or typed_in(chat.settings) or chat.settings.strategy == "mine"
    )


def _summarize_waiting(chat: Conversation, live: Live) -> None:
    if chat.history.transcript:
        until_ready(chat, live)
        chat.refresh(on_progress=live.set_status)


def _following(own: Settings, before: Settings, after: Settings) -> Settings:
    """A lane's settings, once the first lane's have changed from `before` to `after`."""
    mine, old, new = asdict(own), asdict(before), asdict(after)
    shared = {name for name in new if mine[name] == old[name]} - {"strategy"}
    if not shared.issuperset(WINDOW):  # Its three sizes make sense only together.
        shared -= set(WINDOW)
    return replace(own, **{name: new[name] for name in shared})
