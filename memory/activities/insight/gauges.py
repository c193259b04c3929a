"""Four signs of a conversation's health. The thresholds are only rules of thumb."""

from collections import defaultdict
from dataclasses import dataclass

from memory.history import History
from memory.short_term.guard.statements import Statement, statements
from memory.text.words import keywords


@dataclass(frozen=True)
class Gauge:
    name: str
    unit: str
    threshold: float
    meaning: str


_GROWTH = "The last request against the one before. Even full history passes in time."
_USED = "The last request as a share of the budget, or of the model's limit."
_LATENCY = "Measured, from sending the last request to the end of its reply."
GAUGES = (
    Gauge("Request growth", "%", 15, _GROWTH),
    Gauge("Context used", "%", 70, _USED),
    Gauge("Latency", "s", 2, _LATENCY),
    Gauge("Repeats", "%", 5, "Turns in which the user had to say something again."),
)


def readings(history: History, max_request_tokens: int) -> tuple[float | None, ...]:
    """One for each of GAUGES, or None where there is nothing to measure yet."""
    calls = [exchange.call for exchange in history.exchanges if not exchange.borrowed]
    if not calls:
        return (None,) * len(GAUGES)
    sizes = [call.context.tokens for call in calls[-2:]]
    return (
        100 * (sizes[1] / sizes[0] - 1) if len(sizes) == 2 else None,
        100 * sizes[-1] / max_request_tokens,
        calls[-1].seconds,
        100 * len(repeats(history)) / len(history.transcript),
    )


def repeats(history: History) -> list[int]:
    """The turns that state something which an earlier turn had stated."""
    earlier: dict[frozenset[str], list[Statement]] = defaultdict(list)
    found = []
    for turn in history.transcript:
        said = statements(turn.question, turn.id)
        alike = [(old, new) for new in said for old in earlier[_gist(new)][-20:]]
        if any(_is_same_subject(old, new) for old, new in alike):
            found.append(turn.id)
        for statement in said:
            earlier[_gist(statement)].append(statement)
    return found


def _is_same_subject(old: Statement, new: Statement) -> bool:
    first, second = set(keywords(old.text)), set(keywords(new.text))
    return first <= second or second <= first


def _gist(statement: Statement) -> frozenset[str]:
    return frozenset(value.casefold() for value in statement.values or statement.points)
