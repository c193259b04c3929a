"""What a script's character says about themselves never goes into the student's store.

It stays in the lane's own turns, so it goes when they do.
"""

from dataclasses import replace
from datetime import datetime

from memory.conversation import Conversation
from memory.history import History
from memory.long_term import forgetting
from memory.long_term.facts import Facts, current, remember
from memory.long_term.learning import Learned
from memory.long_term.store import Scratch

SOURCE = "script"


def facts_in(history: History, now: datetime) -> Facts:
    store = Scratch()
    for learned in (exchange.learned for exchange in history.exchanges):
        edits = tuple(edit for edit in learned.edits if edit.fact.source == SOURCE)
        Learned(edits=edits, forgets=learned.forgets).commit(store, now)
    return current(store.load(), now)


def learn(home: Conversation, lane: History, text: str, *, scripted: bool) -> Learned:
    """The request has both sets of facts. Where they clash, the speaker's own win."""
    now, past = home.clock(), History(lane.transcript)
    theirs = facts_in(lane, now)
    if not scripted:
        left, store = Scratch(theirs), home.store
        Learned(forgets=tuple(forgetting.requests(text))).commit(left, now)
        if left.load() != theirs:  # There would seem to be nothing to forget.
            store = Scratch((*home.stored_facts(), *theirs))
        learned = home.fork(history=past, store=store).learn(text)
        return replace(learned, facts=beside(learned.facts, left.load(), now))

    unreviewed = replace(home.settings, review=False)
    learned = home.fork(unreviewed, history=past, store=Scratch(theirs)).learn(text)
    facts = home.stored_facts()
    for fact in current(learned.facts, now):
        facts = remember(facts, fact, now)
    edits = (replace(e, fact=replace(e.fact, source=SOURCE)) for e in learned.edits)
    return replace(learned, facts=facts, edits=tuple(edits))


def beside(own: Facts, theirs: Facts, now: datetime) -> Facts:
    """The student's facts, and those of the script that replace none of them."""
    return (*own, *(f for f in theirs if len(remember(own, f, now)) > len(own)))
