"""Several forks of one conversation, fed by one input. Each keeps its own replies."""

from collections.abc import Callable, Iterable, Sequence

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.facts import Facts
from memory.long_term.learning import Learned
from memory.long_term.store import Snapshot
from memory.models.responder import OnText
from memory.runtime import redo, script_facts
from memory.runtime.worker import Once, Worker
from memory.saving.erasing import erased
from memory.settings import Settings

OnLearned = Callable[[Learned], None]


class Lanes:
    def __init__(
        self,
        home: Worker,
        on_learned: OnLearned,
        on_taken_back: OnLearned = lambda _: None,
        on_unsent: Callable[[list[str]], None] = lambda _: None,
    ) -> None:
        """`home` is the student's own chat.

        It lends its responder, its store and its way of learning.
        """
        self.home = home
        self._on_learned = on_learned
        self._on_taken_back = on_taken_back
        self._on_unsent = on_unsent
        self.workers: list[Worker] = []
        self.said: list[str] = []
        self.what_ifs: list[Worker] = []
        # Counts fresh starts, so that nothing outlives the run it is about.
        self.run = 0
        # The lanes before the last fresh start, if they had the student's own lines.
        self.before: list[tuple[History, Settings]] = []
        self._scripted: set[str] = set()

    def send(self, text: str, *, scripted: bool = False) -> None:
        message = _SharedMessage(self.home, self._on_learned, scripted)
        self.said.append(text)
        if scripted:
            self._scripted.add(text)
        for worker in self.workers:
            # A lane that failed catches up, so all hear the same things.
            worker.retry()
            worker.send(text, message.learn, prepare=message.lend_facts)

    @property
    def pending(self) -> list[str]:
        """The student's own messages that no lane has answered."""
        unanswered = self.said[max(map(_turns, self.workers), default=0) :]
        return [text for text in unanswered if text not in self._scripted]

    def drop_failed(self) -> list[str]:
        """Take out what failed in every lane, so that it holds nothing up."""
        if any(worker.busy or not worker.unsent for worker in self.workers):
            return []
        failed = self.pending
        self.drop_unanswered()
        return failed

    def drop_unanswered(self) -> None:
        """A lane that is behind the others keeps what it has missed as unsent."""
        del self.said[max(map(_turns, self.workers), default=0) :]
        for worker in self.workers:
            worker.unsent = tuple(map(worker.message, self.said[_turns(worker) :]))

    def erase(self, phrases: Sequence[str]) -> None:
        self.said, self.before = erased(phrases, (self.said, self.before))
        self.what_ifs, self._scripted = [], set(erased(phrases, list(self._scripted)))
        self.drop_unanswered()

    def retry(self) -> None:
        for worker in self.workers:
            worker.retry()

    def withdraw(self) -> str:
        """Give back the first message that a lane failed on.

        The other lanes give it up too, and all of them hear the later ones again.
        """
        failed = [worker for worker in self.workers if worker.unsent]
        if not failed:
            return ""
        turns, store = min(map(_turns, failed)), self.home.conversation.store
        first, *later = self.said[turns:] or [""]
        del self.said[turns:]
        for worker in self.workers:
            worker.interrupt()
            while _turns(worker) > turns:
                taken = redo.take_back(worker.conversation, store)
                self._on_taken_back(taken.learned)
            for text in self.said[_turns(worker) :]:  # It was slower, and not failing.
                worker.send(text)
        for text in later:
            self.send(text, scripted=text in self._scripted)
        return first

    def take_back(self) -> None:
        if self.said:
            self.said.pop()
        self.what_ifs = []
        for worker in self.workers:
            worker.take_back(self.home.conversation.store, self._on_taken_back)

    def restart(self, history: History | None = None) -> None:
        """Start every lane afresh: empty, or from the given past."""
        for worker in self.workers:
            worker.finish_learning()
        self._give_back_pending()
        if set(self.said) - self._scripted:
            self.before = self._as_they_are()
        past = history.transcript if history else ()
        self._begin_run([turn.question for turn in past])
        for worker in self.workers:
            worker.reset(history)
            worker.summarize_waiting()

    def bring_back(self) -> None:
        """Undo the last fresh start.

        Lines typed since then can be brought back in turn.
        """
        if before := self.before:
            self.before = self._as_they_are() if set(self.said) - self._scripted else []
            self.become(before)

    def add(self, settings: Settings) -> None:
        """A new lane starts from the first lane's past."""
        worker = self._lane(self.workers[0].history, settings)
        worker.summarize_waiting()
        for text in self.said[_turns(worker) :]:
            worker.send(text)
        self.workers.append(worker)

    def become(self, lanes: Iterable[tuple[History, Settings]]) -> None:
        """Replace the lanes with these, as they are."""
        self._give_back_pending()
        self.workers = [self._lane(history, settings) for history, settings in lanes]
        furthest = max((worker.history.transcript for worker in self.workers), key=len)
        self._begin_run([turn.question for turn in furthest])
        self.drop_unanswered()

    def remove_last(self) -> None:
        self.workers.pop().interrupt()

    def follow_home(self) -> None:
        """Take a new snapshot of the stored facts."""
        home = self.home.conversation
        try:
            facts = home.stored_facts()
        # The next message will fail, and say what is wrong with the file.
        except LabError:
            facts = ()
        for worker in self.workers:
            if not worker.busy:  # A message brings its own snapshot.
                script_facts.lend(facts, worker.conversation)

    def _give_back_pending(self) -> None:
        for worker in self.workers:
            worker.interrupt()
        self._on_unsent(self.pending)
        self.drop_unanswered()

    def _begin_run(self, said: list[str]) -> None:
        self.said, self.what_ifs = said, []
        self.run += 1

    def _as_they_are(self) -> list[tuple[History, Settings]]:
        return [(worker.history, worker.settings) for worker in self.workers]

    def _lane(self, history: History, settings: Settings) -> Worker:
        fork = self.home.conversation.fork(settings, history=history, store=Snapshot())
        return Worker(fork, self.home.on_change)


def _turns(worker: Worker) -> int:
    return len(worker.history.transcript)


class _SharedMessage:
    """Every lane is sent the same facts with it, and it is learned from only once."""

    def __init__(self, home: Worker, on_learned: OnLearned, scripted: bool) -> None:
        self._home, self._on_learned, self._scripted = home, on_learned, scripted
        self._load_once, self._learn_once = Once[Facts](), Once[Learned]()

    def lend_facts(self, lane: Conversation) -> None:
        facts = self._load_once(self._home.conversation.stored_facts)
        script_facts.lend(facts, lane, scripted=self._scripted)

    def learn(self, lane: Conversation, on_progress: OnText) -> Learned:
        """Any one lane would have paid for the calls, so each is charged for them."""

        def learn() -> Learned:
            home, past = self._home.conversation, lane.history
            if self._scripted:
                return script_facts.learn_from_script(home, past, on_progress)
            learned = script_facts.learn_from_student(home, past, on_progress)
            self._on_learned(learned)
            return learned

        return self._learn_once(learn)
