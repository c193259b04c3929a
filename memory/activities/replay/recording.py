"""A conversation from elsewhere, and the small steps that every format's reader
shares.
"""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from memory.errors import LabError
from memory.log import Log
from memory.short_term.limits import MAX_CHARACTERS, MAX_TRANSCRIPT_TURNS
from memory.transcript import Message, Role, Transcript, Turn

_MONTHS = [name.lower() for name in calendar.month_abbr]


@dataclass(frozen=True)
class Question:
    text: str
    # Phrases or whole messages. All of them must reach the model.
    evidence: tuple[str, ...] = ()
    answer: str = ""


@dataclass(frozen=True)
class Recording:
    title: str
    transcript: Transcript
    questions: tuple[Question, ...] = ()
    remarks: tuple[str, ...] = ()  # Everything that was left out, with a count.


@dataclass(frozen=True)
class Choice:
    """One of a file's conversations.

    It is read only if it is chosen, so a fault in another costs nothing.
    """

    title: str
    read: Callable[[], Recording]
    has_questions: bool = False


@dataclass
class Builder:
    title: str
    skipped: Counter[str] = field(default_factory=Counter)
    _turns: list[list[Message]] = field(default_factory=list)

    def add(
        self,
        place: str,
        role: Role,
        text: str,
        speaker: str = "",
        when: Any = None,
        *,
        joins: bool = False,
    ) -> None:
        """A user message starts a turn once the last has its reply, unless it `joins`
        that one.
        """
        if not (text := tidy(text)):
            self.skipped["empty messages"] += 1
            return
        if len(text) > MAX_CHARACTERS:
            raise LabError(
                f"{place} has {len(text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}."
            )
        day = read_day(when)
        self.skipped["dates that could not be read"] += bool(when) and day is None
        if not self._turns or (
            role == "user" != self._turns[-1][-1].role and not joins
        ):
            if len(self._turns) == MAX_TRANSCRIPT_TURNS:
                raise LabError(
                    f"{place}: the conversation is over the limit of "
                    f"{MAX_TRANSCRIPT_TURNS:,} turns."
                )
            self._turns.append([])
        self._turns[-1].append(
            Message(role, text, " ".join(tidy(speaker).split())[:80], day)
        )

    def finish(self, questions: Iterable[Question] = ()) -> Recording:
        remarks = tuple(
            f"{what}: {count:,}" for what, count in self.skipped.items() if count
        )
        if not self._turns:
            raise LabError(
                " ".join(
                    [
                        "It has no messages to replay.",
                        *(f"Left out {each}." for each in remarks),
                    ]
                )
            )
        turns = Log(
            Turn(id, tuple(messages)) for id, messages in enumerate(self._turns, 1)
        )
        return Recording(tidy(self.title), turns, tuple(questions), remarks)


def fields_of(value: Any, place: str) -> dict[str, Any]:
    """An object's fields, whatever the letter case of their names."""
    if not isinstance(value, Mapping):
        raise LabError(
            f"{place} should be an object with named fields, and it is "
            f"{str(value)[:40]!r}."
        )
    return {str(name).strip().lower(): item for name, item in value.items()}


def list_of(value: Any, place: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise LabError(f"{place} should be a list.")
    return value or []


def tidy(text: Any) -> str:
    """Plain line ends, accents as people type them, and no half of a character pair,
    which only JSON allows.
    """
    lines = re.sub(r"\r\n?", "\n", "" if text is None else str(text))
    return unicodedata.normalize(
        "NFC", lines.encode("utf-8", "replace").decode()
    ).strip()


def read_day(when: Any) -> date | None:
    """
    >>> {str(read_day(when)) for when in ("1:56 pm on 8 May, 2023", "May 8th 2023", "2023-05-08T10:00Z", 1683540000)}
    {'2023-05-08'}
    """
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(
            r"\d{9,13}(\.\d+)?", text := str(when).strip()
        ):  # Seconds or milliseconds since 1970.
            return datetime.fromtimestamp(
                float(text) / (1000 if float(text) > 1e11 else 1), UTC
            ).date()
        if iso := re.search(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
            return date(*map(int, iso.groups()))
        day, month = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3})[a-z]*\.?"
        for pattern in (rf"\b{day} {month}", rf"\b{month} {day}"):
            if found := re.search(
                rf"{pattern},? (?P<year>\d{{4}})", " ".join(text.lower().split())
            ):
                return date(
                    int(found["year"]), _MONTHS.index(found["month"]), int(found["day"])
                )
    return None
