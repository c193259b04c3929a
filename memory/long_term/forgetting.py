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
        # "Forget my name and my city" would otherwise be cut before the second "my".
        listed = re.sub(
            r"(?i)(?:,| and|, and) my (?=[\w' ]{1,200}(?:[,.!?]|"
            r"$))(?![\w' ]{0,200} (?:is|are) )",
            " + my ",
            sentence,
        )
        for clause in clauses(listed):
            match = _REQUEST.match(clause.text)
            if match and (
                not clause.objection
                or (match["polite"] and "question" in clause.objection)
            ):
                found += _targets(
                    match["target"], idiom="forget about" in clause.text.lower()
                )
    return found


def _targets(text: str, idiom: bool) -> list[str]:
    first, *rest = re.split(r" \+ |,? and |, ", text)
    # "Forget about Rome, let's talk about Paris" changes the subject. "Forget about my
    # city" asks for more.
    if idiom and not re.search(
        r"(?i)\b(?:my|me|i|everything|diet|allerg\w+|name|city|job)\b", first
    ):
        return []
    return [
        first,
        *takewhile(
            lambda part: len(part.split()) <= 2 or part.lower().startswith("my "), rest
        ),
    ]


def forget(facts: Facts, target: str) -> tuple[Facts, tuple[str, ...]]:
    """The facts without `target`, and the phrases that went with it."""
    named = _named(facts, target)
    values = []
    for fact in named:  # The whole record goes, with its history.
        values += [fact.value, *(old.value for old in fact.history)]
        # A reply repeats its names and numbers, and not its wording.
        if fact.type == "statement":
            values += [
                value for value in exact_values(as_text(fact.value)) if len(value) > 2
            ]
    if not values:
        values = _earlier_values_named(facts, target)
    phrases = tuple(dict.fromkeys(_phrases(values)))  # Each once, in order.

    gone = {fact.id for fact in named}
    return _scrubbed([fact for fact in facts if fact.id not in gone], phrases), phrases


def _scrubbed(facts: list[Fact], phrases: tuple[str, ...]) -> Facts:
    """A fact that stays may have come from the same sentence, or have had the forgotten
    value earlier.
    """
    pattern = phrase_pattern(*phrases)
    return tuple(
        replace(
            fact,
            words=pattern.sub(ERASED, fact.words),
            history=tuple(
                old for old in fact.history if not pattern.fullmatch(as_text(old.value))
            ),
        )
        for fact in facts
    )


def _named(facts: Facts, target: str) -> list[Fact]:
    if _EVERYTHING.fullmatch(target):
        return list(facts)
    if by_value := [
        fact for fact in facts if fact.type == "statement" and fact.has_value(target)
    ]:
        return by_value
    if re.search(r"(?i)\bi\b", target) and not re.search(r"(?i)\bmy\b", target):
        # "Where I live" is not where my sister lives.
        facts = tuple(
            fact
            for fact in facts
            if not re.match(r"(?i)(?:my|our) ", as_text(fact.value))
        )
    key = canonical(re.sub(r"(?i)^(?:all )?(?:my|the) ", "", target))
    if exact := [fact for fact in facts if canonical(fact.key) == key]:
        return exact
    if key == "preferences":
        return [
            fact
            for fact in facts
            if fact.type == "preference" or fact.has_key("tastes")
        ]
    stated = rules.extract(
        re.sub(r"(?i)^(?:the fact )?that (?:i (?:said|told you) )?", "", target)
    )
    if told := [
        fact
        for fact in facts
        for p in stated
        if fact.has_key(p.key) and fact.has_value(p.value)
    ]:
        return told
    wanted = set(keywords(re.sub(r"(?i)^everything", "", target))) - _FILLER
    if same_key := [
        fact for fact in facts if wanted and wanted == set(keywords(fact.key))
    ]:
        return same_key
    # "Forget my name" must not take the dog's name when the user's own is not stored.
    wanted_more = wanted - set(keywords("name"))
    return [
        fact for fact in facts if wanted_more and wanted <= _words(fact, fact.value)
    ]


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
    if isinstance(value, dict | list):
        return [
            p
            for item in (value.values() if isinstance(value, dict) else value)
            for p in _phrases(item)
        ]
    return [as_text(value)]
