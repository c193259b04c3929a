"""The fact tracer: where a phrase was in each request, and the verdict on a reply."""

import re
from collections.abc import Mapping

from memory.activities.insight.tracer import PLACES, Place, Verdict, trace
from memory.history import Exchange, History
from pages.panels.markup import bold, chip, good_or_bad, hint, table, tag, text

TURNS_SHOWN = 60


def grid(lanes: Mapping[str, History], phrase: str, last: int = TURNS_SHOWN) -> str:
    if not phrase or not any(history.exchanges for history in lanes.values()):
        return hint("Send a message or play a script, then choose a phrase to follow.")
    traces = {name: trace(lanes[name], phrase, last) for name in lanes}
    turns = sorted({turn for places in traces.values() for turn in places})
    rows = []
    for name, places in traces.items():
        chips = {
            turn: chip(_short(place), place)
            + _under(lanes[name].exchanges[turn - 1], name)
            for turn, place in places.items()
        }
        rows.append([bold(name), *(chips.get(turn, "") for turn in turns)])
    header = ["", *(f"Turn {turn}" for turn in turns)]
    return tag("grid", table(header, rows))


def _short(place: Place) -> str:
    return (
        place if place == "waiting" else re.sub("^in (the|a|your) ", "", PLACES[place])
    )


def _under(exchange: Exchange, lane_name: str) -> str:
    """A lane is named for its present strategy, and may have had another."""
    strategy = exchange.settings.strategy.capitalize()
    return "" if exchange.borrowed or strategy in lane_name else hint(strategy)


def verdict_line(verdict: Verdict, phrase: str, *, is_asked_for: bool) -> str:
    """Unless the question is known to ask for the phrase, the reply need not have it."""
    if verdict.place == "sealed":
        reply = f"The reply {'has' if verdict.used else 'does not have'} “{phrase}”."
        why = f" Only the server can read its compacted item. {reply}"
        return tag("verdict", chip("? Cannot be seen"), text(why))
    if verdict.sent:
        missed = "✗ Sent, and the model missed it"
        mark = good_or_bad(verdict.used, "✓ Sent and used", missed)
        if not (verdict.used or is_asked_for):
            mark = chip("Sent, and not in the reply")
        return tag("verdict", mark, text(f" “{phrase}” was {PLACES[verdict.place]}."))
    guessed = "is in the reply all the same, so the model knew it or guessed it."
    why = guessed if verdict.used else f"was {verdict.reason}."
    if verdict.invented and is_asked_for:
        why += f" Nothing in the request supports “{verdict.invented[0]}”."
    return tag("verdict", chip("✗ Not sent", "bad"), text(f" “{phrase}” {why}"))
