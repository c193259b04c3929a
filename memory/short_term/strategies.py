"""The strategies. Each gets a context that holds the instructions, the facts and the
question, and adds its view of the past.

In the notebook, this is the function `choose`. None of them changes the transcript,
so you can switch at any moment and lose nothing.

To add your own, write a function like this, and give it a row in `STRATEGIES`:

    def first(context, turns, summary, settings):
        return context.with_turns("chosen", turns[:1], "It came first.")

    "first": Strategy(first, "First sends only the first turn."),

`turns` is like a tuple, and starts empty. Each has a `.question` and a `.reply`.
`summary.lines` are notes on the first turns, and `summary.covers` says on how many.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from memory.context import Context
from memory.settings import Settings
from memory.short_term.summary import Summary
from memory.transcript import Transcript

IN_WINDOW = "Recent enough to be in the window."


def none(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send nothing of the past. This is all that a model has by itself."""
    return context


def full(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send every turn. Nothing is forgotten, and each request is longer."""
    return context.with_turns("window", turns, "Full history sends every turn.")


def trim(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send the last few turns. It needs no extra call, and it forgets everything older."""
    start = window_start(turns, settings, context)
    recent = turns[start:]
    return context.with_turns("window", recent, IN_WINDOW)


def summarize(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send notes on the older turns, and the last few word for word.

    This only sends the notes. `refresh` in conversation.py writes them, which costs extra
    calls and loses detail.
    """
    if summary.lines:
        context = context.with_note(summary.as_note())
    start = window_start(turns, settings, context)
    # A turn can leave the window before the next refresh. Unless we send it meanwhile,
    # it is lost.
    waiting = turns[summary.covers : start]
    why = "Out of the window, and not yet in the summary."
    context = context.with_turns("waiting", waiting, why)
    return context.with_turns("window", turns[start:], IN_WINDOW)


def window_start(turns: Transcript, settings: Settings, rest: Context) -> int:
    """Where the window starts: as many whole turns as fit, counted back from the newest.

    `rest` is what else is being sent. We return an index because `turns[-n:]` has a
    trap: for n = 0 it is every turn.
    """
    turns_left = _or_no_limit(settings.max_turns)
    messages_left = _or_no_limit(settings.max_messages)
    tokens_left = _or_no_limit(settings.max_tokens) - rest.tokens

    start = len(turns)
    for turn in reversed(turns):
        turns_left -= 1
        messages_left -= len(turn.sent)
        tokens_left -= rest.counter.turn(turn)
        if min(turns_left, messages_left, tokens_left) < 0:
            break
        start -= 1
    return start


def _or_no_limit(limit: int | None) -> float:
    return math.inf if limit is None else limit


@dataclass(frozen=True)
class Strategy:
    function: Callable[[Context, Transcript, Summary, Settings], Context]
    about: str  # Shown above the request.
    has_window: bool = False  # Whether the window's settings apply to it.
    has_summary: bool = False  # Whether its waiting turns are summarized.


STRATEGIES = {
    "none": Strategy(none, "None sends nothing of the past."),
    "full": Strategy(
        full, "Full sends every turn, so each request is longer than the last."
    ),
    "trim": Strategy(
        trim, "Trim sends only the window: the last few turns.", has_window=True
    ),
    "summarize": Strategy(
        summarize,
        "Summarize sends the window, and notes on what came before it.",
        has_window=True,
        has_summary=True,
    ),
}
