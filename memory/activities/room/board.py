"""What the instructor has put up for everyone: a question, and an invitation."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import uuid4

from pydantic import BaseModel, Field

from memory.activities.course import ticking
from memory.activities.course.cells import Lesson
from memory.activities.course.results import Result
from memory.activities.room.standings import Standings
from memory.errors import LabError
from memory.runtime.classroom import allowance
from memory.runtime.classroom.roll import Roll
from memory.saving.storage.storage import Conflict, Storage
from memory.saving.work import Work

BOARD, VOTES, SHOWN = "room:board", "room:votes", "room:result"


class Poll(BaseModel):
    id: str = Field(default_factory=lambda: uuid4().hex)
    lesson: str
    cell: str
    question: str
    choices: tuple[str, ...]
    # If so, the choices are messages, and a vote is as in ticking.py.
    is_ticked: bool = False
    scenario: str = ""
    setting: str = ""  # The strategy and its window, in words.
    facts: str = ""  # The saved facts that the step starts with, as JSON.
    lines: tuple[str, ...] = ()
    is_open: bool = True
    answer: str = ""  # Once the experiment has run.

    def offers(self, choice: str) -> bool:
        if self.is_ticked:
            return ticking.is_an_answer(choice, self.choices)
        return choice in self.choices


class Invitation(BaseModel):
    id: str = Field(default_factory=lambda: uuid4().hex)
    page: str
    query: dict[str, str]  # As in a link.


@dataclass(frozen=True)
class Board:
    storage: Storage

    def news(self) -> tuple[Poll | None, Invitation | None]:
        fields = self.storage.read(BOARD)
        poll, invitation = fields.get("poll"), fields.get("invitation")
        return (
            Poll.model_validate_json(poll) if poll else None,
            Invitation.model_validate_json(invitation) if invitation else None,
        )

    def invite(self, invitation: Invitation | None) -> None:
        """None takes the last one down."""
        text = invitation.model_dump_json() if invitation else None
        self.storage.write({BOARD: {"invitation": text}})

    @property
    def is_solution_out(self) -> bool:
        return bool(self.storage.get(BOARD, "solution"))

    def release_solution(self, is_out: bool) -> None:
        self.storage.write({BOARD: {"solution": "1" if is_out else None}})

    def start_class(self, lessons: Mapping[str, Lesson]) -> None:
        """A clean board, roll and counts. Everyone's work and the earlier results stay."""
        Standings(self.storage).keep_for_later(lessons)
        allowance.renew(self.storage)
        self.ask(None)
        self.invite(None)
        Roll(self.storage).start_class()

    def ask(self, poll: Poll | None) -> None:
        """It replaces the last question. None only takes that down."""
        text = poll.model_dump_json() if poll else None
        self.storage.write({BOARD: {"poll": text}}, drop=[VOTES, SHOWN])

    def vote(self, poll: Poll, user: str, choice: str) -> None:
        """A second vote replaces the first."""
        if not (poll.is_open and poll.offers(choice)):
            raise LabError("That vote is not on offer.")
        try:
            self.storage.write({VOTES: {user: choice}}, expect=_unchanged(poll))
        except Conflict:
            raise LabError("Voting had closed, so that was not counted.") from None
        self._keep(poll, user, choice)

    def remove(self, user: str) -> None:
        """Take a student off the roll, with their vote."""
        Roll(self.storage).remove(user)
        self.storage.write({VOTES: {user: None}})

    def vote_of(self, user: str) -> str | None:
        return self.storage.get(VOTES, user)

    def tally(self) -> Counter[str]:
        return Counter(self.storage.read(VOTES).values())

    def close(self, poll: Poll) -> Poll:
        closed = poll.model_copy(update={"is_open": False})
        changes = {BOARD: {"poll": closed.model_dump_json()}}
        self.storage.write(changes, expect=_unchanged(poll))
        return closed

    def reveal(self, poll: Poll, result: Result) -> None:
        answered = poll.model_copy(update={"answer": result.answer})
        changes = {
            BOARD: {"poll": answered.model_dump_json()},
            SHOWN: {"result": result.model_dump_json()},
        }
        self.storage.write(changes, expect=_unchanged(poll))
        for user, choice in self.storage.read(VOTES).items():
            self._keep(answered, user, choice)
            Work(self.storage, user).mark_done(poll.lesson, poll.cell)
            wrong = "" if result.agrees_with(choice) else choice
            Standings(self.storage).note(user, poll.lesson, poll.cell, wrong)

    def _keep(self, poll: Poll, user: str, choice: str) -> None:
        """With the student's own work, for their report."""
        listed = ticking.numbered(poll.choices) if poll.is_ticked else ""
        vote = {"cell": poll.cell, "question": poll.question + listed, "guess": choice}
        name = f"vote/{Roll(self.storage).class_number}/{poll.lesson}/{poll.cell}"
        Work(self.storage, user).put(name, vote | {"answer": poll.answer})

    def result(self) -> Result | None:
        text = self.storage.get(SHOWN, "result")
        return Result.model_validate_json(text) if text else None


def _unchanged(poll: Poll) -> tuple[str, str, str]:
    return BOARD, "poll", poll.model_dump_json()
