"""The things that a user said, which a summary must not lose."""

import re
import textwrap
from dataclasses import dataclass
from functools import cached_property

from memory.long_term.extraction import forms
from memory.models.caches import cached
from memory.text.values import CODE, exact_values
from memory.text.words import (
    STOPWORDS,
    is_question,
    keywords,
    mentions,
    sentences,
    stem,
    words,
)

MIN_WORDS = 3  # Anything shorter, with no name or number in it, is a greeting or a nod.
stems = cached(lambda text: frozenset(map(stem, words(text))))


@dataclass(frozen=True)
class Statement:
    text: str
    turn_id: int

    @property
    def quoted(self) -> str:
        return f"The user said: “{self.text}”"

    @cached_property
    def values(self) -> list[str]:
        return exact_values(self.text)

    @cached_property
    def points(self) -> set[str]:
        """The first and last keyword of each clause: usually its subject and its news."""
        clauses = [keywords(clause) for clause in re.split(r", | and ", self.text)]
        return {word for found in clauses for word in found[:1] + found[-1:]}

    def survives_in(self, text: str) -> bool:
        has_points = self.points <= stems(text)  # This is the quicker test.
        return has_points and all(mentions(text, value) for value in self.values)


def statements(message: str, turn_id: int) -> list[Statement]:
    """The clauses of a message, in any language. A question counts if it has a code.

    >>> [s.text for s in statements("I'm Noor and my seat is 12C. What is 2 times 4?", 1)]
    ["I'm Noor", 'my seat is 12C.']
    """
    found = []
    for sentence in sentences(message):
        values = exact_values(sentence)
        has_code = any(re.search(r"\d", v) and re.search(r"[A-Z]", v) for v in values)
        if is_question(sentence) and not (has_code or forms.note_in(sentence)):
            continue
        for clause in forms.clauses(sentence):
            for text in textwrap.wrap(clause, 200, break_on_hyphens=False):
                said = Statement(text, turn_id)
                if said.values or (said.points and len(words(text)) >= MIN_WORDS):
                    found.append(said)
    return found


def most_code_like(message: str) -> str:
    """The value in a message that is hardest to guess, and so best to trace, or ""."""

    def hardness(value: str) -> tuple[bool, bool, int]:
        return bool(CODE.search(value)), not value[:1].isupper(), len(value)

    told = statements(message, 0)
    values = [value for statement in told for value in statement.values]
    plain = [s.text for s in told if not s.values and " is " in s.text]
    values += [_ending(text.strip(".!'\"")) for text in plain]
    return max(values, key=hardness, default="")


def _ending(phrase: str) -> str:
    """What follows its last small word, since a summary may change those."""
    said = phrase.split()
    small = [i for i, word in enumerate(said[:-1]) if word.lower() in STOPWORDS]
    return " ".join(said[small[-1] + 1 :]) if small else phrase
