"""In an agent's log, one turn can hold fifty tool calls. These views look inside it."""

from dataclasses import replace

from memory.context import Context
from memory.imported import ImportedTurn
from memory.log import Log, as_log
from memory.settings import Settings
from memory.short_term.strategies import IN_WINDOW, window_start
from memory.transcript import Transcript, Turn

CLEARED = "(Tool result cleared. Call the tool again if it is needed.)"


def steps_in(turn: Turn) -> int:
    return len(turn.step_starts) if isinstance(turn, ImportedTurn) else 1


def last_steps(turn: Turn, count: int) -> Turn:
    """What the user asked, and the last steps. No call is parted from its result."""
    whole = ImportedTurn.of(turn)
    starts = whole.step_starts
    kept = whole.messages[starts[max(0, len(starts) - count)] :]
    return ImportedTurn(turn.id, whole.messages[: starts[0]] + kept)


def in_turns(turns: Transcript, settings: Settings) -> Settings:
    """A window in steps, as the number of whole turns that fit in it."""
    if (steps_left := settings.max_steps) is None:
        return settings
    count = 0
    for turn in reversed(turns):
        steps_left -= steps_in(turn)
        if steps_left < 0:
            break
        count += 1
    return replace(
        settings, max_turns=min(x for x in (count, settings.max_turns) if x is not None)
    )


def with_part_of_a_turn(
    trimmed: Context, turns: Transcript, settings: Settings
) -> Context:
    """Trim's window, after the last steps of the turn before it that still fit."""
    whole, rest = trimmed.turns_from("window"), replace(trimmed, spans=())
    if len(whole) == len(turns):
        return trimmed
    before = turns[-len(whole) - 1]
    steps_left = (settings.max_steps or 0) - sum(map(steps_in, whole))
    for count in range(min(steps_left, steps_in(before) - 1), 0, -1):
        longer = Log([last_steps(before, count), *whole])
        if window_start(longer, settings, rest) == 0:
            return rest.with_turns("window", longer, IN_WINDOW)
    return trimmed


def with_old_results_cleared(turns: Transcript, keep: int | None) -> Transcript:
    """Every call stays, so the model knows what it has done. Only the last `keep`
    results stay whole, and any that is shorter than the placeholder.
    """
    if keep is None:
        return turns
    shared = as_log(turns).shared
    known = shared.get("cleared", ())
    if known[:2] != (len(turns), keep):
        known = shared["cleared"] = (len(turns), keep, _cleared(turns, keep))
    view: Transcript = known[2]
    return view


def _cleared(turns: Transcript, keep: int) -> Transcript:
    imported = list(map(ImportedTurn.of, turns))
    old = sum(m.tool == "result" for turn in imported for m in turn.messages) - keep
    result = []
    for turn in imported:
        messages = []
        for message in turn.messages:
            if message.tool == "result":
                old -= 1
                if old >= 0 and len(message.text) > len(CLEARED):
                    message = replace(message, text=CLEARED)
            messages.append(message)
        result.append(ImportedTurn(turn.id, tuple(messages)))
    return turns if result == imported else Log(result)
