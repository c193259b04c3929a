"""The rolling window: as many whole turns as fit, counted back from the newest."""

import math

from memory.context import Context
from memory.settings import Settings
from memory.transcript import Transcript


def window_start(turns: Transcript, settings: Settings, rest: Context) -> int:
    """The index of the oldest turn in the window. `rest` is what else is being sent.

    It is an index because `turns[-n:]` has a trap: for n = 0 it is every turn.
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


def _or_no_limit(limit: int | None) -> float:
    return math.inf if limit is None else limit
