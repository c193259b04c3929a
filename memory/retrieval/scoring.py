"""How likely each message is to be needed. Matching the question is most of it, and the rest is how people talk.

Each term is in the same unit: adding 1 makes a message about e times as likely to be the evidence.
docs/replay.md says where the weights come from.
"""

import calendar
import re
from datetime import date

import numpy as np
from numpy.typing import NDArray

from memory.relevance import Embed
from memory.retrieval.index import Index
from memory.words import phrase_pattern

Scores = NDArray[np.float64]
_MONTHS = [name for name in calendar.month_name if name]
_DAY = r"(?:(\d{1,2})(?:st|nd|rd|th)?\b)"
_DATE = re.compile(
    rf"(?i)(?:\b{_DAY} (?:of )?)?\b((?-i:May)|{'|'.join(m for m in _MONTHS if m != 'May')})\b,? ?{_DAY}?,? ?(\d{{4}})?"
)


def score_messages(index: Index, count: int, question: str, embed: Embed | None) -> Scores:
    def column(name: str) -> Scores:
        return index.column(name, count).astype(float)

    # People call themselves "I", so "Where does Ana live?" is matched as "Where does I live?".
    named = [
        name
        for name in index.speakers
        if name not in ("User", "Assistant", "Tool") and phrase_pattern(name).search(question)
    ]
    as_said = question
    for name in named:
        as_said = re.sub(
            rf"(?i){phrase_pattern(name).pattern}(['’]s)?", lambda m: "my" if m[1] else "I", as_said
        )

    words = _standard(index.keywords.bm25(as_said, count))
    meaning = _standard(index.vectors[:count] @ embed(as_said[:2000])) if embed else words
    match = _standard(words + 2 * meaning)
    score = 0.25 * words + 0.45 * meaning

    # "Lisbon, in June" shares nothing with "Where is the wedding?", but the message before it does.
    sitting, asks = index.column("sitting", count), column("asks")
    for distance, weight in ((1, 0.14), (2, 0.17), (-1, 0.1), (-2, 0.11)):
        score += weight * _neighbour(match, sitting, distance)
    score += 0.2 * _neighbour(match * asks, sitting, 1)
    score += 0.4 * np.maximum.reduceat(match, np.flatnonzero(np.diff(sitting, prepend=-1)))[sitting]

    # A question may say whose words it wants, and from when.
    if len(named) == 1:
        score += 2.4 * (column("speaker") == index.speakers[named[0]])
    score += _from_that_time(question, index.column("day", count))
    asks_when = bool(re.match(r"(?i)\W*(?:when|how long)\b", question))
    score += (0.6 + 1.4 * asks_when) * column("tells_time")

    # Whatever the question, news is worth more than small talk. It tends to come early in a day's talk.
    score += 0.4 * np.log1p(column("new_words")) + 0.35 * column("personal") - 0.5 * asks
    score += 0.35 * (column("place") < 4) * (column("day") > 0)
    result: Scores = score - 0.7 * np.log(
        column("tokens").clip(12, 120)
    )  # A long message takes the room of several short.
    return result


def _standard(values: NDArray[np.floating]) -> Scores:
    """In standard deviations from the mean, so that unlike measures can be added."""
    return np.asarray((values - values.mean()) / (values.std() + 1e-6), float)


def _neighbour(values: Scores, sitting: NDArray[np.int32], distance: int) -> Scores:
    """Each message gets the value of the one `distance` before it, if that was in the same sitting."""
    other = np.arange(len(values)) - distance
    inside = np.clip(other, 0, len(values) - 1)
    return np.where((other == inside) & (sitting[inside] == sitting), values[inside], 0)


def _from_that_time(question: str, days: NDArray[np.int32]) -> Scores:
    """Things are told when they happen, or within about a week."""
    bonus = np.zeros(len(days))
    if not (found := _DATE.search(question)) or not days.any():
        return bonus
    month, day = _MONTHS.index(found[2].capitalize()) + 1, found[1] or found[3]
    years = (
        [int(found[4])] if found[4] else {date.fromordinal(each).year for each in np.unique(days[days > 0])}
    )
    for year in filter(None, years):
        since = days - date(year, month, 1).toordinal()
        bonus += 2.8 * ((since >= 0) & (since <= 38))
        if day:
            bonus += 2.1 * ((since >= int(day) - 2) & (since <= int(day) + 6))
    return bonus
