"""“Tomorrow” is true for a day.

So a plan is stored with the date that it means, and expires after it.
"""

import re
from datetime import date, datetime, time, timedelta

_WEEKDAY = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
WEEKDAYS = tuple(_WEEKDAY.split("|"))
DAY = rf"\b(?:(?:the )?day after tomorrow|tomm?orr?ow|tmrw?|today|tonight|{_WEEKDAY})\b"
_NUMBERS = {
    "a": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "ten": 10,
}
_AHEAD = re.compile(rf"\bin (\d{{1,3}}|{'|'.join(_NUMBERS)}) (day|week)s?\b")
# A habit, a date that comes back each year, or the past.
_NO_PLAN = re.compile(
    r"\b(?:every|each|always|usually|never|favou?rite|birthday|anniversary|last|"
    r"since|was|were|had|did|went|(?:i|we) \w+[^e]ed|like|love|hate|"
    rf"(?:{_WEEKDAY}) (?:to|and|through|\w+ings|nights))\b"
)


def day_meant(text: str, now: datetime) -> date | None:
    """In this computer's time zone. A weekday is the next one to come.

    >>> day_meant("my exam is on Friday", datetime(2027, 1, 4, 12))
    datetime.date(2027, 1, 8)
    """
    text, today = text.lower(), now.astimezone().date()
    if ahead := _AHEAD.search(text):
        count = _NUMBERS.get(ahead[1]) or int(ahead[1])
        days = 7 * count if ahead[2] == "week" else count
    elif not (named := re.search(DAY, text)):
        return None
    elif named[0] in WEEKDAYS:
        days = (WEEKDAYS.index(named[0]) - today.weekday()) % 7 or 7
    elif named[0] in ("today", "tonight"):
        days = 0
    else:
        days = 2 if "after" in named[0] else 1
    return None if _NO_PLAN.search(text) else today + timedelta(days=days)


def expiry(text: str, now: datetime) -> datetime | None:
    """When a plan is surely over. "Next week" names no day, but it does end."""
    last_day, today = day_meant(text, now), now.astimezone().date()
    is_next_week = re.search(r"(?i)\bnext week(?:end)?\b", text)
    if not last_day and is_next_week and not _NO_PLAN.search(text.lower()):
        last_day = today + timedelta(days=13 - today.weekday())
    if not last_day:
        return None
    return datetime.combine(last_day + timedelta(days=1), time()).astimezone()


def depends_on_the_day(text: str) -> bool:
    relative = (
        r"(?i)\b(?:(?:next|last|this) (?:week|weekend|month|year|summer|winter)|ago|"
        r"tomorrow|yesterday)\b"
    )
    return re.search(relative, text) is not None


def spelt(iso: str) -> str:
    """What a person typed in its place is left as it is.

    >>> spelt("2027-01-08")
    'Friday 8 January 2027'
    """
    try:
        day = datetime.fromisoformat(iso).astimezone()
    except (ValueError, OverflowError, OSError):
        return iso
    return f"{day:%A} {day.day} {day:%B %Y}"
