"""Forgetting on request. A correction keeps a history; this keeps nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from memory.long_term.facts import Fact, Facts, as_text, name_facts
from memory.long_term.keys import kind_of
from memory.text.values import exact_values
from memory.text.words import STOPWORDS, mentions, words


def forget(facts: Facts, unwanted: Iterable[Fact]) -> Facts:
    """The whole record goes, with its history, and no other record is touched."""
    gone = {fact.id for fact in unwanted}
    return tuple(fact for fact in facts if fact.id not in gone)


def names_for(facts: Facts) -> str:
    """A name for each of the first few that fits it alone: its key, or else its value."""
    counts = Counter(fact.key for fact in facts)
    return ", ".join(
        fact.key if counts[fact.key] == 1 else f"“{as_text(fact.value)}”"
        for fact in facts[:12]
    )


def not_held(phrases: Iterable[str], facts: Facts) -> tuple[str, ...]:
    """To erase a phrase that another fact still has would damage that fact."""
    return tuple(x for x in phrases if not any(mentions(f.line, x) for f in facts))


def still_held(phrases: Iterable[str], facts: Facts) -> str:
    """A forgotten value is still sent if another fact has it. This says where."""
    phrases = list(phrases)
    holders = [f for f in facts if any(mentions(f.line, each) for each in phrases)]
    if not holders:
        return ""
    return (
        f"Its words are also in another saved fact, which stays: {name_facts(holders)}."
    )


def phrases_of(facts: Iterable[Fact]) -> tuple[str, ...]:
    """What to look for elsewhere, once these facts are forgotten."""
    phrases = []
    for fact in facts:
        phrases += _phrases([fact.value, *(old.value for old in fact.history)])
        text = as_text(fact.value)
        is_phrase = bool(fact.words) and not kind_of(fact.key).unique
        if is_phrase or fact.type in ("statement", "note") or fact.key == "memory":
            # Of several words, a reply may repeat only the names and numbers.
            phrases += [x for x in exact_values(text) if len(x) > 2]
        if fact.key == "memory":  # Mem0 words it afresh, so it was never said whole.
            said = set(words(fact.words)) - STOPWORDS
            phrases += [word for word in words(text) if word in said]
    once: dict[str, str] = {}
    for phrase in phrases:
        once.setdefault(phrase.casefold(), phrase)
    return tuple(once.values())


def _phrases(value: Any) -> list[str]:
    """The pieces of a value that could turn up in a conversation."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [phrase for item in value for phrase in _phrases(item)]
    return [as_text(value)]
