"""An error in a strategy is explained on the page, so that you can switch to another."""

import traceback
from collections.abc import Callable
from pathlib import Path

from memory.context import Context
from memory.errors import LabError, StrategyFailed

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
    return context
