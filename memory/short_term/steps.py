"""In an agent's log, one turn can hold fifty tool calls. These views look inside it."""

from dataclasses import replace

from memory.context import Context
from memory.log import Log
from memory.settings import Settings
from memory.short_term.window import window_start
from memory.transcript import Transcript, Turn

CLEARED = "(Tool result cleared. Call the tool again if it is needed.)"


def last_steps(turn: Turn, count: int) -> Turn:
    """What the user asked, and the last steps. No call is parted from its result."""
    starts = turn.step_starts
    kept = turn.messages[starts[max(0, len(starts) - count)] :]
    return Turn(turn.id, turn.messages[: starts[0]] + kept)


def window_in_steps(
    turns: Transcript, start: int, settings: Settings, rest: Context
) -> Transcript:
    """The turns from `start`, and the last steps of the one before that still fit."""
    whole = turns[start:]
    if not (start and settings.max_steps):
        return whole
    before = turns[start - 1]
    steps_left = settings.max_steps - sum(len(turn.step_starts) for turn in whole)
    most = min(steps_left, len(before.step_starts) - 1)
    for count in range(most, 0, -1):
        longer = Log([last_steps(before, count), *whole])
        if window_start(longer, settings, rest) == 0:
            return longer
    return whole


def with_old_results_cleared(turns: Transcript, keep: int | None) -> Transcript:
    """Every call stays, so the model knows what it has done. Only the last `keep`
    results stay whole, and any that is shorter than the placeholder.
    """
    if keep is None:
        return turns
    known = turns.shared.get("cleared", ())
    if known[:2] != (len(turns), keep):
        known = turns.shared["cleared"] = (len(turns), keep, _cleared(turns, keep))
    view: Transcript = known[2]
    return view


def _cleared(turns: Transcript, keep: int) -> Transcript:
    old = sum(m.tool == "result" for turn in turns for m in turn.messages) - keep
    result = []
    for turn in turns:
        messages = []
        for message in turn.messages:
            if message.tool == "result":
                old -= 1
                if old >= 0 and len(message.text) > len(CLEARED):
                    message = replace(message, text=CLEARED)
            messages.append(message)
        result.append(Turn(turn.id, tuple(messages)))
    return turns if result == list(turns) else Log(result)
