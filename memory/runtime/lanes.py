"""Several forks of one conversation, fed by one input. Each keeps its own replies."""

from collections.abc import Callable, Iterable

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.learning import Learned, only_additions
from memory.long_term.store import Snapshot
from memory.runtime.worker import Once, Worker
from memory.settings import Settings

OnLearned = Callable[[Learned], None]


class Lanes:
    def __init__(
        self,
        home: Worker,
        on_learned: OnLearned,
        on_taken_back: OnLearned = lambda _: None,
    ) -> None:
        """`home` is the student's own chat.

        It lends its responder, its store and its way of learning.
        """
        self.home = home
        self._on_learned = on_learned
        self._on_taken_back = on_taken_back
        self.workers: list[Worker] = []
        self.said: list[str] = []

    def send(self, text: str, *, scripted: bool = False) -> None:
        message = _SharedMessage(self.home, self._on_learned, scripted)
        self.said.append(text)
        for worker in self.workers:
            # A lane that failed catches up first, so that all lanes hear the same
            # things.
            worker.retry()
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
            worker.reset(history)
            worker.summarize_waiting()

    def add(self, settings: Settings) -> None:
        """A new lane starts from the first lane's past."""
        worker = self._lane(self.workers[0].conversation.history, settings)
        worker.summarize_waiting()
        self.workers.append(worker)

    def become(self, lanes: Iterable[tuple[History, Settings]]) -> None:
        """Replace the lanes with these, as they are."""
        for worker in self.workers:
            worker.interrupt()
        self.workers = [self._lane(history, settings) for history, settings in lanes]
        furthest = max(
            (worker.conversation.history.transcript for worker in self.workers), key=len
        )
        self.said = [turn.question for turn in furthest]

    def remove_last(self) -> None:
        self.workers.pop().interrupt()

    def follow_home(self) -> None:
        """Take a new snapshot of the stored facts."""
        try:
            facts = self.home.conversation.stored_facts()
        # The next message will fail, and say what is wrong with the file.
        except LabError:
            facts = ()
        for worker in self.workers:
            worker.conversation.use(store=Snapshot(facts))

    def _lane(self, history: History, settings: Settings) -> Worker:
        fork = self.home.conversation.fork(settings, history=history, store=Snapshot())
        return Worker(fork, self.home.on_change)


class _SharedMessage:
    """Learned from once however many lanes hear it, and saved when the first
    replies.
    """

    def __init__(self, home: Worker, on_learned: OnLearned, scripted: bool) -> None:
        self._home, self._on_learned, self._scripted = home, on_learned, scripted
        self._learn_once, self._commit_once = Once[Learned](), Once[None]()

    def learn(self, lane: Conversation, text: str) -> Learned:
        def learn() -> Learned:
            home = self._home.conversation
            learner = home.fork(
                history=History(lane.history.transcript), store=home.store
            )
            learned = learner.learn(text)
            if self._scripted:
                return only_additions(learned, home.store, home.clock())
            return learned

        learned = self._learn_once(learn)
        if learned.call:  # Any one lane would have paid for this, so each is charged.
            lane.log_call(lane.next_turn_id, learned.call)
        return learned

    def commit(self, learned: Learned) -> None:
        def commit() -> None:
            home = self._home.conversation
            learned.commit(home.store, home.clock())
            self._on_learned(learned)

        self._commit_once(commit)
