"""The rolling window: as many whole turns as fit, counted back from the newest."""

import math

from memory.context import Context
from memory.log import Log
from memory.settings import Settings
from memory.short_term.steps import last_steps
from memory.transcript import Transcript


def window_start(turns: Transcript, settings: Settings, rest: Context) -> int:
    """The index of the oldest turn in the window.

    `rest` is what the request already holds.

    This returns an index because the obvious `turns[-n:]` has a trap: for n = 0 it is
    every turn.
    """
    turns_left = _or_no_limit(settings.max_turns)
    messages_left = _or_no_limit(settings.max_messages)
    steps_left = _or_no_limit(settings.max_steps)
    tokens_left = _or_no_limit(settings.max_tokens) - rest.tokens

    start = len(turns)
    for turn in reversed(turns):
        turns_left -= 1
        messages_left -= len(turn.sent)
        steps_left -= len(turn.step_starts)
        tokens_left -= rest.counter.turn(turn)
        if min(turns_left, messages_left, steps_left, tokens_left) < 0:
            break
        start -= 1
    return start


def window(
    turns: Transcript, start: int, settings: Settings, rest: Context
) -> Transcript:
    """The turns from `start`. A window in steps also takes what fits of the one before."""
    whole = turns[start:]
    if settings.max_steps is None or not start:
        return whole  # Only an agent's log goes further.
    before = turns[start - 1]
    steps_left = settings.max_steps - sum(len(turn.step_starts) for turn in whole)
    most = min(steps_left, len(before.step_starts) - 1)
    for count in range(most, 0, -1):
        longer = Log([last_steps(before, count), *whole])
        if window_start(longer, settings, rest) == 0:
            return longer
    return whole


def _or_no_limit(limit: int | None) -> float:
    return math.inf if limit is None else limit
