"""From a user's message to changes in the store.

An extractor proposes, the policy may decline, and what is left is staged. `commit`
then saves it all at once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice
from secrets import token_hex

from memory.errors import LabError
from memory.long_term import dates
from memory.long_term.extraction import (
    careful,
    forms,
    naive,
    policy,
    self_editing,
    unchecked,
)
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.proposals import Findings, Proposal, Said
from memory.long_term.facts import (
    Fact,
    Facts,
    current,
    name_facts,
    new_fact,
    remember,
    retract,
)
from memory.long_term.forgetting import forget, phrases_of, still_held
from memory.long_term.store import Store
from memory.models.responder import Call
from memory.settings import Settings
from memory.text.words import mentions, sentences

MAX_CHANGES = 50  # Each is held against the whole store.
NOT_LEARNED = "This message could not be read for facts to save or to forget."
WITHDRAWN = "It was not forgotten, because you seemed to change your mind."
TOO_MANY = f"One message can store up to {MAX_CHANGES} facts."


@dataclass(frozen=True)
class Edit:
    proposal: Proposal
    fact: Fact
    corrects: bool = False  # It replaces a value, and does not add one.
    before: Fact | None = None  # The record that it changed, as it was.

    @property
    def verb(self) -> str:
        if self.proposal.retracts:
            return "No longer true"
        return "Updated" if self.corrects else "Stored"

    @property
    def is_as_typed(self) -> bool:
        """A note is stored whole, and nothing may have judged whether it is private."""
        return self.proposal.key == "note" and not self.proposal.retracts

    def apply(self, facts: Facts, now: datetime) -> Facts:
        if self.proposal.retracts:
            return retract(facts, self.fact, now)
        another, replaces = self.proposal.another, self.proposal.replaces
        return remember(facts, self.fact, now, another=another, replaces=replaces)


@dataclass(frozen=True)
class Declined:
    words: str
    reason: str
    proposal: Proposal | None = None  # What "Remember this" would store.


@dataclass(frozen=True)
class Learned:
    """What one message did to long-term memory."""

    edits: tuple[Edit, ...] = ()
    held: tuple[Edit, ...] = ()  # Waiting for the user's approval.
    declined: tuple[Declined, ...] = ()
    forgotten: Facts = ()  # As they were, so that Take back can restore them.
    erased: tuple[str, ...] = ()  # The values that went with them.
    # Forgotten too, though they had already left the store. This is never saved.
    in_copies: Facts = field(default=(), compare=False)
    calls: tuple[Call, ...] = ()
    warning: str = ""
    # The store's ledger has the changes that it made under this name.
    id: str = field(default="", metadata={"ours": True})
    is_pending: bool = False  # The message has not been read for facts yet.

    def apply(self, facts: Facts, now: datetime) -> Facts:
        facts = forget(facts, self.forgotten)
        for edit in self.edits:
            facts = edit.apply(facts, now)
        return facts

    def why_declined(self) -> list[str]:
        """One line for each reason, with the words that it applies to."""
        by_reason: dict[str, list[str]] = {}
        for each in self.declined:
            by_reason.setdefault(each.reason, []).append(each.words)
        quoted = {why: "” “".join(dict.fromkeys(x)) for why, x in by_reason.items()}
        return [f"“{words[:300]}” {reason}" for reason, words in quoted.items()]

    def commit(self, store: Store, now: datetime) -> None:
        """Apply the changes to the store as it is now. Another tab may have written."""
        if self.edits or self.erased:
            unwanted = (*self.forgotten, *self.in_copies)
            store.update(lambda facts: self.apply(facts, now), self.id, unwanted)


NOT_YET = Learned(is_pending=True)


def learn(
    said: Said,
    store: Store,
    settings: Settings,
    asking: Asking,
    now: datetime,
) -> Learned:
    """Store the facts of a message. If that fails, the result says why."""
    try:
        stored = store.load()
        names = map(forms.name_to_forget, sentences(said.message))
        learned = forgetting_by_name(names, store)
        try:
            found = _extract(settings, said, current(stored, now), asking)
            learned = _staged(learned, found, stored, settings, now)
        except LabError as error:  # What is forgotten by name needs no model.
            learned = replace(learned, warning=f"{NOT_LEARNED} {error}")
        asking.caller.on_progress("")  # A last chance for the caller to give up.
        if learned != Learned():
            learned = replace(learned, id=token_hex(4))
        learned.commit(store, now)
        if learned.forgotten and not learned.warning:
            learned = replace(learned, warning=still_held(learned.erased, store.load()))
    except LabError as error:
        learned = Learned(warning=f"{NOT_LEARNED} {error}")
    return replace(learned, calls=tuple(asking.calls), in_copies=())


def _staged(
    by_name: Learned, found: Findings, stored: Facts, settings: Settings, now: datetime
) -> Learned:
    meant = [fact for fact in found.forget if fact not in by_name.forgotten]
    learned = replace(
        by_name,
        forgotten=(*by_name.forgotten, *meant),
        erased=tuple(dict.fromkeys(by_name.erased + phrases_of(meant))),
    )
    if found.is_withdrawn and learned.erased:
        learned = Learned(
            declined=(Declined(name_facts(learned.forgotten), WITHDRAWN),)
        )
    if settings.learn_when == "close":  # New facts wait for the handoff.
        return learned
    for proposal in found.proposals[:MAX_CHANGES]:
        result = _consider(proposal, learned.apply(stored, now), settings, now)
        if isinstance(result, Declined):
            learned = _decline(learned, result)
        elif settings.review:
            learned = replace(learned, held=(*learned.held, result))
        else:
            learned = replace(learned, edits=(*learned.edits, result))
    if len(found.proposals) > MAX_CHANGES:
        learned = _decline(learned, Declined("…", TOO_MANY))
    return learned


def forgetting_by_name(names: Iterable[str], store: Store) -> Learned:
    """For "forget diet" and "/forget diet", which need no model."""
    stored = store.load()
    forgotten: dict[str, Fact] = {}
    in_copies: Facts = ()
    erased: tuple[str, ...] = ()
    for name in islice(filter(None, names), MAX_CHANGES):
        named = forms.facts_named(name, stored)
        forgotten |= {fact.id: fact for fact in named}
        in_copies += (earlier := _in_copies(name, store, stored))
        erased += phrases_of(named or earlier)
    each_once = tuple(dict.fromkeys(erased))
    facts = tuple(forgotten.values())
    return Learned(forgotten=facts, erased=each_once, in_copies=in_copies)


def _in_copies(name: str, store: Store, stored: Facts) -> Facts:
    """A fact that was deleted in the editor lives on in undo, the ledger and Mem0's log."""
    ids = {fact.id for fact in stored}
    changed = (
        fact for x in store.ledger.changes for fact in (x.before, x.after) if fact
    )
    copies = tuple(f for f in chain(*store.copies(), changed) if f.id not in ids)
    memories = (fact for fact in copies if fact.key == "memory")
    about_it = tuple(fact for fact in memories if mentions(fact.value_text, name))
    return forms.facts_named(name, copies) or about_it


def _extract(settings: Settings, said: Said, facts: Facts, asking: Asking) -> Findings:
    if settings.extractor == "careful":
        return careful.extract(said, facts, asking)
    message = said.message
    # The others would take "forget that I am vegan" for "I am vegan".
    if settings.learn_when == "close" or forms.name_to_forget(message):
        return Findings()
    if settings.extractor == "naive":
        return Findings(naive.extract(message))
    if settings.extractor == "model":
        return Findings(unchecked.extract(message, asking))
    related = asking.related(facts, message)
    if settings.extractor == "tools":
        answer = asking.ask(self_editing.request(message, related, asking.responder))
        return Findings(self_editing.proposals(answer.text, message, related))
    from memory.long_term.in_mem0 import extraction  # It is an optional extra.

    return Findings(extraction.proposals(message, related, asking))


def fact_from(proposal: Proposal, source: str, now: datetime) -> Fact:
    fact = new_fact(proposal.key, proposal.value, source, now)
    fact = replace(fact, words=proposal.words, confidence=proposal.confidence)
    # With `words` that are the whole message, the day may belong to something else.
    is_one_clause = len(sentences(proposal.words)) == 1
    about = proposal.words if is_one_clause else proposal.value
    day = dates.day_meant(about, now)
    return replace(
        fact,
        type="statement" if proposal.own_words else fact.type,
        expires=dates.expiry(about, now),
        extra={"date": day.isoformat()} if day else {},
    )


def _consider(
    proposal: Proposal, facts: Facts, settings: Settings, now: datetime
) -> Edit | Declined:
    """What a proposal would do to the facts, or why it is declined."""
    if objection := policy.objection(proposal, settings):
        return Declined(proposal.words, objection, proposal)
    edit = Edit(proposal, fact_from(proposal, "user_message", now))
    with_it = edit.apply(facts, now)
    if with_it == facts:
        return Declined(proposal.words, "It was already there.")
    pairs = zip(facts, with_it, strict=False)
    before = next((old for old, new in pairs if old is not new), None)
    return replace(edit, corrects=before is not None, before=before)


def _decline(learned: Learned, declined: Declined) -> Learned:
    return replace(learned, declined=(*learned.declined, declined))
