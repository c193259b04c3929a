"""The strategies. Each starts from the instructions, the facts and the question, and adds its view of the past.

None of them changes the transcript, so you can switch between them at any moment and lose nothing.
"""

from dataclasses import replace

from memory.context import Context
from memory.relevance import FindEmbed
from memory.settings import Settings
from memory.short_term.summary import Summary
from memory.short_term.window import window_start
from memory.transcript import Transcript

RETRIEVE_TOKENS = 1000  # Its budget, unless one is set.
NO_ROOM = "No older message fitted in the budget. Raise the budget, or shrink the window."


def none(context: Context, turns: Transcript, summary: Summary, settings: Settings) -> Context:
    """Send nothing of the past. This is all that a model has by itself."""
    return context


def full(context: Context, turns: Transcript, summary: Summary, settings: Settings) -> Context:
    """Send every turn. Nothing is forgotten, and every request is longer than the last."""
    return context.with_turns("window", turns, "Full history sends every turn.")


def trim(context: Context, turns: Transcript, summary: Summary, settings: Settings) -> Context:
    """Send the last few turns. It is free and predictable, and it forgets everything older."""
    start = window_start(turns, settings, context)
    return context.with_turns("window", turns[start:], "Recent enough to be in the window.")


def summarize(context: Context, turns: Transcript, summary: Summary, settings: Settings) -> Context:
    """Send notes on the older turns, and the last few word for word. It costs extra calls, and loses nuance."""
    if summary.lines:
        context = context.with_note(summary.as_note())
    start = window_start(turns, settings, context)
    # A turn can leave the window before the next refresh. Unless we send it meanwhile, it is lost.
    waiting = turns[summary.covers : start]
    context = context.with_turns("waiting", waiting, "Out of the window, and not yet in the summary.")
    return context.with_turns("window", turns[start:], "Recent enough to be in the window.")


def retrieve(
    context: Context, turns: Transcript, settings: Settings, find_embed: FindEmbed, model_limit: int
) -> Context:
    """Send a short window, and the older messages that best match the question. It scales, and it can pick wrongly."""
    if settings.max_turns is None and settings.max_messages is None:
        settings = replace(settings, max_turns=2)  # Or the window would take the whole budget.
    context = trim(context, turns, Summary(), settings)
    older = turns[: len(turns) - len(context.turns_from("window"))]
    if not older or not context.question.strip():
        return context
    from memory.retrieval.choosing import with_retrieved  # It brings in NumPy.

    budget = min(settings.max_tokens or RETRIEVE_TOKENS, model_limit)
    return with_retrieved(context, older, budget, find_embed())


# Retrieve is not here, because it needs more than these do.
VIEWS = {"none": none, "full": full, "trim": trim, "summarize": summarize}
