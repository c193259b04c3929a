"""Does a new fact take the place of a stored one, or go beside it?"""

from dataclasses import replace

from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.keys import are_unrelated, holds_one_value, is_basic, kind_of
from memory.text.values import exact_values
from memory.text.words import keywords, mentions

CLASHES_BELOW = 0.15  # For a key that cannot have two values.
MAY_END_FROM = 0.3  # From here on, the user is offered Replace it.
CORRECTS_FROM = 0.5  # For a sentence that is already labelled as a correction.
ENDS_FROM = 0.8
CLASH = "It does not agree with a saved fact, and does not seem to correct it."

# For some stored facts, how likely it is that the sentence ends each.
Chances = list[tuple[Fact, float]]


def placed(
    new: list[Proposal], sentence: str, chances: Chances, facts: Facts, is_trusted: bool
) -> list[Proposal]:
    """The facts of one sentence, each with the stored fact that it ends, if any.

    A judge that `is_trusted` has been measured, and may end a fact without asking.
    """
    # A fact that the sentence only repeats is not ended.
    chances = [(old, chance) for old, chance in chances if not _is_in(old, new)]
    # In "I sold the van and got a bike", the van is named only to say what has ended.
    ended = [as_text(old.value) for old, chance in chances if chance >= ENDS_FROM]
    new = [x for x in new if not any(mentions(old, x.value) for old in ended)] or new
    result = []
    for proposal in new:
        # An old fact goes to the new one with its key, and otherwise to the first.
        mine = [pair for pair in chances if _heir(pair[0], new) is proposal]
        result.append(_placed(proposal, sentence, mine, facts, is_trusted))
    return result


def held_if_clashing(
    new: list[Proposal], chances: Chances, guessed_keys: set[str]
) -> list[Proposal]:
    """A sentence may give a second name or city, and yet not end the first.

    Then it was misread, or somebody else typed it, so all of its facts are only offered.
    """
    for proposal in new:
        least = ENDS_FROM if proposal.key in guessed_keys else CLASHES_BELOW
        takes_its_place = proposal.replaces and kind_of(proposal.key).unique
        ends = [chance for old, chance in chances if old.has_key(proposal.key)]
        if takes_its_place and any(chance < least for chance in ends):
            return [
                replace(each, objection=each.objection or CLASH, replaces="")
                for each in new
            ]
    return new


def corrections(new: list[Proposal], chances: Chances, facts: Facts) -> list[Proposal]:
    """A line like "oops, it is 381" takes the key of the fact that it mends."""
    result = []
    for proposal in new:
        mine = [
            (old, chance)
            for old, chance in chances
            if _heir(old, new) is proposal and _can_mend(proposal, old, facts)
        ]
        mine.sort(key=lambda pair: (pair[0].has_key(proposal.key), pair[1]))
        if mine and mine[-1][1] >= CORRECTS_FROM:
            old = mine[-1][0]
            result.append(replace(proposal, key=old.key, replaces=as_text(old.value)))
    return result


def _placed(
    new: Proposal, sentence: str, chances: Chances, facts: Facts, is_trusted: bool
) -> Proposal:
    rivals = [old for old in facts if old.has_key(new.key)]
    if any(old.has_value(new.value) for old in rivals):
        return new
    if new.confidence is not None:
        # A new value for a stored key will last as long as the old one would have.
        updates = [chance for old, chance in chances if old in rivals]
        new = replace(new, confidence=round(max([new.confidence, *updates]), 2))
    if rivals and kind_of(new.key).unique:
        return replace(new, replaces=as_text(rivals[-1].value))
    # A later name in the same message corrects an earlier one. Anything else joins it.
    beside = replace(new, another=not kind_of(new.key).unique)

    def rank(pair: tuple[Fact, float]) -> tuple[bool, float]:
        old, chance = pair
        return chance >= ENDS_FROM and old in rivals, chance

    related = [pair for pair in chances if not are_unrelated(pair[0].key, new.key)]
    old, chance = max(related, key=rank, default=(None, 0.0))
    if old is None or chance < MAY_END_FROM:
        return beside
    is_trusted = is_trusted or (old in rivals and holds_one_value(new.key))
    if chance >= ENDS_FROM and is_trusted and _can_end(old, sentence):
        return replace(new, replaces=as_text(old.value))
    return replace(beside, may_replace=old)


def _can_end(old: Fact, sentence: str) -> bool:
    """A judge often thinks that a second pet or allergy ends the first.

    So where a person can have several, the sentence has to name the one that it ends.
    The same goes for a city or an age, when the sentence gives no new one.
    """
    if not (kind_of(old.key).many or is_basic(old.key)):
        return True
    value = as_text(old.value)
    if any(mentions(sentence, name) for name in exact_values(value)):
        return True
    return set(keywords(value)) <= set(keywords(sentence))


def _can_mend(new: Proposal, old: Fact, facts: Facts) -> bool:
    """With an age in the store, a corrected age mends that, whatever was said last."""
    if any(fact.has_key(new.key) for fact in facts):
        return old.has_key(new.key)
    return not are_unrelated(old.key, new.key)


def _is_in(old: Fact, new: list[Proposal]) -> bool:
    return any(old.has_key(each.key) and old.has_value(each.value) for each in new)


def _heir(old: Fact, new: list[Proposal]) -> Proposal:
    return next((each for each in new if old.has_key(each.key)), new[0])
