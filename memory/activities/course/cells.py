"""What a lesson is made of. `docs/writing-lessons.md` explains each field."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from memory.activities.course.challenges.scoring import CHALLENGES
from memory.more_settings import Trigger
from memory.short_term.chosen import ALL_STRATEGIES

InTheChat = Literal["sent", "verbatim", "used", "survives", "refused", "handed_over"]
Check = Literal[InTheChat, "stored", "on_record"]
Goal = Literal[
    "ten_messages", "bullet_points", "welcome_notice", "comes_back", "last_two_turns"
]


def _one_of(table: Collection[str], name: str) -> str:
    if name not in table:
        raise ValueError(f"choose from {', '.join(table)}")
    return name


OneOrMore = Annotated[
    tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)
]
StrategyName = Annotated[str, AfterValidator(partial(_one_of, ALL_STRATEGIES))]


class Cell(BaseModel):
    """By itself, something to read."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    title: str = Field(min_length=1)
    was: OneOrMore = ()  # Earlier titles, under which students may have saved work.
    optional: bool = False  # It is folded away, at the end of the lesson.
    read: str = ""
    code: str = ""

    @property
    def is_ticked(self) -> bool:
        """Whether the student predicts by ticking the messages that will be sent."""
        return isinstance(self, Step) and self.predict == "messages" and not self.goal

    @property
    def is_diagnosis(self) -> bool:
        """Whether the student is shown a failed request, and chooses its cause."""
        return isinstance(self, Step) and self.predict == "cause"


class Step(Cell):
    """Say some lines, then check one thing about what happened."""

    say: tuple[str, ...] = ()
    script: str = ""
    fresh: bool = False
    after: str = ""
    away_minutes: int = Field(default=0, ge=0, le=10**8)
    settings: dict[str, Any] = {}
    memory: str = ""
    quote: bool = False
    outage: bool = False
    trace: str = ""
    check: Check = "sent"
    predict: Literal["yes or no", "messages", "cause"] = "yes or no"
    needs_a_model: bool = False  # Its explanation is about what a real model did.
    goal: Goal | None = None
    expect: bool | None = None
    explain: str = ""


class Race(Cell):
    """The same small talk under several strategies, on Quote."""

    strategies: tuple[StrategyName, ...] = Field(min_length=2, max_length=4)
    turns: int = Field(ge=1, le=200)
    discount: int = Field(default=0, ge=0, le=100)  # In %, on a repeated start.
    expect: StrategyName | None = None
    explain: str = ""


class CaseRun(Cell):
    """The case review, on Quote."""

    case: Literal["supplier-payments"]
    compact: Literal["never"] | Trigger = "phase"
    preserve: bool = True
    runs: int = Field(1, ge=1, le=3)
    check: Literal[
        "finishes", "keeps_state", "sends_lessons", "sends_findings", "approved"
    ]
    expect: bool | None = None
    explain: str = ""


class Logged(Cell):
    """One question to the sample log of an agent. It calls no model."""

    ask: str = Field(min_length=1)
    trace: str = Field(min_length=1)
    settings: dict[str, Any] = {}
    expect: bool | None = None
    explain: str = ""


class Sort(Cell):
    """Statements to sort as the real policy would."""

    sort: tuple[str, ...] = Field(min_length=1)


class Question(Cell):
    """Free text, which the student marks against our answer."""

    answer: str
    checklist: tuple[str, ...] = Field(("My answer says the same.",), min_length=1)


class Contest(Cell):
    """A challenge for the student's own strategy."""

    challenge: Annotated[str, AfterValidator(partial(_one_of, CHALLENGES))]
    hint: str = ""


class Files(Cell):
    files: tuple[str, ...]


class Case(BaseModel):
    """More messages for `remember`. The student sees them only if their code fails."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    say: tuple[str, ...] = Field(min_length=1, max_length=20)
    has: dict[str, str] = {}  # Afterwards, each of these keys holds that word,
    lacks: tuple[str, ...] = ()  # and none of these words is anywhere in the JSON.


class Program(Cell):
    """The student's `remember` reads today's lines, and `recall` answers tomorrow."""

    program: Literal["remembers", "forgets"]
    say: tuple[str, ...] = Field(min_length=1, max_length=20)
    ask: str = Field(min_length=1)
    trace: str = Field(min_length=1)
    case: tuple[Case, ...] = Field((), max_length=20)
    hint: str = ""
    expect: bool = True
    explain: str = ""


class Awkward(Cell):
    """Sentences for the student's `remember`, and for the model."""

    awkward: tuple[str, ...] = Field(min_length=1, max_length=10)
    expect: bool = True
    explain: str = ""


Experiment = Step | Race | Logged | CaseRun | Program | Awkward
# In a lesson's file, the first of these fields that a cell has decides its kind.
KINDS: dict[str, type[Cell]] = {
    "program": Program,
    "awkward": Awkward,
    "say": Step,
    "script": Step,
    "strategies": Race,
    "case": CaseRun,
    "ask": Logged,
    "sort": Sort,
    "answer": Question,
    "challenge": Contest,
    "files": Files,
}


@dataclass(frozen=True)
class Lesson:
    name: str  # Its file's name, which is also its link.
    title: str
    cells: tuple[Cell, ...]
    goal: str = ""

    def builds_on(self, i: int) -> int | None:
        """The step whose conversation this one carries on, if any."""
        step = self.cells[i]
        if not isinstance(step, Step) or step.fresh:
            return None
        earlier = [j for j in range(i) if isinstance(self.cells[j], Step)]
        named = [j for j in earlier if step.after in ("", self.cells[j].title)]
        return named[-1] if named else None

    @property
    def tasks(self) -> list[str]:
        """The titles of the cells that a student can finish."""
        return [cell.title for cell in self.cells if type(cell) not in (Cell, Files)]

    @property
    def main_tasks(self) -> list[str]:
        return [x.title for x in self.cells if x.title in self.tasks and not x.optional]

    def finished(self, done: Collection[tuple[str, str]]) -> set[str]:
        """`done` has pairs of a lesson's name and a cell's title, now or earlier."""
        titles = {title for name, title in done if name == self.name}
        return {cell.title for cell in self.cells if titles & {cell.title, *cell.was}}

    def steps_to(self, i: int | None) -> list[int]:
        """A cell, after the steps that it carries on from."""
        return [] if i is None else [*self.steps_to(self.builds_on(i)), i]
