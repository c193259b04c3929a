"""Whether a request has the words that a question needs. No model is asked."""

from dataclasses import replace

from memory.context import Context
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES
from memory.text.words import mentions


def unsent(context: Context, *phrases: str) -> list[str]:
    """A phrase that only the question itself repeats has not been remembered."""
    sent = plain(" ".join(message.text for message in context.request()[:-1]))
    return [phrase for phrase in phrases if not holds(sent, plain(phrase))]


def at_budget(strategy: str, budget: int | None, code: str = "") -> Settings:
    """The budget sizes the window.

    Retrieve keeps its short one, and some strategies have no use for either.
    """
    settings = Settings(strategy=strategy, long_term=False)
    if not ALL_STRATEGIES[strategy].has_window:
        return replace(settings, code=code)
    return replace(settings, max_turns=None, max_tokens=budget)


def plain(text: str) -> str:
    return " ".join(text.lower().split()).replace("’", "'").replace("‘", "'")


def holds(text: str, evidence: str) -> bool:
    return evidence in text if len(evidence) > 60 else mentions(text, evidence)
