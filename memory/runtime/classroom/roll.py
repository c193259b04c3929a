"""Who is in the room: students by nickname, and the instructor's browsers."""

import hmac
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from memory.errors import LabError
from memory.runtime.classroom.identity import Passes
from memory.saving.storage.storage import Storage, made_once

MAX_NICKNAME = 24
STUDENTS, INSTRUCTORS = "room:students", "room:instructors"
SEEN, CLASSES = "room:seen", "room:classes"  # When each was last seen, or began.
COUNT = "room:count"
HERE_SECONDS = 120  # A hidden tab is heard from about once a minute.


class Student(BaseModel):
    number: int
    nickname: str = ""
    removed: bool = False  # They must give the join code again.
    locked: bool = False  # The instructor has had the last word on the nickname.

    @property
    def name(self) -> str:
        return self.nickname or f"Student {self.number}"


@dataclass(frozen=True)
class Roll:
    storage: Storage
    clock: Callable[[], float] = time.time

    def admit_instructor(self, user: str, key: str, address: str) -> None:
        passes = Passes.of(self.storage)
        right = hmac.compare_digest(key.encode(), passes.instructor_key.encode())
        if not passes.guess(address, lambda: user if right else None):
            raise LabError("That is not the room's link. Copy it from the terminal.")
        self.storage.write({INSTRUCTORS: {user: "1"}, STUDENTS: {user: None}})

    def is_instructor(self, user: str) -> bool:
        return self.storage.get(INSTRUCTORS, user) is not None

    @property
    def class_number(self) -> int:
        return 1 + len(self.storage.read(CLASSES))

    def start_class(self) -> None:
        """Its students are numbered from 1, and every nickname is free again."""
        began = {str(self.class_number + 1): str(self.clock())}
        removed = {
            id: x.model_dump_json() for id, x in self.everyone().items() if x.removed
        }
        self.storage.write({CLASSES: began, STUDENTS: removed}, drop=[STUDENTS, COUNT])

    def students(self) -> dict[str, Student]:
        """Those who have come to this class, by user, in the order that they came."""
        return self._seen_since(self.class_began())

    def here(self) -> int:
        """How many of them have the app open now."""
        recent = self._seen_since(self.clock() - HERE_SECONDS)
        return len(recent.keys() & self.students().keys())

    def see(self, user: str) -> None:
        """A student's page calls this often, so it seldom writes."""
        last = float(self.storage.get(SEEN, user) or 0)
        if last < max(self.class_began(), self.clock() - HERE_SECONDS / 4):
            self.storage.write({SEEN: {user: str(self.clock())}})

    def remove(self, user: str, is_removed: bool = True) -> None:
        """Their work stays, and their nickname is free again."""
        old = self.enrol(user)
        if old.removed != is_removed:
            new = Student(number=old.number, removed=is_removed)
            self.storage.write({STUDENTS: {user: new.model_dump_json()}})

    def class_began(self) -> float:
        return max(map(float, self.storage.read(CLASSES).values()), default=0)

    def _seen_since(self, moment: float) -> dict[str, Student]:
        seen = self.storage.read(SEEN)
        kept = {id: each for id, each in self.everyone().items() if not each.removed}
        return {id: kept[id] for id in kept if float(seen.get(id, 0)) >= moment}

    def everyone(self) -> dict[str, Student]:
        rows = self.storage.read(STUDENTS).items()
        found = {user: Student.model_validate_json(row) for user, row in rows}
        return dict(sorted(found.items(), key=lambda pair: pair[1].number))

    def enrol(self, user: str) -> Student:
        if not (row := self.storage.get(STUDENTS, user)):
            new = Student(number=self.storage.add(COUNT, "students", 1))
            row = made_once(self.storage, STUDENTS, user, new.model_dump_json())
        return Student.model_validate_json(row)

    def rename(self, user: str, typed: str, *, by_instructor: bool = False) -> None:
        """With no nickname, a student goes by their number."""
        nickname = self.checked(user, typed)
        student = self.enrol(user)
        if student.locked and not by_instructor:
            raise LabError("Your instructor has set your nickname.")
        new = Student(number=student.number, nickname=nickname, locked=by_instructor)
        self.storage.write({STUDENTS: {user: new.model_dump_json()}})

    def checked(self, user: str, typed: str) -> str:
        words = " ".join(unicodedata.normalize("NFC", typed).split())
        nickname = "".join(filter(str.isprintable, words)).strip()
        if len(nickname) > MAX_NICKNAME:
            raise LabError(f"A nickname can have {MAX_NICKNAME} characters.")
        others = (each for id, each in self.everyone().items() if id != user)
        if nickname.casefold() in {each.name.casefold() for each in others}:
            raise LabError(f"Someone is called “{nickname}” already. Pick another.")
        return nickname
