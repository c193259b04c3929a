"""From a user's message to changes in the store.

Changes are staged first, and saved only with the turn.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from memory.errors import LabError
from memory.long_term import dates, forgetting
from memory.long_term.extraction import corrections, naive, policy, rules
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.clauses import NOT_THEIR_WORDS, announces_text
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import (
    Fact,
    Facts,
    as_text,
    current,
    new_fact,
    remember,
    retract,
)
from memory.long_term.store import Store
from memory.models.relevance import FindEmbed
from memory.models.responder import Call, Responder
from memory.settings import Settings
from memory.text.words import mentions
from memory.transcript import Turn

MAX_CHANGES = 50  # Each is held against the whole store.
TOO_MANY = f"One message can store or forget up to {MAX_CHANGES} facts."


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
        return "Corrected" if self.corrects else "Stored"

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

    facts: Facts = ()  # The store as it will be once this is committed.
    edits: tuple[Edit, ...] = ()
    held: tuple[Edit, ...] = ()  # Waiting for the user's approval.
    declined: tuple[Declined, ...] = ()
    forgets: tuple[str, ...] = ()
    erased: tuple[str, ...] = ()  # The values that the forgets took away.
    call: Call | None = None
    warning: str = ""

    def commit(self, store: Store, now: datetime) -> None:
        """Apply the changes to the store as it is now. Another tab may have written."""

        def change(facts: Facts) -> Facts:
            for target in self.forgets:
                facts, _ = forgetting.forget(facts, target)
            for edit in self.edits:
                facts = edit.apply(facts, now)
            return facts

        if self.edits or self.forgets:
            store.update(change, erase=bool(self.forgets))


def learn(
    message: str,
    store: Store,
    settings: Settings,
    responder: Responder,
    now: datetime,
    last: Turn | None = None,
    find_embed: FindEmbed = lambda: None,
) -> Learned:
    """Forget, extract, consider, correct. Only the user's words become facts.

    The `last` turn only tells us what this message is about.
    """
    if not settings.long_term:
        return Learned()
    learned = Learned(store.load())
    targets = _to_forget(message, last, learned.facts)
    for target in targets[:MAX_CHANGES]:
        learned = stage_forgetting(learned, target, store)
    if settings.learn_when == "close":  # New facts wait for the handoff.
        return learned

    # Only the careful rules can tell "forget that I am vegan" from "I am vegan".
    extractor = "careful" if targets else settings.extractor
    asking = Asking(responder)
    proposals, learned = _extract(extractor, message, asking, learned, now, find_embed)
    if last and announces_text(last.question) and settings.extractor != "naive":
        proposals = [replace(each, objection=NOT_THEIR_WORDS) for each in proposals]
    for proposal in proposals[:MAX_CHANGES]:
        learned = _consider(learned, proposal, settings, now)
    if max(len(proposals), len(targets)) > MAX_CHANGES:
        learned = _decline(learned, "the rest", TOO_MANY)
    return _correct(learned, message, last, settings, now)


def _to_forget(message: str, last: Turn | None, facts: Facts) -> list[str]:
    """“Forget that” means whatever the last message stored."""
    targets = forgetting.requests(message)
    if targets != ["that"] or not last:
        return targets
    from_last = [fact for fact in facts if mentions(last.question, fact.words)]
    return [as_text(fact.value) for fact in from_last] or targets


def _extract(
    extractor: str,
    message: str,
    asking: Asking,
    learned: Learned,
    now: datetime,
    find_embed: FindEmbed,
) -> tuple[list[Proposal], Learned]:
    """What might become a fact, by rules or by asking the model."""
    if extractor == "careful":
        return rules.extract(message), learned
    if extractor == "naive":
        return naive.extract(message), learned
    facts = current(learned.facts, now)
    try:
        proposals, warning = asking.proposals(extractor, message, facts, find_embed), ""
    except LabError as error:
        proposals, warning = [], f"No facts were learned from this message. {error}"
    return proposals, replace(learned, call=asking.call, warning=warning)


def _correct(
    learned: Learned, message: str, last: Turn | None, settings: Settings, now: datetime
) -> Learned:
    """“Oops, make that Thursday” changes a fact that has just come up."""
    if settings.extractor not in ("careful", "model"):  # The others get no such help.
        return learned
    just_said = f"{last.question}\n{last.reply}\n{message}" if last else message
    for correction in corrections.corrections_in(message):
        facts = current(learned.facts, now)
        proposal = corrections.proposal_for(correction, facts, just_said)
        learned = _consider(learned, proposal, settings, now)
    return learned


def fact_from(proposal: Proposal, source: str, now: datetime) -> Fact:
    fact = new_fact(proposal.key, proposal.value, source, now)
    fact = replace(fact, words=proposal.words, confidence=proposal.confidence)
    if not (proposal.own_words or fact.type == "note"):
        return fact
    day = dates.day_meant(proposal.value, now)
    return replace(
        fact,
        type="statement" if proposal.own_words else fact.type,
        expires=dates.expiry(proposal.value, now),
        extra={"date": day.isoformat()} if day else {},
    )


def _consider(
    learned: Learned, proposal: Proposal, settings: Settings, now: datetime
) -> Learned:
    """Decline a proposal, hold it for approval, or stage it."""
    if objection := policy.objection(proposal, settings):
        return _decline(learned, proposal.words, objection, proposal)
    known = current(learned.facts, now)
    if proposal.own_words and not proposal.replaces:
        outdated = corrections.restated(proposal, known)
        proposal = replace(
            proposal, replaces=as_text(outdated.value) if outdated else ""
        )
    if not (proposal.own_words or proposal.retracts):
        for ended in corrections.denied(proposal, known):
            learned = _consider(learned, ended, settings, now)

    edit = Edit(proposal, fact_from(proposal, "user_message", now))
    facts = edit.apply(learned.facts, now)
    if facts == learned.facts:
        return _changes_nothing(learned, proposal, settings, now)
    pairs = zip(learned.facts, facts, strict=False)
    before = next((old for old, new in pairs if old is not new), None)
    edit = replace(edit, corrects=before is not None, before=before)
    if settings.review:
        return replace(learned, held=(*learned.held, edit))
    return replace(learned, facts=facts, edits=(*learned.edits, edit))


def _changes_nothing(
    learned: Learned, proposal: Proposal, settings: Settings, now: datetime
) -> Learned:
    words = proposal.words
    if not proposal.retracts:
        return _decline(learned, words, "It was already there.")
    if proposal.key == "name" or not corrections.is_negated(words):
        return _decline(learned, words, "It is negated.", proposal)
    # There was nothing to retract, so the denial is news in itself.
    denial = replace(proposal, value=words, retracts=False, own_words=True)
    return _consider(learned, denial, settings, now)


def stage_forgetting(learned: Learned, target: str, store: Store) -> Learned:
    facts, erased = forgetting.forget(learned.facts, target)
    if not erased:  # It may have been deleted in the editor, and live on in undo.
        for copy in store.copies():
            _, values = forgetting.forget(copy, target)
            erased += tuple(value for value in values if value not in erased)
    if not erased:
        return _decline(learned, f"forget {target}", "Nothing stored matches it.")
    forgets, erased = (*learned.forgets, target), learned.erased + erased
    return replace(learned, facts=facts, forgets=forgets, erased=erased)


def _decline(
    learned: Learned, words: str, reason: str, proposal: Proposal | None = None
) -> Learned:
    declined = Declined(words, reason, proposal)
    return replace(learned, declined=(*learned.declined, declined))
