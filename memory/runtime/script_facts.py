"""A script runs on a scratch store, so its character's facts never reach the student's.

That store is worked out from the lane's own turns, so it goes when they do.
"""

from dataclasses import replace
from datetime import datetime

from memory.conversation import Conversation
from memory.history import History
from memory.long_term.extraction import forms
from memory.long_term.facts import Facts, as_text, current, remember
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Learned
from memory.long_term.store import Scratch
from memory.models.responder import OnText

SOURCE = "script"


def facts_in(history: History, now: datetime) -> Facts:
    at_first = history.exchanges[0].selection.stored if history.exchanges else ()
    facts = tuple(fact for fact in at_first if fact.source == SOURCE)
    for learned in (exchange.learned for exchange in history.exchanges):
        if learned.edits or learned.erased:
            facts = tuple(f for f in facts if as_text(f.value) not in learned.erased)
            edits = tuple(edit for edit in learned.edits if edit.fact.source == SOURCE)
            facts = Learned(edits=edits).apply(facts, now)
    return current(facts, now)


def beside(own: Facts, history: History, now: datetime) -> Facts:
    """The student's facts, and those of the script that do not clash with them."""
    theirs = facts_in(history, now)
    added = [fact for fact in theirs if len(remember(own, fact, now)) > len(own)]
    return (*own, *added) if added else own


def learn_on_scratch(chat: Conversation, on_progress: OnText) -> Learned:
    scratch = Scratch(facts_in(chat.history, chat.clock()))
    unreviewed = replace(chat.settings, review=False, learn_when="message")
    learned = chat.fork(unreviewed, store=scratch).learn(on_progress)
    edits = (replace(e, fact=replace(e.fact, source=SOURCE)) for e in learned.edits)
    # Neither Take back nor Remember this may put the character's words in the store.
    declined = (replace(each, proposal=None) for each in learned.declined)
    return replace(learned, edits=tuple(edits), declined=tuple(declined), forgotten=())


def learn_beside_script(chat: Conversation, on_progress: OnText) -> Learned:
    """The student can forget the script's facts too, by key."""
    learned = chat.learn(on_progress)
    name = forms.name_to_forget(chat.history.transcript[-1].question)
    if theirs := forms.facts_named(name, facts_in(chat.history, chat.clock())):
        return replace(learned, erased=learned.erased + phrases_of(theirs), declined=())
    return learned
