"""A question that names a month or a day is likely to be about what was said then."""

import calendar
import re
from datetime import date

import numpy as np
from numpy.typing import NDArray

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


def said_around_then(question: str, days: NDArray[np.int32]) -> NDArray[np.float64]:
    """A bonus for each of `days`.

    Things are told when they happen, or within about a week.
    """
    bonus = np.zeros(len(days))
    if not (found := _DATE.search(_MAY_I.sub(" ", question))) or not days.any():
        return bonus
    month, day = _MONTHS.index(found[2].capitalize()) + 1, found[1] or found[3]
    years = (
        [int(found[4])]
        if found[4]
        else {date.fromordinal(each).year for each in np.unique(days[days > 0])}
    )
    for year in filter(None, years):
        since = days - date(year, month, 1).toordinal()
        bonus += 2.8 * ((since >= 0) & (since <= 38))
        if day:
            bonus += 2.1 * ((since >= int(day) - 2) & (since <= int(day) + 6))
    return bonus
