"""What students' work tells the instructor: predictions, scores and offered code."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memory.activities.course.cells import Lesson
from memory.activities.course.challenges.scoring import CHALLENGES, Attempt
from memory.activities.course.workbook import Workbook
from memory.runtime.classroom import allowance
from memory.runtime.classroom.roll import Roll
from memory.saving.storage.storage import Storage, made_once
from memory.saving.work import Work
from memory.text.spreadsheet import as_csv

PREDICTIONS, SCORES = "room:predictions", "room:scores:"
EARLIER = "room:earlier"  # The progress of each earlier class, as CSV.
# It is kept with the student's own work, so their erase reaches it.
OFFERED = "offered"


class Best(NamedTuple):
    passed: bool
    right: int
    asked: int
    tokens: int

    @property
    def rank(self) -> tuple[bool, int, int]:
        return not self.passed, -self.right, self.tokens


class Mistake(NamedTuple):
    lesson: str
    cell: str
    guess: str
    students: int
    of: int


@dataclass(frozen=True)
class Standings:
    storage: Storage

    def note_prediction(self, user: str, book: Workbook, i: int) -> None:
        """It counts only on a cell as the lesson has it."""
        cell, work = book.lesson.cells[i], book.cells[i]
        if (result := work.result) and result.guess and not work.edits:
            wrong = "" if result.agrees_with(result.guess) else result.guess
            self.note(user, book.lesson.name, cell.title, wrong)

    def note(self, user: str, lesson: str, cell: str, wrong: str) -> None:
        """`wrong` is their prediction or vote, or "" if it was right.

        Only the first in this class counts.
        """
        field = json.dumps([user, lesson, cell])
        made_once(self.storage, self._of_this_class(PREDICTIONS), field, wrong)

    def mistakes(self, class_number: int = 0) -> list[Mistake]:
        """Of this class, unless one is named. The commonest come first, with no names."""
        key = _of_class(PREDICTIONS, class_number or Roll(self.storage).class_number)
        rows = self.storage.read(key).items()
        guesses = [(*json.loads(field)[1:], wrong) for field, wrong in rows]
        asked = Counter((lesson, cell) for lesson, cell, _ in guesses)
        return [
            Mistake(lesson, cell, guess, count, asked[lesson, cell])
            for (lesson, cell, guess), count in Counter(guesses).most_common()
            if guess
        ]

    def note_score(self, user: str, challenge: str, attempt: Attempt) -> None:
        score, old = attempt.score, self.leaders(challenge).get(user)
        new = Best(attempt.passed, score.right, score.asked, score.mean_tokens)
        if old is None or new.rank < old.rank:
            key = self._of_this_class(SCORES + challenge)
            self.storage.write({key: {user: json.dumps(new)}})

    def leaders(self, challenge: str) -> dict[str, Best]:
        rows = self.storage.read(self._of_this_class(SCORES + challenge)).items()
        scores = {user: Best(*json.loads(row)) for user, row in rows}
        return dict(sorted(scores.items(), key=lambda pair: pair[1].rank))

    def offers(self) -> dict[str, str]:
        """The code of each student who has offered theirs."""
        users = Roll(self.storage).students()
        saved = {user: Work(self.storage, user).get(OFFERED) for user in users}
        return {user: str(code) for user, code in saved.items() if code}

    def tokens(self) -> Counter[str]:
        rows = self.storage.read(allowance.KEY).items()
        return Counter({user: int(used) for user, used in rows})

    def done(self) -> dict[str, set[tuple[str, str]]]:
        """What each student has done in this class."""
        roll = Roll(self.storage)
        began = roll.class_began()
        return {user: Work(self.storage, user).done(began) for user in roll.students()}

    def out_of_tokens(self) -> set[str]:
        return set(self.storage.read(allowance.OUT))

    def mistakes_csv(self, class_number: int = 0) -> bytes:
        top = ("lesson", "step", "wrong prediction", "students", "of", "class")
        number = class_number or Roll(self.storage).class_number
        return as_csv([top, *((*each, number) for each in self.mistakes(number))])

    def students_csv(self, lessons: Mapping[str, Lesson]) -> bytes:
        steps = [(name, title) for name in lessons for title in lessons[name].tasks]
        boards = [self.leaders(name) for name in CHALLENGES]
        parts = [f"{name} {part}" for name in CHALLENGES for part in Best._fields]
        top = ["nickname", "tokens", "steps done", *parts, *map(": ".join, steps)]
        rows = []
        tokens, done_by = self.tokens(), self.done()
        for user, student in Roll(self.storage).students().items():
            done = done_by.get(user, set())
            finished = {name: lessons[name].finished(done) for name in lessons}
            ticks = [int(title in finished[name]) for name, title in steps]
            blank = [""] * len(Best._fields)
            scores = [part for board in boards for part in board.get(user, blank)]
            rows.append([student.name, tokens[user], sum(ticks), *scores, *ticks])
        return as_csv([top, *rows])

    def keep_for_later(self, lessons: Mapping[str, Lesson]) -> None:
        """Before a new class begins, so that this one's progress can still be had."""
        number = str(Roll(self.storage).class_number)
        self.storage.write({EARLIER: {number: self.students_csv(lessons).decode()}})

    def earlier_csv(self, class_number: int) -> bytes:
        return (self.storage.get(EARLIER, str(class_number)) or "").encode()

    def _of_this_class(self, key: str) -> str:
        return _of_class(key, Roll(self.storage).class_number)


def _of_class(key: str, number: int) -> str:
    return key if number == 1 else f"{key}:{number}"
