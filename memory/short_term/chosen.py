"""From the name in the settings to a strategy, and calling it safely."""

from collections import ChainMap
from collections.abc import Callable, Iterator

from memory.context import Context
from memory.errors import LabError
from memory.extras import with_extras
from memory.models.relevance import FindEmbed
from memory.models.responder import Responder
from memory.settings import Settings
from memory.short_term import steps
from memory.short_term.further import FURTHER
from memory.short_term.hosted import compacted
from memory.short_term.strategies import STRATEGIES, Strategy
from memory.short_term.strategy_errors import explained
from memory.short_term.summarizer import refreshed
from memory.short_term.summary import Summary
from memory.transcript import Transcript

ALL_STRATEGIES = ChainMap(FURTHER, STRATEGIES)  # It lists the second table first.

# A mistake in a row stops the start, and says why.
for name, row in STRATEGIES.items():
    if not isinstance(row, Strategy):
        raise LabError(f'Write the row as "{name}": Strategy({name}, "What it sends.")')


def strategy_of(settings: Settings) -> Strategy:
    if settings.strategy in ALL_STRATEGIES:
        return ALL_STRATEGIES[settings.strategy]
    names = ", ".join(ALL_STRATEGIES)
    raise LabError(f"There is no strategy “{settings.strategy}”. Choose from {names}.")


def add_past(
    context: Context,
    turns: Transcript,
    summary: Summary,
    settings: Settings,
    model: Responder,
    find_embed: FindEmbed,
) -> Context:
    """Call the strategy. A mistake in it is explained, and does not crash the app."""
    function = strategy_of(settings).function
    if settings.strategy in FURTHER:
        context = with_extras(
            context,
            model_limit=model.room,
            can_unseal=model.can_compact,
            find_embed=find_embed,
        )

    turns = steps.with_old_results_cleared(turns, settings.keep_results)
    whole = explained(
        function, context, turns, summary, steps.in_turns(turns, settings)
    )
    if settings.strategy == "trim" and settings.max_steps:
        return steps.with_part_of_a_turn(whole, turns, settings)
    return whole


def summarizer_of(settings: Settings) -> Callable[..., Iterator[Summary]]:
    return compacted if settings.strategy == "hosted" else refreshed


def starts_summarizing(before: Settings, after: Settings) -> bool:
    """Whether a switch leaves turns waiting for a summary that was not being kept."""
    is_the_same = summarizer_of(before) is summarizer_of(after)
    was_kept = strategy_of(before).has_summary and is_the_same
    return strategy_of(after).has_summary and not was_kept
