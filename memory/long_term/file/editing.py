"""Saving a person's edit.

They edited the facts as they were; the store may have moved on since.
"""

from dataclasses import replace
from datetime import datetime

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
from memory.long_term.keys import kind_of
from memory.long_term.store import Store

SOURCE = "editor"


def save(
    store: Store, base: Facts, reading: Reading, now: datetime
) -> list[tuple[str, str]]:
    """`base` is what the editor was opened on. Returns what changed."""
    known = {fact.id: fact for fact in base}
    if reading.is_profile:
        # All that it showed.
        base = tuple(fact for fact in current(base, now) if not is_blank(fact.value))
        edited = _from_profile(base, reading.facts, now)
    else:
        edited = _from_records(base, reading.facts, now)
    report: list[tuple[str, str]] = []

    def change(stored: Facts) -> Facts:
        merged = merge(base, edited, stored)
        report.extend(differences(stored, merged))
        newer = {fact.id: fact for fact in stored if fact != known.get(fact.id)}
        meanwhile = [
            fact for fact in current(merged, now) if fact == newer.get(fact.id)
        ]
        report.extend(
            ("kept", f"{fact.line} (stored while you were editing)")
            for fact in meanwhile
        )
        return merged

    store.update(change)
    return report


def merge(base: Facts, edited: Facts, stored: Facts) -> Facts:
    """Apply to `stored` only what the person changed between `base` and `edited`."""
    was, wanted = ({fact.id: fact for fact in facts} for facts in (base, edited))
    result: dict[str, Fact] = {}
    for fact in stored:
        old, new = was.get(fact.id), wanted.get(fact.id)
        if fact == old:
            if new:
                result[fact.id] = new
        elif new and new not in (
            old,
            fact,
        ):  # Both changed it. The edit wins, and the other is in its history.
            result[fact.id] = corrected(fact, new)
        else:
            result[fact.id] = fact
    unseen = [fact for fact in result.values() if fact.id not in wanted]
    for new in edited:
        if new.id not in result and new != was.get(new.id):
            rivals = [
                f
                for f in unseen
                if f.has_key(new.key)
                and (f.has_value(new.value) or not f.is_one_of_many)
            ]
            if rivals:
                unseen.remove(rivals[0])
                new = corrected(rivals[0], new)
            result[new.id] = new
    return tuple(result.values())


def differences(before: Facts, after: Facts) -> list[tuple[str, str]]:
    was, now = ({fact.id: fact for fact in facts} for facts in (before, after))
    found = [("removed", fact.line) for fact in before if fact.id not in now]
    for fact in after:
        if (old := was.get(fact.id)) is None:
            found.append(("added", fact.line))
        elif old.line != fact.line:
            found.append(
                (
                    "changed",
                    f"{old.line} → "
                    f"{as_text(fact.value) if old.key == fact.key else fact.line}",
                )
            )
        elif old.expires != fact.expires:
            until = (
                f"expires {stamp(fact.expires)}"
                if fact.expires
                else "no longer expires"
            )
            found.append(("changed", f"{fact.line} {until}"))
        elif old != fact:
            found.append(("changed", f"the record of {fact.line}"))
    return found


def _from_profile(base: Facts, typed: Facts, now: datetime) -> Facts:
    """A profile has no ids, so each value is matched to the fact that it was.

    Untouched facts stay whole.
    """
    unmatched: dict[tuple[str, bool, str], list[Fact]] = {}
    for fact in base:
        unmatched.setdefault(
            (fact.key, is_preference(fact), repr(fact.value)), []
        ).append(fact)
    candidates = (
        unmatched.get((fact.key, is_preference(fact), repr(fact.value)))
        for fact in typed
    )
    twins = [same.pop(0) if same else None for same in candidates]
    left: dict[str, list[Fact]] = {}
    for fact in (fact for facts in unmatched.values() for fact in facts):
        left.setdefault(fact.key, []).append(fact)

    result = []
    for fact, twin in zip(typed, twins, strict=True):
        new = twin or new_fact(fact.key, fact.value, SOURCE, now, type=fact.type)
        if not twin and left.get(fact.key) and not kind_of(fact.key).many:
            old = left[fact.key].pop(0)
            moved = is_preference(old) != is_preference(fact)
            new = replace(
                corrected(old, new),
                expires=old.expires,
                type=fact.type if moved else old.type,
            )
        result.append(new)
    return tuple(result)


def _from_records(base: Facts, typed: Facts, now: datetime) -> Facts:
    was, result = {fact.id: fact for fact in base}, []
    for fact in typed:
        old = was.get(fact.id)
        if old is None and not fact.timestamp:
            fact = replace(
                fact,
                timestamp=stamp(now),
                source=SOURCE if fact.source == "file" else fact.source,
            )
        elif (
            old
            and old.value != fact.value
            and (old.timestamp, old.history) == (fact.timestamp, fact.history)
        ):
            history = corrected(old, fact).history if old.has_key(fact.key) else ()
            fact = replace(
                fact,
                source=SOURCE,
                timestamp=stamp(now),
                words="",
                confidence=None,
                history=history,
            )
        result.append(fact)
    return tuple(result)
