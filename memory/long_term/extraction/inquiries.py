"""The second round: what the judge is asked about a sentence, given its label."""

from dataclasses import dataclass

from memory.long_term.extraction import questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.labelling import Sentence
from memory.long_term.extraction.questions import Question
from memory.long_term.facts import Fact, Facts, as_text
from memory.text.words import mentions

MAX_COMPARED = 3  # Stored facts, for each sentence. Each takes about a second.


@dataclass(frozen=True)
class Inquiry:
    sentence: Sentence
    stored: Facts = ()  # The facts that it may end, or may ask us to forget.
    which_facts: Question | None = None
    which_to_forget: Question | None = None
    # A correction is first tried on what has only just been said, and then on the rest.
    otherwise: "Inquiry | None" = None

    def ends(self, old: Fact) -> Question:
        return questions.ends(_as_said(old), self.sentence.text)

    @property
    def questions(self) -> list[Question]:
        if self.which_facts:
            others = self.otherwise.questions if self.otherwise else []
            return [self.which_facts, *map(self.ends, self.stored), *others]
        return [self.which_to_forget] if self.which_to_forget else []


def inquiry_about(sentence: Sentence, facts: Facts, asking: Asking) -> Inquiry:
    text, earlier = sentence.text, sentence.earlier
    just_said = tuple(f for f in facts if f.words and mentions(earlier, f.words))
    if sentence.kind == "correction" and just_said:
        which_facts = questions.corrected_facts(text, earlier)
        older = tuple(fact for fact in facts if fact not in just_said)
        otherwise = _about_a_change(sentence, older, asking)
        stored = just_said[-MAX_COMPARED:]
        return Inquiry(sentence, stored, which_facts, otherwise=otherwise)
    if sentence.kind in ("fact", "health"):
        which_facts = questions.facts(text, earlier)
        return Inquiry(sentence, _related(text, facts, asking), which_facts)
    if sentence.kind in ("correction", "doubtful"):
        return _about_a_change(sentence, facts, asking)
    if sentence.kind == "forget" and facts and not sentence.is_dictated:
        others = (fact for fact in asking.nearest(facts, text) if fact not in just_said)
        stored = (*just_said, *others)
        lines = [fact.line[:200] for fact in stored[: len(questions.LETTERS)]]
        which = questions.forget(lines, text)
        return Inquiry(sentence, stored, which_to_forget=which)
    return Inquiry(sentence)


def _about_a_change(sentence: Sentence, facts: Facts, asking: Asking) -> Inquiry:
    """It may change an older fact. The last message would only mislead the model."""
    text = sentence.text
    related = _related(text, facts, asking)
    return Inquiry(sentence, related, questions.facts(text) if related else None)


def _related(text: str, facts: Facts, asking: Asking) -> Facts:
    return asking.nearest(facts, text, only_related=True)[:MAX_COMPARED]


def _as_said(fact: Fact) -> str:
    """A stored fact in the first person, like the sentence that it is compared with."""
    value = as_text(fact.value)[:200]
    if fact.type in ("statement", "note"):
        return value
    # The words will do unless the value was edited since, or was all that was said.
    says_more = len(fact.words.split()) > len(value.split())
    if says_more and mentions(fact.words, value):
        return fact.words[:200]
    return f"My {fact.label} is {value}."
