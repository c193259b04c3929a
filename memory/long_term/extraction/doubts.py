"""Which of the model's pairs to believe.

The judge read the sentence twice, once for a label and once for facts. Where the two
answers disagree, or the odds are low, we store less.
"""

from memory.long_term.extraction.copying import as_key, whole
from memory.long_term.extraction.judge import Pairs, Verdict
from memory.long_term.extraction.labelling import SURE_FROM, Sentence
from memory.long_term.extraction.policy import NOT_PRIVATE
from memory.long_term.extraction.questions import ILLNESS
from memory.long_term.keys import is_basic, kind_of

PAIR_FROM = 0.15  # It is low, because a good key shares its odds with its synonyms.
# After "daughter", an "age" or a "hobby" may be hers, and not the user's own.
MAY_BE_ANOTHERS_FROM = 0.5
GUESSED_BELOW = 0.7  # For a name, an age or a city, which have no synonyms.
# For a topic, the key that a model gives by mistake: "I walk to work" is not a job,
# "We moved to Rails" has no city, and "I like short answers" is more than a liking.
MISTAKEN_KEYS = {"habit": "job", "project": "city", "style": "likes"}


def believed(verdict: Verdict, sentence: Sentence) -> Pairs:
    pairs = _likely(verdict, sentence)
    if pairs and sentence.topic == "allergy" and _has_no_fitting_key(verdict):
        # In "Plums give me a rash", a model sees a fruit. The whole clause is true.
        clause = whole([("allergy", sentence.text)], sentence.text)
        return [(each.key, each.value) for each in clause] or pairs
    if pairs and as_key(pairs[0][0]) == MISTAKEN_KEYS.get(sentence.topic):
        pairs[0] = (sentence.topic, pairs[0][1])
    if sentence.topic == "work":
        # In "I am a cook in a school", a model takes the school for where they live.
        return [(k, x) for k, x in pairs if as_key(k) != "city" or not x[:1].islower()]
    return pairs


def guessed_keys(verdict: Verdict) -> set[str]:
    """In "I am in Oslo this week", a model gives the city with only fair odds."""
    rated = ((as_key(key), odds) for (key, _), odds in verdict.rated_pairs())
    return {key for key, odds in rated if is_basic(key) and odds < GUESSED_BELOW}


def _has_no_fitting_key(verdict: Verdict) -> bool:
    """A key that the model is sure of fits too: the allergy may be somebody else's."""
    return all(
        as_key(key) not in (*NOT_PRIVATE, ILLNESS) and odds < MAY_BE_ANOTHERS_FROM
        for (key, _), odds in verdict.rated_pairs()
        if as_key(key)
    )


def _likely(verdict: Verdict, sentence: Sentence) -> Pairs:
    likely: Pairs = []
    for (key, value), odds in verdict.rated_pairs():
        if not likely:  # A sure label speaks for one fact.
            least = 0 if (sentence.confidence or 0) >= SURE_FROM else PAIR_FROM
        elif sentence.topic == "family" or kind_of(as_key(key)).unique:
            least = MAY_BE_ANOTHERS_FROM
        else:
            least = PAIR_FROM
        if as_key(key) and odds >= least:
            likely.append((key, value))
    return likely
