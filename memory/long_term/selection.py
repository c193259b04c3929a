"""Which facts to send: all while they are few, then those that bear on the question."""

from dataclasses import dataclass
from itertools import islice

from memory import prompts
from memory.context import Note, as_data
from memory.long_term.facts import Fact, Facts
from memory.long_term.keys import is_a_name, kind_of
from memory.long_term.wording import as_sentence
from memory.models.relevance import BY_KEYWORDS, BY_MEANING, FindEmbed, Scores, score
from memory.more_settings import FactChoice
from memory.tokens import TokenCounter

MAX_FACT_TOKENS = 400
MAX_RELEVANT = 10
MAX_NAMES = 3
MIN_SCORE = 0.2
MIN_SHARE_OF_BEST = 0.4


@dataclass(frozen=True)
class Selection:
    stored: Facts = ()
    sent: Facts = ()
    why: str = ""
    # In the order of `stored`. None if nothing had to be chosen.
    scores: Scores | None = None

    def as_notes(self) -> list[Note]:
        """What a user stored is sent as data, and never as an instruction."""
        if not self.sent:
            return []
        data = as_data(prompts.FACTS_HEADING, (as_sentence(fact) for fact in self.sent))
        label = f"facts, {len(self.sent):,} of {len(self.stored):,}"
        return [Note("facts", label, self.why, data)]


def select(
    facts: Facts,
    question: str,
    choice: FactChoice,
    counter: TokenCounter,
    find_embed: FindEmbed,
) -> Selection:
    """Send every fact while they fit. After that, send the best for the question."""
    if choice == "none" or not facts:
        return Selection(facts, (), "No facts are sent.")
    all_fit = choice == "auto" and _within_budget(facts, counter) == facts
    if choice == "all" or all_fit:
        return Selection(facts, facts, "Every stored fact is sent.")

    always = _for_every_answer(facts)
    if not question.strip():
        sent = _within_budget(always, counter)
        return Selection(facts, sent, "The rest depend on the question.")

    scores = score([describe(fact) for fact in facts], question, find_embed())
    best = _within_budget(always + _most_relevant(facts, scores, always), counter)
    chosen = {fact.id for fact in best}
    sent = tuple(fact for fact in facts if fact.id in chosen)  # In the store's order.
    why = BY_MEANING if scores.by_meaning else BY_KEYWORDS
    return Selection(facts, sent, why, scores)


def _for_every_answer(facts: Facts) -> Facts:
    """Such as the name. If no key is just "name", it is among the first few names."""
    always = tuple(fact for fact in facts if kind_of(fact.key).always)
    if any(is_a_name(fact.key) for fact in always):
        return always
    names = (x for x in facts if is_a_name(x.key) and not kind_of(x.key).many)
    return (*islice(names, MAX_NAMES), *always)


def _most_relevant(facts: Facts, scores: Scores, taken: Facts) -> Facts:
    """Best first."""
    least = 0.0
    if scores.by_meaning:  # Then everything is a little alike, so ask for more.
        least = max(MIN_SCORE, MIN_SHARE_OF_BEST * max(scores.values))
    ranked = sorted(zip(scores.values, facts, strict=True), key=lambda pair: -pair[0])
    good = [fact for value, fact in ranked if value > least]
    ids = {fact.id for fact in taken}
    return tuple(fact for fact in good if fact.id not in ids)[:MAX_RELEVANT]


def describe(fact: Fact) -> list[str]:
    """The texts that a fact is scored by.

    Alone, "diet: vegetarian" is no closer to a meal than a pet is.
    """
    itself = fact.value_text if fact.type == "statement" else f"My {fact.line}."
    return [itself, *filter(None, kind_of(fact.key).matters_for.split(", "))]


def _within_budget(facts: Facts, counter: TokenCounter) -> Facts:
    """A fact that would go over the budget is skipped. Later ones may still fit."""
    kept, left = [], MAX_FACT_TOKENS
    # More could never fit, and measuring thousands is slow.
    for fact in facts[:MAX_FACT_TOKENS]:
        tokens = (
            counter.text(as_sentence(fact)) + 2
        )  # With its bullet and its line end.
        if tokens <= left:
            kept.append(fact)
            left -= tokens
    return tuple(kept)
