"""A conversation from elsewhere, and how the reader of any format builds one."""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any, Literal

from memory.errors import LabError
from memory.imported import ImportedMessage, ImportedTurn
from memory.labs.replay.dialects import fields_of, one_or_many
from memory.log import Log
from memory.short_term.limits import MAX_CHARACTERS, MAX_TRANSCRIPT_TURNS
from memory.text.thinking import without_thinking
from memory.text.words import counted
from memory.transcript import Turn

CUT = "\n(The middle of this message is left out.)\n"
ATTACHMENT = "(An attachment.)"  # A message with no words still starts a turn.
NOT_TEXT = "parts that are not text"
SETUP = "system messages, as the lab sends its own instructions"
_MONTHS = [name.lower() for name in calendar.month_abbr]
# Open WebUI keeps it in the reply, folded.
_FOLDED_REASONING = re.compile(r'<details type="reasoning".*?(?:</details>|\Z)', re.S)
# In pasted text, the side of each label. "text" is a label inside a message.
Side = Literal["user", "assistant", "text"]
Sides = Mapping[str, Side]
SIDES = {"user": "the user", "assistant": "the assistant", "text": "not a speaker"}


@dataclass(frozen=True)
class Question:
    text: str
    # Phrases or whole messages. All of them must reach the model.
    evidence: tuple[str, ...] = ()
    answer: str = ""


@dataclass(frozen=True)
class Recording:
    title: str
    transcript: Log[Turn]
    questions: tuple[Question, ...] = ()
    remarks: tuple[str, ...] = ()  # Everything that was left out, with a count.
    sides: Sides = field(default_factory=dict)
    doubt: str = ""  # Why its letters may be misread.

    @property
    def speakers(self) -> str:
        """Who was taken for whom, where that had to be guessed."""
        taken = (f"“{label}” is {SIDES[side]}" for label, side in self.sides.items())
        return ", ".join(islice(taken, 5))

    @property
    def contents(self) -> str:
        messages = [
            x for turn in self.transcript for x in ImportedTurn.of(turn).messages
        ]
        calls = sum(message.tool == "call" for message in messages)
        said = counted(sum(not message.tool for message in messages), "message")
        tools = f" and {counted(calls, 'tool call')}" if calls else ""
        return f"{said}{tools} in {counted(len(self.transcript), 'turn')}"


@dataclass
class Builder:
    title: str
    skipped: Counter[str] = field(default_factory=Counter)
    _turns: list[list[ImportedMessage]] = field(default_factory=list)

    def add(
        self, place: str, message: ImportedMessage, when: Any, joins: bool = False
    ) -> None:
        """A user message after a reply starts a turn, unless it `joins` the last."""
        if not (text := self._text_of(message)):
            return
        day = read_day(when)
        self.skipped["dates that could not be read"] += bool(when) and day is None
        follows_a_reply = self._turns and self._turns[-1][-1].role != "user"
        starts_a_turn = message.role == "user" and follows_a_reply and not joins
        if starts_a_turn or not self._turns:
            if len(self._turns) == MAX_TRANSCRIPT_TURNS:
                limit = f"the limit of {MAX_TRANSCRIPT_TURNS:,} turns"
                raise LabError(f"{place}: the conversation is over {limit}.")
            self._turns.append([])
        speaker = " ".join(tidy(message.speaker).split())[:80]
        self._turns[-1].append(replace(message, text=text, speaker=speaker, day=day))

    def _text_of(self, message: ImportedMessage) -> str:
        text, folded, reasoning = tidy(message.text), 0, ""
        if message.role == "assistant" and not message.tool:
            text, folded = _FOLDED_REASONING.subn("", text)
            text, reasoning = without_thinking(text.strip())
        self.skipped["pieces of reasoning"] += folded + bool(reasoning)
        self.skipped["empty messages"] += not (text or folded or reasoning)
        if len(text) <= MAX_CHARACTERS:
            return text
        self.skipped[f"middles of messages over {MAX_CHARACTERS:,} characters"] += 1
        half = (MAX_CHARACTERS - len(CUT)) // 2
        return text[:half] + CUT + text[-half:]

    def finish(self, questions: Iterable[Question] = ()) -> Recording:
        remarks = tuple(f"{what}: {n:,}" for what, n in self.skipped.items() if n)
        if not self._turns:
            left_out = "".join(f" Left out {each}." for each in remarks)
            raise LabError(f"It has no messages to replay.{left_out}")
        turns = Log[Turn](
            ImportedTurn(id, tuple(said)) for id, said in enumerate(self._turns, 1)
        )
        return Recording(tidy(self.title), turns, tuple(questions), remarks)


def read_question(number: int, raw: Any) -> Question:
    if isinstance(raw, str):
        raw = {"question": raw}
    fields = fields_of(raw, f"Question {number}")
    if not (text := tidy(fields.get("question"))):
        raise LabError(f'Question {number} has no "question".')
    phrases = map(tidy, one_or_many(fields.get("phrase", fields.get("evidence"))))
    return Question(text, tuple(filter(None, phrases)), tidy(fields.get("answer")))


def tidy(text: Any) -> str:
    """Plain line ends, accents as people type them, and no half of a character pair."""
    text = re.sub(r"\r\n?", "\n", "" if text is None else str(text))
    text = re.sub("[\ud800-\udfff]", "?", text)  # Only JSON allows such a half.
    return unicodedata.normalize("NFC", text).strip()


def read_day(when: Any) -> date | None:
    """
    >>> {str(read_day(when)) for when in ("1:56 pm on 8 May, 2023", "May 8th 2023", "2023-05-08T10:00Z", 1683540000)}
    {'2023-05-08'}
    """
    text = str(when).strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):  # Seconds or milliseconds.
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return datetime.fromtimestamp(seconds, UTC).date()
        if iso := re.search(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
            return date(*map(int, iso.groups()))
        text = " ".join(text.lower().split())
        day, month = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3})[a-z]*\.?"
        for pattern in (rf"\b{day} {month}", rf"\b{month} {day}"):
            if found := re.search(rf"{pattern},? (?P<year>\d{{4}})", text):
                number = _MONTHS.index(found["month"])
                return date(int(found["year"]), number, int(found["day"]))
    return None
