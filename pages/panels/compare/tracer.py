"""The fact tracer's grid: where a phrase was in each lane's request, turn by turn."""

from collections.abc import Mapping

from memory.activities.insight.tracer import PLACES, trace
from memory.history import History
from pages.panels.markup import chip, table, tag, text

TURNS_SHOWN = 60


def grid(lanes: Mapping[str, History], phrase: str) -> str:
    if not phrase or not any(history.exchanges for history in lanes.values()):
        return tag(
            "hint", "Send a message or play a script, then choose a phrase to trace."
        )
    traces = {
        name: trace(history, phrase, TURNS_SHOWN) for name, history in lanes.items()
    }
    turns = sorted({turn for places in traces.values() for turn in places})
    rows = [
        [f"<b>{text(name)}</b>"]
        + [chip(PLACES[places[t]], places[t]) if t in places else "" for t in turns]
        for name, places in traces.items()
    ]
    limits = (
        "Matching ignores case and spacing, and takes whole words. It does not see "
        "paraphrase."
    )
    return tag(
        "grid",
        table(["Lane", *(f"Turn {turn}" for turn in turns)], rows),
        tag("hint", limits),
    )
