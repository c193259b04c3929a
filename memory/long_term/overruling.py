"""The user has the last word on every guess.

They can keep what was declined, keep both of two facts, replace one by the other, or
take back all that a message did.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, current, replaced
from memory.long_term.learning import Declined, Edit, Learned, fact_from
from memory.long_term.store import Store
from memory.text.words import ERASED, mentions

SOURCE = "button"


def can_remember(declined: Declined, facts: Facts, now: datetime) -> bool:
    proposal = declined.proposal
    is_new = all(fact.words != declined.words for fact in current(facts, now))
    return bool(proposal and proposal.value) and is_new


def on_offer(declined: Declined) -> Proposal:
    """The fact that was found in the words, or else the words. It replaces nothing."""
    words, found = declined.words, declined.proposal
    if (
        found
        and found.key != "note"
        and not found.own_words
        and mentions(words, found.value)
    ):
        return Proposal(found.key, found.value, words, another=True)
    return Proposal("note", words, words, own_words=True)


def remember_anyway(declined: Declined, store: Store, now: datetime) -> None:
    proposal = on_offer(declined)
    edit = Edit(proposal, fact_from(proposal, SOURCE, now))
    Learned(edits=(edit,)).commit(store, now)


def keep_both(edit: Edit, facts: Facts) -> Facts:
    """Bring back the fact that an edit replaced, and keep the new one after it.

    If either has been changed since, nothing changes.
    """
    old, record = edit.before, _record_of(edit, facts)
    if not (old and record and record.id == old.id) or old.has_value(record.value):
        return facts
    return (*(old if fact is record else fact for fact in facts), edit.fact)


def replace_it(edit: Edit, facts: Facts) -> Facts:
    """End the fact that the judge was unsure of. It moves to the new one's history."""
    old, record = edit.proposal.may_replace, _record_of(edit, facts)
    if not (old and record) or not any(_is_same(fact, old) for fact in facts):
        return facts
    merged = replaced(old, record)
    merged = replace(merged, history=merged.history + record.history)
    others = (fact for fact in facts if fact is not record)
    return tuple(merged if fact.id == old.id else fact for fact in others)


def unlearn(learned: Learned, store: Store) -> None:
    """Reverse what one message did, and what was then chosen about it.

    A fact that has been changed again since is left as it is.
    """
    edits = (*learned.edits, *learned.held)
    declined = {each.words for each in learned.declined}

    def change(facts: Facts) -> Facts:
        facts = without_edits(facts, edits)
        kept = [f for f in facts if f.source != SOURCE or f.words not in declined]
        ids = {fact.id for fact in kept}
        return (*kept, *(f for f in restorable(learned) if f.id not in ids))

    if edits or declined or learned.forgotten:
        store.update(change, unlogged=True)


def without_edits(facts: Facts, edits: Sequence[Edit]) -> Facts:
    """A fact that was added goes, and one that was corrected has its earlier value."""
    for edit in reversed(edits):
        facts = tuple(old for fact in facts for old in _before(fact, edit, facts))
    return facts


def restorable(learned: Learned) -> list[Fact]:
    """The forgotten facts, but for those whose words have been erased since."""
    return [fact for fact in learned.forgotten if ERASED not in fact.line]


def _record_of(edit: Edit, facts: Facts) -> Fact | None:
    return next((fact for fact in facts if _is_same(fact, edit.fact)), None)


def _is_same(fact: Fact, other: Fact) -> bool:
    return fact.timestamp == other.timestamp and fact.has_value(other.value)


def _before(fact: Fact, edit: Edit, facts: Facts) -> list[Fact]:
    """What stood in the place of this record before the edit."""
    if edit.proposal.retracts and fact.has_value(edit.fact.value):
        expires = edit.before.expires if edit.before else None
        return [replace(fact, expires=expires) if fact.has_key(edit.fact.key) else fact]
    if not (_is_same(fact, edit.fact) and fact.has_key(edit.fact.key)):
        return [fact]
    others = {other.id for other in facts if other is not fact}
    ended = [old for old in (edit.before, edit.proposal.may_replace) if old]
    in_history = [old.value for old in fact.history]
    back = [old for old in ended if old.id == fact.id or old.value in in_history]
    if back or not fact.history:
        return [old for old in back if old.id not in others]
    # It corrected a value that came in while the model was reading the message.
    *history, last = fact.history
    earlier = replace(fact, value=last.value, timestamp=last.timestamp)
    return [replace(earlier, words="", history=tuple(history))]
