"""Several forks of one conversation, fed by one input. Each keeps its own replies."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.learning import Learned, only_additions
from memory.long_term.store import Snapshot
from memory.settings import Settings
from memory.worker import Worker

OnLearned = Callable[[Learned], None]


class Lanes:
    def __init__(
        self, home: Worker, on_learned: OnLearned, on_taken_back: OnLearned = lambda _: None
    ) -> None:
        """`home` is the student's own chat. It lends its responder, its store and its way of learning."""
        self.home, self._on_learned, self._on_taken_back = home, on_learned, on_taken_back
        self.workers: list[Worker] = []
        self.said: list[str] = []

    def send(self, text: str, *, scripted: bool = False) -> None:
        message = _SharedMessage(self.home, self._on_learned, scripted)
        self.said.append(text)
        for worker in self.workers:
            worker.retry()  # A lane that failed catches up first, so that all lanes hear the same things.
            worker.send(text, message.learn, message.commit)

    def take_back(self) -> None:
        if self.said:
            self.said.pop()
        for worker in self.workers:
            worker.take_back(self.home.conversation.store, self._on_taken_back)

    def restart(self, history: History | None = None) -> None:
        """Start every lane afresh: empty, or from the given past."""
        self.said = [turn.question for turn in history.transcript] if history else []
        for worker in self.workers:
            settings = worker.conversation.settings
            worker.interrupt()
            worker.conversation = self._fork(history or History(), replace(settings, strategy="none"))
            worker.change(settings)

    def add(self, settings: Settings) -> None:
        """A new lane starts from the first lane's past."""
        worker = self._lane(self.workers[0].conversation.history, replace(settings, strategy="none"))
        worker.change(settings)
        self.workers.append(worker)

    def become(self, lanes: Iterable[tuple[History, Settings]]) -> None:
        """Replace the lanes with these, as they are."""
        for worker in self.workers:
            worker.interrupt()
        self.workers = [self._lane(history, settings) for history, settings in lanes]
        furthest = max((worker.conversation.history.transcript for worker in self.workers), key=len)
        self.said = [turn.question for turn in furthest]

    def remove_last(self) -> None:
        self.workers.pop().interrupt()

    def follow_home(self) -> None:
        """Take a new snapshot of the stored facts."""
        try:
            facts = self.home.conversation.stored_facts()
        except LabError:  # The next message will fail, and say what is wrong with the file.
            facts = ()
        for worker in self.workers:
            worker.conversation.store = Snapshot(facts)

    def _lane(self, history: History, settings: Settings) -> Worker:
        return Worker(self._fork(history, settings), self.home.on_change)

    def _fork(self, history: History, settings: Settings) -> Conversation:
        return replace(self.home.conversation, history=history, settings=settings, store=Snapshot())


class _SharedMessage:
    """One message, learned from once however many lanes hear it, and saved when the first of them replies."""

    def __init__(self, home: Worker, on_learned: OnLearned, scripted: bool) -> None:
        self._home, self._on_learned, self._scripted = home, on_learned, scripted
        self._lock = threading.Lock()
        self._learned: Learned | None = None
        self._committed = False

    def learn(self, lane: Conversation, text: str) -> Learned:
        with self._lock:
            if self._learned is None:
                home = replace(self._home.conversation, history=History(lane.history.transcript))
                learned = home.learn(text)
                self._learned = (
                    only_additions(learned, home.store, home.clock()) if self._scripted else learned
                )
        if call := self._learned.call:  # Any one lane would have paid for this, so each is charged.
            lane.history = lane.history.with_charge(lane.next_turn_id, call)
        return self._learned

    def commit(self, learned: Learned) -> None:
        with self._lock:
            if not self._committed:
                learned.commit(self._home.conversation.store, self._home.conversation.clock())
                self._committed = True
                self._on_learned(learned)
