"""The user has the last word: they can keep what we declined, and take back what we
learned.
"""

from dataclasses import replace
from datetime import datetime

from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, current
from memory.long_term.learning import Declined, Edit, Learned, fact_from
from memory.long_term.store import Store

SOURCE = "button"


def can_remember(declined: Declined, facts: Facts, now: datetime) -> bool:
    proposal = declined.proposal
    is_new = all(fact.words != declined.words for fact in current(facts, now))
    return bool(proposal and proposal.value) and is_new


def remember_anyway(declined: Declined, store: Store, now: datetime) -> None:
    """It is kept word for word.

    Read as a key and a value, "I am not vegan" would turn into its opposite.
    """
    key = declined.proposal.key if declined.proposal else "note"
    words = declined.words
    proposal = Proposal(key, words, words, confidence=1.0, own_words=key != "note")
    edit = Edit(proposal, fact_from(proposal, SOURCE, now))
    Learned(edits=(edit,)).commit(store, now)


def unlearn(learned: Learned, store: Store) -> None:
    """Reverse what one message did.

    A fact that has been changed again since is left as it is.
    """
    edits = (*learned.edits, *learned.held)
    declined = {each.words for each in learned.declined}

    def change(facts: Facts) -> Facts:
        for edit in reversed(edits):
            facts = tuple(filter(None, (_before(fact, edit) for fact in facts)))
        return tuple(f for f in facts if f.source != SOURCE or f.words not in declined)

    if edits or declined:
        store.update(change)


def _before(fact: Fact, edit: Edit) -> Fact | None:
    if not (fact.has_key(edit.fact.key) and fact.has_value(edit.fact.value)):
        return fact
    if edit.proposal.retracts:
        return replace(fact, expires=edit.before.expires if edit.before else None)
    if fact.timestamp != edit.fact.timestamp:
        return fact
    if edit.before and edit.before.id == fact.id:
        return edit.before
    if not fact.history:
        return None
    # It corrected a value that came in while the reply was on its way.
    *history, last = fact.history
    earlier = replace(fact, value=last.value, timestamp=last.timestamp)
    return replace(earlier, words="", history=tuple(history))
