"""One student's way through one lesson: their predictions, their edits, and what each
cell gave.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course.cells import Cell, Lesson, Step
from memory.activities.course.checks import find
from memory.activities.course.running import Outcome, prepare, run_step
from memory.conversation import Conversation
from memory.models.responder import Responder
from memory.runtime.worker import Job, Live, Worker, until_ready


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

    def cell(self, i: int) -> Cell:
        return self.edits.get(i, self.lesson.cells[i])

    def builds_on(self, i: int) -> int | None:
        """The step whose conversation this one carries on, if any."""
        step = self.cell(i)
        earlier = [j for j in range(i) if isinstance(self.cell(j), Step)]
        if not isinstance(step, Step) or step.fresh:
            return None
        return next(
            (j for j in reversed(earlier) if step.after in ("", self.cell(j).title)),
            None,
        )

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
        self.last_run = i

        def job(chat: Conversation, live: Live) -> None:
            prepare(step, chat, before, responder)
            until_ready(chat, live)
            outcome = run_step(step, chat, live)
            live.check()
            self.outcomes[i] = outcome
            if not step.goal or find(outcome).holds:
                self.on_done(step.title)

        self.worker.submit(Job(job))

    def reveal(self, i: int) -> None:
        self.revealed.add(i)
        self.on_done(self.cell(i).title)

    def edit(self, i: int, **changes: object) -> None:
        self.clear(i)
        self.edits[i] = self.cell(i).model_copy(update=changes)

    def reset(self, i: int) -> None:
        self.clear(i)
        self.edits.pop(i, None)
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
