"""Under each request: the model, its reply, and why it knew or did not."""

from collections.abc import Sequence

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import verdict
from memory.history import History
from pages.panels import tracer
from pages.panels.in_flight import working
from pages.panels.markup import bold, caution, hint, tag, text
from pages.panels.overview.lanes import Shown
from pages.panels.tracer import verdict_line

TURNS_TRACED = 4


class Replies:
    """Call it for the markup. Only a reply that is on its way is worked out again."""

    def __init__(self, lanes: Sequence[Shown], phrase: str) -> None:
        self._lanes, self._phrase = lanes, phrase
        self._finished = [self._outcome(lane) for lane in lanes]
        workers = [lane.worker for lane in lanes]
        pasts = {each.settings.strategy.capitalize(): each.history for each in workers}
        self._traced = _traced(pasts, phrase)

    def __call__(self) -> str:
        parts = [self._traced]
        for lane, outcome in zip(self._lanes, self._finished, strict=True):
            if not lane.answered and lane.worker.busy:
                outcome = tag("outcome question", working(lane.worker))
            verb = "saw" if lane.answered else "sees"
            verb = verb if lane.is_sent else "will see"
            model = tag("model", f"The model {verb} only this box")
            parts.append(tag("", model, outcome))
        return tag("three replies", *parts)

    def _outcome(self, lane: Shown) -> str:
        if not (last := lane.answered):
            return tag("outcome plain", hint("Its reply will appear here."))
        if not lane.is_sent:
            again = f"The request has changed. Press {bold('Ask again')} to send it."
            return tag("outcome question", again, hint(f"Before: {last.turn.reply}"))
        history, kind, judged = lane.worker.history, "plain", ""
        is_there = len(history.exchanges) >= last.turn.id  # Another tab may undo it.
        if is_there and (asked := asked_for(history, last.turn.id)):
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
