"""What one message box feeds: one lane, or several side by side.

A lane is a conversation with its worker. Each lane keeps its own replies.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from memory.conversation import Conversation
from memory.history import Exchange, History
from memory.long_term.facts import Facts
from memory.long_term.learning import Learned
from memory.long_term.ledger import Ledger
from memory.long_term.store import Store, Update
from memory.models.responder import OnText
from memory.models.reuse import is_public
from memory.runtime import commands, read_ahead, redo, script_facts
from memory.runtime.fact_review import FactReview
from memory.runtime.jobs import Job, Live, Once, Outgoing, Run, until_ready
from memory.runtime.script import is_ours
from memory.runtime.worker import Said, Worker
from memory.saving.copies import PLACES, Copy, in_chat, in_past
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState
from memory.settings import Settings, typed_in


class Lanes:
    def __init__(self, home: Worker, store: Store, review: FactReview) -> None:
        """`home` is the student's own chat. Lanes answer and learn as it does."""
        self.home, self.store, self._review = home, store, review
        self.workers: list[Worker] = []
        self.what_ifs: list[Worker] = []
        # Whatever the student sent stays here until a lane has answered it.
        self._outbox: list[Outgoing] = []
        self._last_sent: Outgoing | None = None
        # The lanes before the last fresh start, if they had the student's own lines.
        self.before: list[ChatState] = []
        # Counts fresh starts, so that nothing outlives the run it is about.
        self.run = 0

    # Sending.

    def send(self, message: Outgoing | str) -> None:
        message = Outgoing(message) if isinstance(message, str) else message
        if not message.script:
            self._outbox = [*self.outbox, message]
        self._last_sent = message
        self.catch_up(message)

    def catch_up(self, *new: Outgoing) -> None:
        """Send each lane whatever it lacks. One that failed will lack more."""
        turns = [*self.expected, *new]
        for worker in self.workers:
            worker.catch_up(turns, self._job_for)

    def _job_for(self, turn: Said) -> Job:
        if isinstance(turn, Outgoing):
            message = turn
        else:  # Another lane has answered it, and it is sent here just as it was there.
            message = Outgoing(turn.turn.question, turn.script, turn.script_line)
            message.facts = Once(turn.selection.stored)
            message.learned = Once(turn.learned)
        return Job(partial(self._answer, message), message)

    def _answer(self, message: Outgoing, lane: Conversation, live: Live) -> None:
        """One turn in one lane. This runs in the lane's worker."""

        def on_turn(_: Exchange) -> None:
            origin = {"script": message.script, "script_line": message.script_line}
            lane.restore(lane.history.with_last(**origin))
            message.is_answered = True
            live.end_reply()
            live.sees_facts = live.is_tidying = True
            self.home.on_change()

        def learn(on_progress: OnText) -> Learned:
            with live.learning:
                return message.learned(partial(self._learn, message, lane, on_progress))

        until_ready(lane, live)
        live.sees_facts = message.sees_facts
        is_public.set(_has_only_our_words(message, lane))
        if message.commands:
            lane.store.load()  # The script's facts are kept over a /reset.
        for command in message.commands:
            commands.run(command, lane, live.set_status)
        lane.send(
            message.text,
            live.add_text,
            on_turn=on_turn,
            on_progress=live.set_status,
            learn=learn,
        )
        live.sees_facts = message.sees_facts
        if message is self._last_sent:
            read_ahead.next_request(lane)

    def _learn(
        self, message: Outgoing, lane: Conversation, on_progress: OnText
    ) -> Learned:
        chat = self.home.conversation.fork(history=lane.history, store=self.store)
        if message.script:
            return script_facts.learn_on_scratch(chat, on_progress)
        learned = script_facts.learn_beside_script(chat, on_progress)
        self._review.note(learned)
        return learned

    # What has been said, and what has not.

    @property
    def leader(self) -> Worker:
        """The lane that has had the most messages."""
        return max(self.workers, key=lambda worker: len(worker.expected))

    @property
    def expected(self) -> list[Said]:
        return max((worker.expected for worker in self.workers), key=len)

    @property
    def said(self) -> list[str]:
        return [
            each.text if isinstance(each, Outgoing) else each.turn.question
            for each in self.expected
        ]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    def is_behind(self, worker: Worker) -> bool:
        return len(worker.expected) < len(self.expected)

    @property
    def outbox(self) -> list[Outgoing]:
        return [message for message in self._outbox if not message.is_answered]

    @property
    def unsent(self) -> list[Outgoing]:
        """The messages that no lane has answered, or is going to."""
        on_the_way = [message for w in self.workers for message in w.messages]
        return [message for message in self.outbox if message not in on_the_way]

    def set_outbox(self, texts: Iterable[str]) -> None:
        self._outbox = [Outgoing(text) for text in texts]

    def discard(self, messages: Sequence[Outgoing]) -> list[str]:
        """Take out those that are still unsent, and return their texts."""
        taken = [message for message in self.unsent if message in messages]
        self._outbox = [message for message in self.outbox if message not in taken]
        for worker in self.workers:
            worker.dismiss()
        return [message.text for message in taken]

    def send_again(self, messages: Sequence[Outgoing], facts: bool = True) -> None:
        for text in self.discard(messages):
            self.send(Outgoing(text, sees_facts=facts))

    # Recovering. If the last message failed, these two are about that message.

    def take_back(self) -> None:
        def undo(lane: Conversation, live: Live) -> str:
            taken = redo.take_back(lane, self.store)
            live.takes_back = False
            self._review.drop_held(taken.exchange.learned)
            return redo.describe(taken)

        self.what_ifs = []
        if failed := self._failed_last():
            self.workers[0].notice = f"Taken back: “{self.discard(failed)[0]}”"
        else:
            self._after_last_turn(undo, takes_back=True)

    def ask_again(self, facts: bool = True) -> None:
        def again(lane: Conversation, live: Live) -> None:
            def on_turn(_: Exchange) -> None:
                live.end_reply()
                self.home.on_change()

            until_ready(lane, live)
            live.again, live.sees_facts = True, facts
            redo.ask_again(
                lane,
                live.add_text,
                on_request=partial(setattr, live, "request"),
                on_turn=on_turn,
                on_progress=live.set_status,
            )

        if failed := self._failed_last():
            self.send_again(failed, facts)
        else:
            self._after_last_turn(again)
            self.catch_up()

    def _failed_last(self) -> list[Outgoing]:
        return [message for message in self.unsent if message is self._last_sent]

    def _after_last_turn(self, run: Run, *, takes_back: bool = False) -> None:
        def unless_failed(worker: Worker, lane: Conversation, live: Live) -> str | None:
            return None if worker.error else run(lane, live)

        for worker in [w for w in self.workers if not self.is_behind(w)]:
            worker.submit(Job(partial(unless_failed, worker), takes_back=takes_back))

    def stop(self) -> None:
        for worker in self.workers:
            if worker.busy:
                worker.interrupt()
                worker.notice = "Stopped."

    # Changing the lanes.

    def restart(self, history: History | None = None) -> None:
        """Start every lane afresh: empty, or from the given past."""
        if self.workers[1:] and (own := self._worth_keeping()):
            self.before = own
        self.store.ledger.drop_forgotten()
        self.become((history or History(), each.settings) for each in self.workers)
        for worker in self.workers:
            worker.summarize_waiting()

    def bring_back(self) -> None:
        """Undo the last fresh start. Lines typed since can be brought back in turn."""
        if before := self.before:
            self.before = self._worth_keeping()
            self.become((lane.history, lane.settings) for lane in before)

    def become(self, lanes: Iterable[tuple[History, Settings]]) -> None:
        """Replace the lanes with these."""
        states = list(lanes)
        for worker in self.workers:
            worker.reset()
        del self.workers[len(states) :]
        while len(self.workers) < len(states):
            self.adopt()
        for worker, (history, settings) in zip(self.workers, states, strict=True):
            worker.conversation.restore(history, settings)
        self.what_ifs, self._last_sent = [], None
        self.run += 1

    def add(self, settings: Settings) -> None:
        """A new lane starts from the first lane's past."""
        worker = self.adopt()
        worker.conversation.restore(self.workers[0].history, settings)
        worker.summarize_waiting()
        self.catch_up()

    def adopt(self, worker: Worker | None = None) -> Worker:
        worker = worker or Worker(replace(self.home.conversation), self.home.on_change)
        worker.conversation.use(store=_LaneStore(self, worker))
        self.workers.append(worker)
        return worker

    def remove_last(self) -> None:
        self.workers.pop().interrupt()

    def copies(self, eraser: Eraser, name: str) -> Iterator[Copy]:
        def clean_earlier() -> None:
            self.before = [eraser.clean(lane) for lane in self.before]

        for worker in (*self.workers, *self.what_ifs):
            yield from in_chat(eraser, worker.conversation, name)
            if (live := worker.live) and eraser.finds(live.reply):
                yield Copy(f"{name}: the reply that is on its way", worker.interrupt)
        for lane in self.before:
            yield from in_past(eraser, lane, clean_earlier, "Lines that were set aside")
        for message in self.outbox:
            if eraser.finds(message.text):
                clean = partial(setattr, message, "text", eraser.clean(message.text))
                yield Copy(PLACES["unsent"], clean)

    def _worth_keeping(self) -> list[ChatState]:
        """The lanes as they are, if they have any of the student's own lines."""
        is_own = any(not each.script for each in self.leader.history.exchanges)
        return [worker.state for worker in self.workers] if is_own else []


class _LaneStore:
    """The facts that one lane is sent: the student's, and those of a script in it."""

    def __init__(self, lanes: Lanes, worker: Worker) -> None:
        self._lanes, self._worker = lanes, worker

    def load(self) -> Facts:
        live = self._worker.live
        if live and not live.sees_facts:
            return ()
        if message := live and live.message:
            return message.facts(partial(self._facts, message.script))
        return self._facts(script="")

    def _facts(self, script: str) -> Facts:
        home, lane = self._lanes.home, self._worker.conversation
        is_on = self._worker is home or home.settings.long_term
        own = self._lanes.store.load() if is_on and not script else ()
        return script_facts.beside(own, lane.history, lane.clock())

    @property
    def ledger(self) -> Ledger:
        return self._lanes.store.ledger

    def update(self, change: Update, cause: str = "", forgetting: Facts = ()) -> Facts:
        return self._lanes.store.update(change, cause, forgetting)

    def clear_log(self) -> None:
        self._lanes.store.clear_log()

    def copies(self) -> list[Facts]:
        return self._lanes.store.copies()


def _has_only_our_words(message: Outgoing, lane: Conversation) -> bool:
    history, settings = lane.history, lane.settings
    scripts = {message.script, *(each.script for each in history.exchanges)}
    if typed_in(settings) or history.task.as_notes() or settings.strategy == "mine":
        return False
    return all(map(is_ours, scripts))
