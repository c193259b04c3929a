"""Under each request: the model, its reply, and why it knew or did not."""

from collections.abc import Sequence

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import verdict
from memory.history import History
from pages.panels import tracer
from pages.panels.in_flight import progress, working
from pages.panels.markup import bold, caution, hint, tag, text
from pages.panels.overview.lanes import Shown
from pages.panels.tracer import verdict_line
from pages.panels.turns import borrowed

TURNS_TRACED = 4


class Replies:
    """Call it for the markup. Only the work that is going on is worked out again."""

    def __init__(self, lanes: Sequence[Shown], phrase: str) -> None:
        self._lanes, self._phrase = lanes, phrase
        self._finished = [self._outcome(shown) for shown in lanes]
        names = [shown.lane.settings.strategy.capitalize() for shown in lanes]
        if len(set(names)) < len(names):
            names = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        pasts = [shown.lane.history for shown in lanes]
        self._traced = _traced(dict(zip(names, pasts, strict=True)), phrase)

    def __call__(self) -> str:
        parts = [self._traced]
        for shown, (kind, outcome) in zip(self._lanes, self._finished, strict=True):
            if shown.lane.is_replying:
                kind, outcome = "question", working(shown.lane.live)
            else:
                outcome += progress(shown.lane.live)
            verb = "saw" if shown.answered else "sees"
            verb = verb if shown.is_sent else "will see"
            model = tag("model", f"The model {verb} only this box")
            parts.append(tag("", model, tag(f"outcome {kind}", outcome)))
        return tag("three replies", *parts)

    def _outcome(self, shown: Shown) -> tuple[str, str]:
        """A class for its colour, and its markup."""
        if not (last := shown.answered):
            return "plain", hint("Its reply will appear here.")
        again = f"Press {bold('Ask again')} to send it."
        if last.borrowed and last.borrowed.error:
            return "bad", borrowed(last)
        if last.borrowed:
            lead = "This request has not been answered."
            return "question", f"{lead} {again}{borrowed(last)}{hint(last.turn.reply)}"
        if not shown.is_sent:
            before = hint(f"Before: {last.turn.reply}")
            return "question", f"The request has changed. {again}{before}"
        history, kind, judged = shown.lane.history, "plain", ""
        if asked := asked_for(history, last.turn.id):
            found = verdict(history, last.turn.id, asked)
            kind = "good" if found.sent and found.used else "bad"
            judged = verdict_line(found, asked)
        reply = tag("reply", text(last.turn.reply, self._phrase))
        return kind, reply + judged + caution(last.call.answer.warning)


def _traced(pasts: dict[str, History], phrase: str) -> str:
    if not (phrase and any(past.exchanges for past in pasts.values())):
        return tag("traced")
    title = tag("", f"Where was “{text(phrase[:40])}” in each request?")
    return tag("traced", title, tracer.grid(pasts, phrase, TURNS_TRACED))
