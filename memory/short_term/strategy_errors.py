"""An error in a strategy is explained on the page, so that you can switch to another."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from memory.context import Context, Source
from memory.errors import LabError, StrategyFailed
from memory.log import Log
from memory.transcript import Turn

# The tests empty this, so that a fault of ours cannot hide here.
EXPLAINED = (Exception,)


def explained(strategy: Callable[..., Context], *arguments: object) -> Context:
    """Run the strategy. If it fails, say how, and at which of its lines."""
    try:
        context = strategy(*arguments)
    except StrategyFailed:
        raise
    except (LabError, *EXPLAINED) as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = ""
        for frame in frames[1:2]:  # A call with the wrong arguments has no such frame.
            place = f" at line {frame.lineno} of {Path(frame.filename).name}"
        kind = "" if isinstance(error, LabError) else f"{type(error).__name__}: "
        raise StrategyFailed(f"The strategy failed{place}. {kind}{error}") from error
    if not isinstance(context, Context):
        raise StrategyFailed(
            f"The strategy returned {type(context).__name__}, and not a context. End it "
            "with: return context.with_turns(…)"
        )
    return _checked(context)


def _checked(context: Context) -> Context:
    """A strategy may give its turns as a list, or in any other way."""
    for part in (*context.notes, *context.spans):
        if getattr(part, "source", None) not in get_args(Source):
            names = ", ".join(get_args(Source))
            wrong = f"There is no source “{getattr(part, 'source', part)}”."
            raise StrategyFailed(f"The strategy failed. {wrong} Choose from {names}.")
    if all(isinstance(x.turns, Log) and isinstance(x.why, str) for x in context.spans):
        return context

    spans = []
    for span in context.spans:
        turns = Log(span.turns if isinstance(span.turns, Iterable) else [None])
        if not (all(isinstance(x, Turn) for x in turns) and isinstance(span.why, str)):
            advice = "with_turns takes a source, whole turns, and why, in words."
            raise StrategyFailed(f"The strategy failed. {advice}")
        spans += [replace(span, turns=turns)] if turns else []
    return replace(context, spans=tuple(spans))
