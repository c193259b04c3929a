"""Under each request: the model, its reply, and why it knew or did not."""

from collections.abc import Sequence

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import verdict
from memory.history import History
from pages.panels import tracer
from pages.panels.in_flight import progress
from pages.panels.markup import bold, caution, hint, tag, text
from pages.panels.overview.lanes import Shown
from pages.panels.verdict import verdict_line

TURNS_TRACED = 4


class Replies:
    """Call it for the markup. Only a reply that is on its way is worked out again."""

    def __init__(self, lanes: Sequence[Shown], phrase: str) -> None:
        self._lanes, self._phrase = lanes, phrase
        self._finished = [self._outcome(lane) for lane in lanes]
        pasts = {
            x.worker.settings.strategy.capitalize(): x.worker.history for x in lanes
        }
        self._traced = _traced(pasts, phrase)

    def __call__(self) -> str:
        parts = [self._traced]
        for lane, outcome in zip(self._lanes, self._finished, strict=True):
            if not lane.answered and (live := lane.worker.live):
                words = tag("reply working", text(live.reply))
                outcome = tag("outcome question", words, progress(lane.worker))
            verb = "saw" if lane.answered else "sees"
            verb = verb if lane.is_sent else "will see"
            parts.append(
                tag("", tag("model", f"The model {verb} only this box"), outcome)
            )
        return tag("three replies", *parts)

    def _outcome(self, lane: Shown) -> str:
        if not (last := lane.answered):
            return tag("outcome plain", hint("Its reply will appear here."))
        if not lane.is_sent:
            again = f"The request has changed. Press {bold('Ask again')} to send it."
            return tag("outcome question", again, hint(f"Before: {last.turn.reply}"))
        history, kind, judged = lane.worker.history, "plain", ""
        if len(history.exchanges) >= last.turn.id and (
            asked := asked_for(history, last.turn.id)
        ):
            found = verdict(history, last.turn.id, asked)
            kind = "good" if found.sent and found.used else "bad"
            judged = verdict_line(found, asked)
        reply = tag("reply", text(last.turn.reply, self._phrase))
        return tag(f"outcome {kind}", reply, judged, caution(last.call.answer.warning))


def _traced(pasts: dict[str, History], phrase: str) -> str:
    if not (phrase and any(past.exchanges for past in pasts.values())):
        return tag("traced")
    title = tag("", f"Where was “{text(phrase[:40])}” in each request?")
    return tag("traced", title, tracer.grid(pasts, phrase, TURNS_TRACED))
