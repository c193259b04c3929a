"""The things a user said that a summary must get exactly right: names, codes, numbers,
quoted phrases.
"""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memory.models.caches import cached
from memory.text.values import CODE, exact_values
from memory.text.words import STOPWORDS, keywords, mentions, sentences, stem, words

_NEW_CLAUSE = re.compile(
    r"(?i),? (?:and|but) (?=(?:my|our|the) [\w' ]{1,30} (?:is|are) |i\b|we\b)|; "
)
_REQUEST = re.compile(
    r"(?i)(?:please,? )?(?:(?:tell|give|show|explain|write|list|name|suggest|"
    r"recommend|describe|translate)\b(?! is\b|:)|(?:what|which|who|where|why|"
    r"how) (?:is|are|was|do|does|did|can|many|much)\b)"
)
_TELLS = re.compile(
    r"(?i)\b(?:remember|note|know) that\b|\b(?:my|our) (?:\w+ ){1,3}is \S+"
)
_TELLS_FIRST = re.compile(r"(?i)(?:hi,? |hello,? )?(?:i|my|we|our)\b[^,]+,")
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|our|is|are|remember)\b")
_DEFINES = re.compile(r"(?i)\b(?:my|our|the) [\w'’ ]{1,40} (?:is|are) ")
_CORRECTS = re.compile(
    r"(?i)\b(?:actually|now|instead|changed|moved|correction|sorry|updated|new|"
    r"make that)\b"
)
_ADDS = re.compile(r"(?i)\b(?:also|another|other|too|second|as well)\b")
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
        """English puts the news last, so the word that a clause ends on is usually its
        point.
        """
        clauses = re.split(r", | and ", self.text)
        return {found[-1] for clause in clauses if (found := keywords(clause))}

    def survives_in(self, text: str) -> bool:
        return self.points <= stems(text) and all(
            mentions(text, v) for v in self.values
        )

    def replaces(self, older: "Statement") -> bool:
        """Whether this gives a new value for the same thing, as "my locker is 520" does
        after "… is 418".
        """
        if not older.subject or not older.subject <= self.subject:
            return False
        if _ADDS.search(self.text) or self.survives_in(older.text):
            return False
        alike = self.kinds == older.kinds
        if _CORRECTS.search(self.text):
            return alike
        defined = _DEFINES.search(self.text) and _DEFINES.search(older.text)
        return bool(defined and self.values and alike and self.subject == older.subject)

    @cached_property
    def subject(self) -> set[str]:
        return set(keywords(self.text)) - (
            set(keywords(" ".join(self.values))) or self.points
        )

    @property
    def kinds(self) -> list[bool]:
        return [bool(CODE.search(value)) for value in self.values]


def statements(message: str, turn_id: int) -> list[Statement]:
    """What the user told us in a message, leaving out what they only asked.

    >>> [s.text for s in statements("I'm Noor and my seat is 12C. What is 2 times 4?", 1)]
    ["I'm Noor", 'my seat is 12C.']
    """
    found = []
    for sentence in sentences(message):
        asks = sentence.endswith("?") or _REQUEST.match(sentence)
        told_first = _TELLS_FIRST.match(sentence)
        values = exact_values(sentence)
        has_code = any(re.search(r"\d", v) and re.search(r"[A-Z]", v) for v in values)
        if asks and not (told_first or has_code or _TELLS.search(sentence)):
            continue
        for clause in _NEW_CLAUSE.split(sentence):
            for text in textwrap.wrap(clause, 200, break_on_hyphens=False):
                statement = Statement(text, turn_id)
                if statement.values or (statement.points and _PERSONAL.search(text)):
                    found.append(statement)
    return found


def newest(said: Iterable[Statement]) -> tuple[list[Statement], list[Statement]]:
    """The statements that still stand, and those that a later one replaced."""
    standing: list[Statement] = []
    replaced: list[Statement] = []
    for new in said:
        corrects = _CORRECTS.search(new.text)  # Or else two in one message are a list.
        earlier = [old for old in standing if corrects or old.turn_id < new.turn_id]
        replaced += [old for old in earlier if new.replaces(old)]
        standing = [x for x in standing if x not in replaced and x.text != new.text]
        standing.append(new)
    return standing, replaced


def most_code_like(message: str) -> str:
    """The value in a message that is hardest to guess, and so best to trace, or ""."""

    def hardness(value: str) -> tuple[bool, bool, int]:
        return bool(CODE.search(value)), not value[:1].isupper(), len(value)

    told = statements(message, 0)
    values = [value for statement in told for value in statement.values]
    plain = [s.text for s in told if not s.values and _DEFINES.search(s.text)]
    values += [_ending(_DEFINES.split(text)[-1].strip(".!'\"")) for text in plain]
    return max(values, key=hardness, default="")


def _ending(phrase: str) -> str:
    """What follows its last small word, since a summary may change those."""
    said = phrase.split()
    small = [i for i, word in enumerate(said[:-1]) if word.lower() in STOPWORDS]
    return " ".join(said[small[-1] + 1 :]) if small else phrase
