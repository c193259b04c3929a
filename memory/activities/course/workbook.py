"""One student's work on one lesson. Every change is saved as soon as it is made."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from memory.activities.course import results, ticking
from memory.activities.course.cells import Cell, Experiment, Lesson, Program, Step
from memory.activities.course.checks import self_marking
from memory.activities.course.results import Outcome, Result
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder
from memory.runtime import own_code
from memory.runtime.jobs import Job, Live
from memory.runtime.worker import Worker
from memory.saving.work import Work


class CellWork(BaseModel):
    """This is saved as it is, under the cell's title."""

    # The prediction or the answer is under "". Parts of one have keys such as ".2".
    answers: dict[str, str | None] = {}
    edits: dict[str, Any] = {}
    revealed: bool = False
    result: Result | None = None

    @property
    def guess(self) -> str:
        return self.answers.get("") or ""


@dataclass
class Workbook:
    lesson: Lesson
    work: Work
    worker: Worker = field(
        default_factory=lambda: Worker(Conversation(QuoteResponder()))
    )
    on_result: Callable[["Workbook", int], None] = lambda book, i: None
    run_cell: results.Run = results.run  # The labs have one that takes their cells too.

    def __post_init__(self) -> None:
        self._name = f"lesson/{self.lesson.name}"
        saved = self.work.get(self._name) or {}
        self.cells = [
            _read(
                cell, next(filter(None, map(saved.get, (cell.title, *cell.was))), None)
            )
            for cell in self.lesson.cells
        ]
        self.outcomes: dict[int, Outcome] = {}
        self.last_run: int | None = None
        self.failure: StrategyFailed | None = None  # Of the student's code.
        self.problem = ""  # Why the last save failed.
        self._unsaved: dict[int, bool] = {}  # For each cell, whether it is now done.
        self._to_report: set[int] = set()  # Cells whose result the room has not had.

    def cell(self, i: int) -> Cell:
        """The lesson's cell, with the student's edits."""
        return self.lesson.cells[i].model_copy(update=self.cells[i].edits)

    def messages(self, i: int) -> list[str]:
        """Those that can be ticked at this step, and then its question."""
        return ticking.messages_in(map(self.cell, self.lesson.steps_to(i)))

    def evidence(self, i: int) -> object:
        outcome = self.outcomes.get(i)
        return outcome.evidence if outcome else None

    def can_run(self, i: int) -> bool:
        return self.lesson.builds_on(i) in (None, *self.outcomes)

    def is_running(self, i: int) -> bool:
        return self.last_run == i and self.worker.busy

    def before(self, i: int) -> Outcome | None:
        earlier = self.lesson.builds_on(i)
        return None if earlier is None else self.outcomes.get(earlier)

    def run(self, i: int, responder: Responder, code: str = "") -> None:
        cell, before = self.cell(i), self.before(i)
        if not isinstance(cell, Experiment) or not self.can_run(i):
            return
        self.clear(i)
        self.worker.interrupt()
        self.last_run, self.failure = i, None

        def job(chat: Conversation, live: Live) -> None:
            is_edited = any(each.edits for each in self.cells)
            is_public = not (is_edited or isinstance(cell, Program))
            chat.use(caller=replace(chat.caller, is_public=is_public))
            try:
                outcome = self.run_cell(cell, responder, before, chat, live, code)
            except StrategyFailed as failure:
                self.failure = failure
                raise
            live.check()
            outcome.result.question = results.question_of(cell)
            outcome.result.guess = self.cells[i].guess
            if isinstance(cell, Program) and outcome.holds:
                own_code.keep(self.work, code, f"{cell.program} passed")
            self.outcomes[i] = outcome
            if outcome.result.is_marked:
                self.cells[i].result = outcome.result
                is_done = outcome.result.answer != "Not yet" and not self_marking(cell)
                self._to_report.add(i)
                self.changed(i, is_done=is_done)

        self.worker.submit(Job(job))

    def answer(self, i: int, key: str, said: str | None) -> None:
        self.cells[i].answers[key] = said
        ticks = self.ticks(i).values()
        self.changed(i, is_done=bool(ticks) and all(ticks))

    def take_votes(self) -> None:
        """A vote in the room is the student's prediction, so it is not asked for twice."""
        for name, vote in self.work.under("vote/").items():
            for cell, work in zip(self.lesson.cells, self.cells, strict=True):
                is_about_it = name.endswith(f"/{self.lesson.name}/{cell.title}")
                if is_about_it and vote["answer"] and not work.edits:
                    work.answers.setdefault("", vote["guess"])

    def reveal(self, i: int) -> None:
        self.cells[i].revealed = True
        self.changed(i, is_done=not self_marking(self.cell(i)))

    def ticks(self, i: int) -> dict[str, bool]:
        """The checklist of a cell that the student marks."""
        marking, answers = self_marking(self.cell(i)), self.cells[i].answers
        items = marking.checklist if marking else ()
        return {x: bool(answers.get(f".tick{n}")) for n, x in enumerate(items)}

    def edit(self, i: int, **changes: object) -> None:
        """The old result goes, because it is not the result of the edited cell."""
        usual, edits = dict(self.lesson.cells[i]), self.cells[i].edits | changes
        self.cells[i].edits = {k: v for k, v in edits.items() if v != usual[k]}
        self.cells[i].result = None
        self.clear(i)
        self.changed(i)

    def edit_setting(self, i: int, name: str, value: object) -> None:
        if isinstance(step := self.cell(i), Step):
            self.edit(i, settings=step.settings | {name: value})

    def reset(self, i: int) -> None:
        self.cells[i] = CellWork()
        self.clear(i)
        self.changed(i)

    def changed(self, i: int, *, is_done: bool = False) -> None:
        self._unsaved[i] = self._unsaved.get(i) or is_done
        self.save()

    def save(self) -> None:
        """Only the changed cells are written. What fails is tried again next time."""
        try:
            for i, is_done in list(self._unsaved.items()):
                cell, work = self.cell(i), self.cells[i]
                saved = self.work.get(self._name) or {}
                saved[cell.title] = work.model_dump(mode="json", exclude_defaults=True)
                kept = {k: v for k, v in saved.items() if v and k not in cell.was}
                self.work.put(self._name, kept)
                if is_done:
                    self.work.mark_done(self.lesson.name, cell.title)
                if i in self._to_report:
                    self.on_result(self, i)
                    self._to_report.discard(i)
                self._unsaved.pop(i, None)
            self.problem = ""
        except LabError as error:
            self.problem = f"Your answers are not saved yet. {error}"

    def clear(self, i: int) -> None:
        """Drop a cell's run, and with it the runs that were built on it."""
        if self.last_run == i:
            self.worker.interrupt()
            self.last_run = None
        self.outcomes.pop(i, None)
        for later in range(i + 1, len(self.lesson.cells)):
            if self.lesson.builds_on(later) == i:
                self.clear(later)


def _read(cell: Cell, saved: Any) -> CellWork:
    with suppress(ValidationError):  # The cell may have become another kind.
        work = CellWork.model_validate(saved or {})
        edited = cell.model_validate(dict(cell) | work.edits)
        work.edits = {name: getattr(edited, name) for name in work.edits}
        if cell.is_ticked and work.guess in ("Yes", "No"):
            del work.answers[""]  # It answered another question. Its result stays.
        return work
    return CellWork()
