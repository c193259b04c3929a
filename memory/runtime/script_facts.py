"""What a script's character says about themselves never goes into the student's store.

It stays in the lane's own turns, so it goes when they do.
"""

from dataclasses import replace
from datetime import datetime

from memory.conversation import Conversation
from memory.history import History
from memory.long_term.extraction import forms
from memory.long_term.facts import Facts, as_text, current, remember
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Learned
from memory.long_term.store import Scratch, Snapshot
from memory.models.responder import OnText

SOURCE = "script"


def facts_in(history: History, now: datetime) -> Facts:
    facts: Facts = ()
    for learned in (exchange.learned for exchange in history.exchanges):
        facts = tuple(f for f in facts if as_text(f.value) not in learned.erased)
        edits = tuple(edit for edit in learned.edits if edit.fact.source == SOURCE)
        facts = Learned(edits=edits).apply(facts, now)
    return current(facts, now)


def lend(own: Facts, lane: Conversation, *, scripted: bool = False) -> None:
    """Give a lane both sets of facts. Where they clash, the speaker's own win."""
    now = lane.clock()
    theirs = facts_in(lane.history, now)
    first, second = (theirs, own) if scripted and theirs else (own, theirs)
    beside = (f for f in second if len(remember(first, f, now)) > len(first))
    lane.use(store=Snapshot((*first, *beside) if theirs else own))


def learn_from_script(
    home: Conversation, lane: History, on_progress: OnText
) -> Learned:
    unreviewed = replace(home.settings, review=False)
    store = Scratch(facts_in(lane, home.clock()))
    learned = home.fork(unreviewed, history=lane, store=store).learn(on_progress)
    edits = (replace(e, fact=replace(e.fact, source=SOURCE)) for e in learned.edits)
    return replace(learned, edits=tuple(edits))


def learn_from_student(
    home: Conversation, lane: History, on_progress: OnText
) -> Learned:
    """They can forget the script's facts too, by key."""
    learned = home.fork(history=lane, store=home.store).learn(on_progress)
    name = forms.name_to_forget(lane.transcript[-1].question)
    if theirs := forms.facts_named(name, facts_in(lane, home.clock())):
        return replace(learned, erased=learned.erased + phrases_of(theirs), declined=())
    return learned
