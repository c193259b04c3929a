"""How likely each message is to be needed.

Matching the question is most of it, and the rest is how people talk.

Each term is in the same unit: adding 1 makes a message about e times as likely to be
the evidence. The weights were fitted to real conversations, and docs/performance.md
says how. A sitting is a run of messages from one day.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date
from functools import partial

import numpy as np
from numpy.typing import NDArray

from memory.models.relevance import Embed
from memory.short_term.retrieval.index import Index
from memory.text.words import mentions, phrase_pattern

PerMessage = NDArray[np.float64]  # One number for each message, oldest first.
Numbers = NDArray[np.int32]  # The same, in whole numbers.
Column = Callable[[str], Numbers]  # One of the things that the index knows, by name.

_MONTHS = [name for name in calendar.month_name if name]
_DAY = r"(?:(\d{1,2})(?:st|nd|rd|th)?\b)"
_DATE = re.compile(
    rf"(?i)(?:\b{_DAY} (?:of )?)?\b((?-i:May)|"
    rf"{'|'.join(m for m in _MONTHS if m != 'May')})\b,? ?{_DAY}?,? ?(\d{{4}})?"
)
# "May I ask…" names no month.
_MAY_I = re.compile(
    r"(?:^|[.!?]\s)\W*May (?!\d)|\bMay (?:I|we|you) (?:ask|know|have|get|please)\b"
)


def score_messages(
    index: Index, count: int, question: str, embed: Embed | None
) -> PerMessage:
    """A score for each of the first `count` messages."""
    column = partial(index.column, count=count)
    named = _speakers_named(question, index)
    as_said = _in_the_first_person(question, named)

    words = _z_scores(index.keywords.bm25(as_said, count))
    meaning = words
    if embed:
        meaning = _z_scores(index.vectors[:count] @ embed(as_said[:2000]))
    score: PerMessage = 0.25 * words + 0.45 * meaning
    score += _near_a_match(_z_scores(words + 2 * meaning), column)
    score += _when(question, column)
    score += _news(column)
    # A long message takes the room of several short.
    score -= 0.7 * np.log(column("tokens").clip(12, 120))
    if len(named) == 1:  # A question about Ana is most likely answered by Ana.
        score += 2.4 * (column("speaker") == index.speakers[named[0]])
    return score


def _near_a_match(match: PerMessage, column: Column) -> PerMessage:
    """“Lisbon, in June” shares nothing with “Where is the wedding?”, but the message
    before it does.
    """
    sitting = column("sitting")
    # It answers a question that matches.
    bonus = 0.2 * _neighbour(match * column("asks"), sitting, 1)
    for distance, weight in ((1, 0.14), (2, 0.17), (-1, 0.1), (-2, 0.11)):
        bonus += weight * _neighbour(match, sitting, distance)
    starts = np.flatnonzero(np.diff(sitting, prepend=-1))
    best_of_each_sitting = np.maximum.reduceat(match, starts)
    bonus += 0.4 * best_of_each_sitting[sitting]
    return bonus


def _when(question: str, column: Column) -> PerMessage:
    """A question may name a date, or ask for one."""
    asks_when = re.match(r"(?i)\W*(?:when|how long)\b", question)
    tells_time = (2.0 if asks_when else 0.6) * column("tells_time")
    return said_around_then(question, column("day")) + tells_time


def said_around_then(question: str, days: Numbers) -> PerMessage:
    """A question that names a month or a day is likely to be about what was said then.

    Things are told when they happen, or within about a week.
    """
    bonus = np.zeros(len(days))
    if not (found := _DATE.search(_MAY_I.sub(" ", question))) or not days.any():
        return bonus
    month, day = _MONTHS.index(found[2].capitalize()) + 1, found[1] or found[3]
    years = {date.fromordinal(each).year for each in np.unique(days[days > 0])}
    if found[4]:
        years = {int(found[4])}
    for year in filter(None, years):
        since = days - date(year, month, 1).toordinal()
        bonus += 2.8 * ((since >= 0) & (since <= 38))
        if day:
            bonus += 2.1 * ((since >= int(day) - 2) & (since <= int(day) + 6))
    return bonus


def _news(column: Column) -> PerMessage:
    """Whatever the question, news beats small talk. It tends to come early in a day."""
    bonus: PerMessage = 0.4 * np.log1p(column("new_words"))
    bonus += 0.35 * column("personal")
    bonus -= 0.5 * column("asks")
    bonus += 0.35 * ((column("place") < 4) & (column("day") > 0))
    return bonus


def _speakers_named(question: str, index: Index) -> list[str]:
    people = [x for x in index.speakers if x not in ("User", "Assistant", "Tool")]
    return [name for name in people if mentions(question, name)]


def _in_the_first_person(question: str, names: list[str]) -> str:
    """People call themselves "I", so the question should too.

    >>> _in_the_first_person("Where does Ana keep Ana's bike?", ["Ana"])
    'Where does I keep my bike?'
    """
    for name in names:
        pattern = rf"(?i){phrase_pattern(name).pattern}(['’]s)?"
        question = re.sub(pattern, lambda match: "my" if match[1] else "I", question)
    return question


def _z_scores(values: NDArray[np.floating]) -> PerMessage:
    """In standard deviations from the mean, so that unlike measures can be added."""
    return np.asarray((values - values.mean()) / (values.std() + 1e-6), float)


def _neighbour(values: PerMessage, sitting: Numbers, distance: int) -> PerMessage:
    """Each message gets the value of the one `distance` before it in its sitting."""
    other = np.arange(len(values)) - distance
    inside = np.clip(other, 0, len(values) - 1)
    return np.where((other == inside) & (sitting[inside] == sitting), values[inside], 0)
