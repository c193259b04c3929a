"""The strategies that go further than the four in strategies.py."""

from dataclasses import replace

from memory.context import Context
from memory.extras import extras_of, with_extras
from memory.settings import Settings
from memory.short_term.own.strategy import mine
from memory.short_term.strategies import IN_WINDOW, Strategy, summarize, window_start
from memory.short_term.summary import Summary
from memory.transcript import Transcript

RETRIEVE_TOKENS = 1000  # Its budget, unless one is set.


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

    budget = min(settings.max_tokens or RETRIEVE_TOKENS, extras_of(context).model_limit)
    return with_retrieved(
        context, turns[:start], budget, extras_of(context).find_embed()
    )


def hosted(
    context: Context, turns: Transcript, summary: Summary, settings: Settings
) -> Context:
    """Summarize, with the server's sealed item in place of notes that we can read."""
    sealed = summary.sealed if extras_of(context).can_unseal else None
    covered = Summary(covers=sealed.covers if sealed else 0)
    return summarize(with_extras(context, sealed=sealed), turns, covered, settings)


FURTHER = {
    "retrieve": Strategy(
        retrieve,
        "Retrieve sends the window. Older messages are added once there is a question "
        "to match.",
        has_window=True,
    ),
    "hosted": Strategy(
        hosted,
        "Hosted sends the window, and an item that only the server can read.",
        has_window=True,
        has_summary=True,
    ),
    "mine": Strategy(mine, "Mine sends what your function returns."),
}
