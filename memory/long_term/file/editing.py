"""Saving a person's edit. The store may have moved on since they began it."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import chain

from memory.long_term.facts import (
    Fact,
    Facts,
    as_text,
    corrected,
    current,
    new_fact,
    stamp,
)
from memory.long_term.file.profile import is_blank, is_preference
from memory.long_term.file.reader import Reading
from memory.long_term.file.records import from_record, to_record
from memory.long_term.keys import kind_of
from memory.long_term.store import Store

Changes = list[tuple[str, str]]  # Each is a kind, such as "added", and a line.
SOURCE = "editor"
# These change with the value, so a clash in them is not reported apart.
_BOOKKEEPING = ("value", "source", "timestamp", "words", "confidence")


def save(store: Store, base: Facts, reading: Reading, now: datetime) -> Changes:
    """`base` is what the editor was opened on. Returns what changed."""
    known = _by_id(base)
    if reading.is_profile:
        # All that it showed.
        base = tuple(fact for fact in current(base, now) if not is_blank(fact.value))
        edited = _from_profile(base, reading.facts, now)
    else:
        edited = _from_records(base, reading.facts, now)
    report: Changes = []

    def change(stored: Facts) -> Facts:
        conflicts: list[str] = []
        merged = merge(base, edited, stored, conflicts)
        report.extend(("conflict", line) for line in conflicts)
        report.extend(differences(stored, merged))
        newer = {fact.id: fact for fact in stored if fact != known.get(fact.id)}
        for fact in current(merged, now):
            if fact == newer.get(fact.id):
                report.append(("kept", f"{fact.line} (stored while you were editing)"))
        return merged

    store.update(change)
    return report


def merge(base: Facts, edited: Facts, stored: Facts, conflicts: list[str]) -> Facts:
    """Apply to `stored` only what the person changed between `base` and `edited`.

    Where both changed one thing, nothing is lost, and `conflicts` gets a sentence.
    """
    was, wanted = _by_id(base), _by_id(edited)
    result: dict[str, Fact] = {}
    for theirs in stored:
        old, mine = was.get(theirs.id), wanted.get(theirs.id)
        if theirs == old:
            if mine:
                result[theirs.id] = mine
        elif mine and mine not in (old, theirs):
            result[theirs.id] = _both_changed(old or theirs, mine, theirs, conflicts)
        else:
            result[theirs.id] = theirs
            if old and not mine:
                clash = f"You deleted “{old.line}”, but it had become “{theirs.line}”"
                conflicts.append(f"{clash}, so it stays.")
    unseen = [fact for fact in result.values() if fact.id not in wanted]
    for mine in edited:
        if mine.id in result or mine == was.get(mine.id):
            continue
        if mine.id in was:
            clash = f"“{mine.label}” was removed while you were editing it."
            conflicts.append(f"{clash} Your version is stored.")
        if rival := next((fact for fact in unseen if _are_rivals(fact, mine)), None):
            unseen.remove(rival)
            if not rival.has_value(mine.value):
                conflicts.append(_yours_wins(rival))
            mine = corrected(rival, mine)
        result[mine.id] = mine
    return tuple(result.values())


def _by_id(facts: Facts) -> dict[str, Fact]:
    return {fact.id: fact for fact in facts}


def _both_changed(old: Fact, mine: Fact, theirs: Fact, conflicts: list[str]) -> Fact:
    """Field by field. Where both changed a field, the edit wins."""
    was, wanted, record = to_record(old), to_record(mine), to_record(theirs)
    for name in (was | wanted).keys() - {"history"}:
        if wanted.get(name) == was.get(name):
            continue
        clashes = record.get(name) not in (was.get(name), wanted.get(name))
        if clashes and name not in _BOOKKEEPING:
            other = as_text(record.get(name))
            clash = f"The {name} of “{mine.label}” had become “{other}”."
            conflicts.append(f"{clash} Yours is stored.")
        record.pop(name, None)
        if name in wanted:
            record[name] = wanted[name]
    merged = from_record(record)
    if not theirs.has_value(merged.value) and not theirs.has_value(old.value):
        conflicts.append(_yours_wins(theirs))
    return replace(merged, history=corrected(theirs, merged).history)


def _are_rivals(stored: Fact, new: Fact) -> bool:
    return stored.has_key(new.key) and (
        stored.has_value(new.value) or not stored.is_one_of_many
    )


def _yours_wins(theirs: Fact) -> str:
    clash = f"“{theirs.line}” was stored while you were editing."
    return f"{clash} Yours is the value now, and that one is in its history."


def differences(before: Facts, after: Facts) -> Changes:
    was, now = _by_id(before), _by_id(after)
    found = [("removed", fact.line) for fact in before if fact.id not in now]
    for fact in after:
        if fact.id not in was:
            found.append(("added", fact.line))
        elif fact != was[fact.id] or fact.line != was[fact.id].line:
            found.append(("changed", _change(was[fact.id], fact)))
    return found


def _change(old: Fact, new: Fact) -> str:
    if old.line != new.line:
        return f"{old.line} → {as_text(new.value) if old.key == new.key else new.line}"
    if old.expires == new.expires:
        return f"the record of {new.line}"
    until = f"expires {stamp(new.expires)}" if new.expires else "no longer expires"
    return f"{new.line} {until}"


def _from_profile(base: Facts, typed: Facts, now: datetime) -> Facts:
    """A profile has no ids, so each value is matched to the fact that it was."""

    def as_shown(fact: Fact) -> tuple[str, bool, str]:
        return fact.key, is_preference(fact), repr(fact.value)

    unmatched = defaultdict[object, list[Fact]](list)
    for fact in base:
        unmatched[as_shown(fact)].append(fact)
    candidates = (unmatched.get(as_shown(fact)) for fact in typed)
    twins = [same.pop(0) if same else None for same in candidates]
    left = defaultdict[str, list[Fact]](list)
    for fact in chain(*unmatched.values()):
        left[fact.key].append(fact)

    result = []
    for fact, twin in zip(typed, twins, strict=True):
        new = twin or new_fact(fact.key, fact.value, SOURCE, now, type=fact.type)
        if not twin and left[fact.key] and not kind_of(fact.key).many:
            old = left[fact.key].pop(0)
            type = old.type if is_preference(old) == is_preference(fact) else fact.type
            new = replace(corrected(old, new), expires=old.expires, type=type)
        result.append(new)
    return tuple(result)


def _from_records(base: Facts, typed: Facts, now: datetime) -> Facts:
    was, result = _by_id(base), []
    for fact in typed:
        old = was.get(fact.id)
        dates = (fact.timestamp, fact.history)
        if old is None and not fact.timestamp:
            source = SOURCE if fact.source == "file" else fact.source
            fact = replace(fact, timestamp=stamp(now), source=source)
        elif old and (old.timestamp, old.history) == dates and old.value != fact.value:
            history = corrected(old, fact).history if old.has_key(fact.key) else ()
            fact = replace(fact, source=SOURCE, timestamp=stamp(now), history=history)
            fact = replace(fact, words="", confidence=None)
        result.append(fact)
    return tuple(result)
