"""One student's way through one lesson: their predictions, their edits, and what each
cell gave.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import results
from memory.activities.course.cells import CaseRun, Cell, Lesson, Logged, Race, Step
from memory.activities.course.checks import find, self_marking
from memory.activities.course.results import Result
from memory.activities.course.running import Outcome, prepare, run_step
from memory.conversation import Conversation
from memory.errors import StrategyFailed
from memory.models.responder import Responder
from memory.runtime.jobs import Job, Live, until_ready
from memory.runtime.worker import Worker


@dataclass
class Notebook:
    lesson: Lesson
    worker: Worker
    on_done: Callable[[str], None] = lambda title: None
    edits: dict[int, Cell] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    races: dict[int, dict[str, Conversation]] = field(default_factory=dict)
    reviews: dict[int, ReviewRunner] = field(default_factory=dict)
    # Predictions and the like, by widget.
    answers: dict[str, str | None] = field(default_factory=dict)
    revealed: set[int] = field(default_factory=set)
    last_run: int | None = None
    # The last result of each cell. Unlike its chat, it outlasts a restart.
    results: dict[int, Result] = field(default_factory=dict)
    failure: StrategyFailed | None = None  # Of the student's code, in the last run.

    def cell(self, i: int) -> Cell:
        return self.edits.get(i, self.lesson.cells[i])

    def builds_on(self, i: int) -> int | None:
        return self.lesson.builds_on(i)

    def can_run(self, i: int) -> bool:
        return (j := self.builds_on(i)) is None or j in self.outcomes

    def before(self, i: int) -> Outcome | None:
        return None if (j := self.builds_on(i)) is None else self.outcomes.get(j)

    def run(self, i: int, responder: Responder) -> None:
        step, before = self.cell(i), self.before(i)
        if not isinstance(step, Step) or not self.can_run(i):
            return
        self.clear(i)
        self.worker.interrupt()
        self.last_run, self.failure = i, None

        def job(chat: Conversation, live: Live) -> None:
            prepare(step, chat, before, responder)
            until_ready(chat, live)
            try:
                outcome = run_step(step, chat, live)
            except StrategyFailed as failure:
                self.failure = failure
                raise
            live.check()
            self.outcomes[i] = outcome
            self.results[i] = results.of_step(outcome, self._guess(i))
            if not step.goal or (find(outcome).holds and not self_marking(step)):
                self.on_done(step.title)

        self.worker.submit(Job(job))

    def reveal(self, i: int) -> None:
        self.revealed.add(i)
        cell = self.cell(i)
        if i in self.races and isinstance(cell, Race):
            self.results[i] = results.of_race(cell, self.races[i], self._guess(i))
        elif isinstance(cell, Logged):
            self.results[i] = results.of_log(cell, self._guess(i))
        elif i in self.reviews and isinstance(cell, CaseRun):
            self.results[i] = results.of_case(cell, self.reviews[i], self._guess(i))
        if not self_marking(cell):
            self.on_done(cell.title)

    def ticks(self, i: int) -> dict[str, bool]:
        """The checklist of a cell that the student marks."""
        marking = self_marking(self.cell(i))
        items = marking.checklist if marking else ()
        return {x: bool(self.answers.get(f"{i}.tick{n}")) for n, x in enumerate(items)}

    def tick(self, i: int, item: int, on: bool) -> None:
        self.answers[f"{i}.tick{item}"] = "yes" if on else None
        if all(self.ticks(i).values()):
            self.on_done(self.cell(i).title)

    def _guess(self, i: int) -> str:
        return self.answers.get(str(i)) or ""

    def edit(self, i: int, **changes: object) -> None:
        self.clear(i)
        self.edits[i] = self.cell(i).model_copy(update=changes)

    def reset(self, i: int) -> None:
        self.clear(i)
        self.edits.pop(i, None)
        self.results.pop(i, None)
        self.answers = {
            key: answer
            for key, answer in self.answers.items()
            if key.split(".")[0] != str(i)
        }

    def clear(self, i: int) -> None:
        """Drop a cell's result, and with it the results that were built on it."""
        if self.last_run == i:
            self.worker.interrupt()
            self.last_run = None
        self.outcomes.pop(i, None)
        self.races.pop(i, None)
        self.reviews.pop(i, None)
        self.revealed.discard(i)
        for later in range(i + 1, len(self.lesson.cells)):
            if self.builds_on(later) == i:
                self.clear(later)
