"""The strategies. Each gets a context that holds the instructions, the facts and the
question, and adds its view of the past.

None of them changes the transcript, so you can switch at any moment and lose nothing.
To add your own, write a function like this, and give it a row in `STRATEGIES`:

    def first(context, turns, summary, settings):
        return context.with_turns("chosen", turns[:1], "It came first.")

    "first": Strategy(first, "First sends only the first turn."),

`turns` is like a tuple, and starts empty. Each has a `.question` and a `.reply`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memory.context import Context
from memory.errors import LabError
from memory.parts import Source, check_source
from memory.settings import Settings
from memory.short_term.hosted import compacted
from memory.short_term.own.strategy import mine
from memory.short_term.steps import window_in_steps, with_old_results_cleared
from memory.short_term.strategy_errors import explained
from memory.short_term.summarizer import refreshed
from memory.short_term.summary import Summary
from memory.short_term.window import window_start
from memory.transcript import Transcript

RETRIEVE_TOKENS = 1000  # Its budget, unless one is set.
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
    """Send the last few turns. It is free, and it forgets everything older."""
    start = window_start(turns, settings, context)
    recent = turns[start:]
    if settings.max_steps is not None:  # Only an agent's log is measured in steps.
        recent = window_in_steps(turns, start, settings, context)
    return context.with_turns("window", recent, IN_WINDOW)


def summarize(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send notes on the older turns, and the last few word for word.

    It costs extra calls, and loses nuance.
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


# Those four are the whole idea. The next two go further.


def retrieve(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Send a short window, and the older messages that best match the question.

    It scales, and it can pick wrongly.
    """
    if settings.max_turns is None and settings.max_messages is None:
        settings = replace(settings, max_turns=2)  # Or the window takes all the budget.
    start = window_start(turns, settings, context)
    context = context.with_turns("window", turns[start:], IN_WINDOW)
    if start == 0 or not context.question.strip():
        return context
    # Imported late, because it needs NumPy, which would slow every start.
    from memory.short_term.retrieval.choosing import with_retrieved

    budget = min(settings.max_tokens or RETRIEVE_TOKENS, context.extras.model_limit)
    return with_retrieved(context, turns[:start], budget, context.extras.find_embed())


def hosted(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Summarize, with the server's sealed item in place of notes that we can read."""
    sealed = summary.sealed if context.extras.can_unseal else None
    covered = Summary(covers=sealed.covers if sealed else 0)
    return summarize(context.with_extras(sealed=sealed), turns, covered, settings)


@dataclass(frozen=True)
class Strategy:
    function: Callable[[Context, Transcript, Summary, Settings], Context]
    about: str  # Shown above the request.
    has_window: bool = False  # Whether the window's settings apply to it.
    has_summary: bool = False  # Whether its waiting turns are summarized.
    colour_of: Source = "state"  # A source in parts.py, whose colour it has in a chart.
    make_summaries: Callable[..., Iterator[Summary]] = refreshed

    def add_past(
        self, context: Context, turns: Transcript, summary: Summary, settings: Settings
    ) -> Context:
        """Call the function. A mistake in it is explained, and does not crash the app."""
        turns = with_old_results_cleared(turns, settings.keep_results)
        return explained(self.function, context, turns, summary, settings)


STRATEGIES = {
    "none": Strategy(none, "None sends nothing of the past.", colour_of="instructions"),
    "full": Strategy(
        full,
        "Full sends every turn, so each request is longer than the last.",
        colour_of="question",
    ),
    "trim": Strategy(
        trim,
        "Trim sends only the window: the last few turns.",
        has_window=True,
        colour_of="window",
    ),
    "summarize": Strategy(
        summarize,
        "Summarize sends the window, and notes on what came before it.",
        has_window=True,
        has_summary=True,
        colour_of="summary",
    ),
    "retrieve": Strategy(
        retrieve,
        "Retrieve sends the window. Older messages are added once there is a question "
        "to match.",
        has_window=True,
        colour_of="retrieved",
    ),
    "hosted": Strategy(
        hosted,
        "Hosted sends the window, and an item that only the server can read.",
        has_window=True,
        has_summary=True,
        colour_of="compacted",
        make_summaries=compacted,
    ),
    "mine": Strategy(mine, "Mine sends what your function returns.", colour_of="notes"),
}
# A mistake in a row stops the start, and says why.
for name, row in STRATEGIES.items():
    if not isinstance(row, Strategy):
        raise LabError(f'Write the row as "{name}": Strategy({name}, "What it sends.")')
    check_source(row.colour_of)


def strategy_of(settings: Settings) -> Strategy:
    if settings.strategy in STRATEGIES:
        return STRATEGIES[settings.strategy]
    names = ", ".join(STRATEGIES)
    raise LabError(f"There is no strategy “{settings.strategy}”. Choose from {names}.")
