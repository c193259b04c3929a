"""Forgetting on request. A correction keeps a history; this keeps nothing."""

from collections.abc import Iterable
from typing import Any

from memory.long_term.facts import Fact, Facts, as_text
from memory.text.values import exact_values


def forget(facts: Facts, unwanted: Iterable[Fact]) -> Facts:
    """The whole record goes, with its history, and no other record is touched."""
    gone = {fact.id for fact in unwanted}
    return tuple(fact for fact in facts if fact.id not in gone)


def phrases_of(facts: Iterable[Fact]) -> tuple[str, ...]:
    """What to look for elsewhere, once these facts are forgotten."""
    phrases = []
    for fact in facts:
        phrases += _phrases([fact.value, *(old.value for old in fact.history)])
        if fact.type == "statement":  # A reply repeats its names and numbers.
            phrases += [x for x in exact_values(as_text(fact.value)) if len(x) > 2]
    return tuple(dict.fromkeys(phrases))  # Each once, in order.


def _phrases(value: Any) -> list[str]:
    """The pieces of a value that could turn up in a conversation."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [phrase for item in value for phrase in _phrases(item)]
    return [as_text(value)]
