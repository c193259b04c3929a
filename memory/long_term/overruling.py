"""The user has the last word on every guess.

They can keep what was declined, keep both of two facts, replace one by the other, or
take back all that a message did.
"""

from dataclasses import replace
from datetime import datetime

from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, current, replaced
from memory.long_term.learning import Declined, Edit, Learned, fact_from
from memory.long_term.ledger import Change, Changes, reverted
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


def remember_anyway(
    declined: Declined, cause: str, store: Store, now: datetime
) -> None:
    """`cause` is the id of what was learned from its message."""
    proposal = on_offer(declined)
    edit = Edit(proposal, fact_from(proposal, SOURCE, now))
    Learned(edits=(edit,), id=cause).commit(store, now)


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


def remove(edit: Edit, facts: Facts) -> Facts:
    record = _record_of(edit, facts)
    return tuple(fact for fact in facts if fact is not record)


def unlearn(learned: Learned, store: Store) -> Changes:
    """Reverse what one message did, and what was then chosen about it.

    A fact that has been changed again since is left as it is. Returns what was reversed.
    """
    causes = {learned.id, *(edit.fact.id for edit in learned.held)} - {""}
    undone: list[Change] = []

    def undo(facts: Facts) -> Facts:
        for change in store.ledger.standing(facts, causes):
            if change.after or ERASED not in change.fact.line:
                undone.append(change)
        return reverted(facts, undone)

    if causes:
        store.update(undo)
        store.clear_log()
    return tuple(undone)


def restorable(learned: Learned) -> list[Fact]:
    """The forgotten facts, but for those whose words have been erased since."""
    return [fact for fact in learned.forgotten if ERASED not in fact.line]


def _record_of(edit: Edit, facts: Facts) -> Fact | None:
    return next((fact for fact in facts if _is_same(fact, edit.fact)), None)


def _is_same(fact: Fact, other: Fact) -> bool:
    return fact.timestamp == other.timestamp and fact.has_value(other.value)
