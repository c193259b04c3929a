"""Forgetting on request. A correction keeps a history; this keeps nothing."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from memory.long_term.extraction import rules
from memory.long_term.extraction.clauses import clauses
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.keys import canonical, kind_of
from memory.text.values import exact_values
from memory.text.words import ERASED, keywords, phrase_pattern, sentences

_POLITE = (
    r"(?:(?:can|could|would|will) (?:you|u) (?:please |pls )?|i(?: want|'d like| need|"
    r" would like) you to )?"
)
_REQUEST = re.compile(
    rf"(?P<polite>{_POLITE})(?:forget(?: about)?|(?:delete|erase|remove|clear|"
    r"wipe)(?= (?:my|all|everything)\b)) (?P<target>.+?)(?: from (?:your |"
    r"the )?memory)?(?:,? (?:please|pls|plz|thanks|thx))?$",
    re.IGNORECASE,
)
_EVERYTHING = re.compile(
    r"(?:all about )?me|(?:everything|all(?: of)?(?: (?:my|the|your))?(?: (?:data|"
    r"facts|memories|information))?)(?: (?:that )?(?:you know|you remember|you(?:'ve|"
    r" have) (?:learned|stored)|i(?:'ve| have)? (?:told you|said)))?(?: about me)?|"
    r"(?:what you know|what you remember) about me|my (?:data|profile|memory)",
    re.IGNORECASE,
)
# "Forget my name and my city" would otherwise be cut before the second "my".
_AND_MY = re.compile(
    r"(?i)(?:,| and|, and) my (?=[\w' ]{1,200}(?:[,.!?]|$))"
    r"(?![\w' ]{0,200} (?:is|are) )"
)
_FILLER = frozenset(
    keywords(
        "preference setting fact information info detail stored saved current old like"
    )
)


def requests(message: str) -> list[str]:
    """What the message asks us to forget. "I always forget my keys" asks nothing.

    >>> requests("Thanks. Please forget my diet preference.")
    ['my diet preference']
    """
    found = []
    for sentence in sentences(message):
        for clause in clauses(_AND_MY.sub(" + my ", sentence)):
            if not (match := _REQUEST.match(clause.text)):
                continue
            is_only_polite = match["polite"] and "question" in clause.objection
            if is_only_polite or not clause.objection:
                is_idiom = "forget about" in clause.text.lower()
                found += _targets(match["target"], is_idiom)
    return found


def _targets(text: str, idiom: bool) -> list[str]:
    first, *rest = re.split(r" \+ |,? and |, ", text)
    # "Forget about Rome" changes the subject. "Forget about my city" asks for more.
    theirs = r"(?i)\b(?:my|me|i|everything|diet|allerg\w+|name|city|job)\b"
    if idiom and not re.search(theirs, first):
        return []

    def is_another(part: str) -> bool:
        return len(part.split()) <= 2 or part.lower().startswith("my ")

    return [first, *takewhile(is_another, rest)]


def forget(facts: Facts, target: str) -> tuple[Facts, tuple[str, ...]]:
    """The facts without `target`, and the phrases that went with it."""
    named = _named(facts, target)
    values = []
    for fact in named:  # The whole record goes, with its history.
        values += [fact.value, *(old.value for old in fact.history)]
        if fact.type == "statement":  # A reply repeats its names and numbers.
            values += [x for x in exact_values(as_text(fact.value)) if len(x) > 2]
    values = values or _earlier_values_named(facts, target)
    phrases = tuple(dict.fromkeys(_phrases(values)))  # Each once, in order.
    gone = {fact.id for fact in named}
    return _scrubbed([fact for fact in facts if fact.id not in gone], phrases), phrases


def _scrubbed(facts: list[Fact], phrases: tuple[str, ...]) -> Facts:
    """A fact that stays may have the forgotten value in its words or its history."""
    pattern, clean = phrase_pattern(*phrases), []
    for fact in facts:
        kept = tuple(x for x in fact.history if not pattern.fullmatch(as_text(x.value)))
        clean.append(replace(fact, words=pattern.sub(ERASED, fact.words), history=kept))
    return tuple(clean)


def _named(facts: Facts, target: str) -> list[Fact]:
    """The facts that `target` means, by the surest reading of it that finds any."""
    if _EVERYTHING.fullmatch(target):
        return list(facts)
    if found := [f for f in facts if f.type == "statement" and f.has_value(target)]:
        return found
    if re.search(r"(?i)\bi\b", target) and not re.search(r"(?i)\bmy\b", target):
        # "Where I live" is not where my sister lives.
        facts = tuple(
            f for f in facts if not re.match(r"(?i)(my|our) ", as_text(f.value))
        )
    key = canonical(re.sub(r"(?i)^(?:all )?(?:my|the) ", "", target))
    if found := [fact for fact in facts if canonical(fact.key) == key]:
        return found
    if key == "preferences":
        return [f for f in facts if f.type == "preference" or f.has_key("tastes")]
    claim = re.sub(r"(?i)^(?:the fact )?that (?:i (?:said|told you) )?", "", target)
    stated = rules.extract(claim)
    found = [
        f for f in facts for p in stated if f.has_key(p.key) and f.has_value(p.value)
    ]
    wanted = set(keywords(re.sub(r"(?i)^everything", "", target))) - _FILLER
    found = found or [f for f in facts if wanted and wanted == set(keywords(f.key))]
    # "Forget my name" must not take the dog's name when the user's own is not stored.
    if found or not wanted - set(keywords("name")):
        return found
    return [fact for fact in facts if wanted <= _words(fact, fact.value)]


def _earlier_values_named(facts: Facts, target: str) -> list[Any]:
    """For "forget Ghent", when the user has since moved."""
    wanted = set(keywords(target))
    return [
        old.value
        for fact in facts
        for old in fact.history
        if wanted & set(keywords(as_text(old.value)))
        and wanted <= _words(fact, old.value)
    ]


def _words(fact: Fact, value: Any) -> set[str]:
    return set(keywords(f"{fact.key} {kind_of(fact.key).also_called} {as_text(value)}"))


def _phrases(value: Any) -> list[str]:
    """The pieces of a value that could turn up in a conversation."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [phrase for item in value for phrase in _phrases(item)]
    return [as_text(value)]
