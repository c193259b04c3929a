"""The fact tracer's grid: where a phrase was in each lane's request, turn by turn."""

import re
from collections.abc import Mapping

from memory.activities.insight.tracer import PLACES, trace
from memory.history import History
from pages.panels.markup import bold, chip, hint, table, tag

TURNS_SHOWN = 60


def grid(lanes: Mapping[str, History], phrase: str, last: int = TURNS_SHOWN) -> str:
    if not phrase or not any(history.exchanges for history in lanes.values()):
        return hint("Send a message or play a script, then choose a phrase to follow.")
    traces = {name: trace(lanes[name], phrase, last) for name in lanes}
    turns = sorted({turn for places in traces.values() for turn in places})
    rows = []
    for name, places in traces.items():
        chips = {
            turn: chip(re.sub("^in (the|a|your) ", "", PLACES[place]), place)
            for turn, place in places.items()
        }
        rows.append([bold(name), *(chips.get(turn, "") for turn in turns)])
    header = ["", *(f"Turn {turn}" for turn in turns)]
    return tag("grid", table(header, rows))
