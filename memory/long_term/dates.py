"""“Tomorrow” is true for a day.

So a plan is stored with the date that it means, and expires after it. Only words that
always point ahead count: "on Friday" may be a plan, a habit or a memory.
"""

import re
from datetime import date, datetime, time, timedelta

_WEEKDAY = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
WEEKDAYS = tuple(_WEEKDAY.split("|"))
DAY = rf"\b(?:tomorrow|today|tonight|{_WEEKDAY})\b"
_RELATIVE = (
    rf"(?i)\b(?:(?:next|last|this) (?:week|weekend|month|year)|ago|yesterday)\b|"
    rf"(?<!every ){DAY}|\bin \w+ (?:day|week)s?\b"
)


def day_meant(text: str, now: datetime) -> date | None:
    """In this computer's time zone.

    >>> day_meant("my exam is next Friday", datetime(2027, 1, 4, 12))
    datetime.date(2027, 1, 8)
    """
    text, today = text.lower(), now.astimezone().date()
    if named := re.search(rf"\bnext ({_WEEKDAY})\b", text):
        days = (WEEKDAYS.index(named[1]) - today.weekday()) % 7 or 7
    elif named := re.search(r"\b(day after )?tomorrow\b", text):
        days = 2 if named[1] else 1
    else:
        return None
    return today + timedelta(days=days)


def expiry(text: str, now: datetime) -> datetime | None:
    """When a plan is surely over. "Next week" names no day, but it does end."""
    last_day, today = day_meant(text, now), now.astimezone().date()
    if not last_day and re.search(r"(?i)\bnext week(?:end)?\b", text):
        last_day = today + timedelta(days=13 - today.weekday())
    if not last_day:
        return None
    return datetime.combine(last_day + timedelta(days=1), time()).astimezone()


def depends_on_the_day(text: str) -> bool:
    """Such a fact is sent with the day on which it was said."""
    return re.search(_RELATIVE, text) is not None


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
