"""Where a value ends.

Each function takes the rest of a clause, and returns the value or "" if unsure.
"""

import re
import unicodedata

from memory.long_term.extraction.vocabulary import (
    DIETS,
    EVERYDAY,
    LANGUAGES,
    MOODS,
    NOT_NAMES,
    NOT_PLACES,
)
from memory.text.words import STOPWORDS

_AFTERTHOUGHT = re.compile(
    r"(?:^|,? )(?:please|now|too|also|instead|though|actually|btw|by the way|as well|"
    r"these days|nowadays|from now on|at the moment|right now|currently|for short|"
    r"for sure|of course|lol|haha|really|again|any ?more|any longer|after all|at all|"
    r"i think|i guess|today|tonight|yesterday|recently|unfortunately|sadly|a lot|"
    r"very much|the most|best|(?:this|last) \w+|(?:a|an|\w+) (?:day|week|month|"
    r"year)s? ago)$",
    re.IGNORECASE,
)
_END = re.compile(
    r"[,(:]| (?:and|with|but|since|for|which|who|when|while|so|near|not|in|at|from|as|"
    r"to|living|based) ",
    re.I,
)
_PARTICLES = "de del della di da dos du van von der den bin ibn al el la le upon am"
_NOT_A_VALUE = re.compile(
    r"(?:not|no|none|nothing|never|probably|maybe|perhaps|either|whatever|whichever|"
    r"what|when|where|that|this|it|they|you|your|also|still|hard|difficult|impossible|"
    r"too|very|so|always|being|getting|going|on|in|out|closed|closing|gone|broken|"
    r"missing|dirty|dead|over|back|playing|coming|unknown|a secret|secret|private)\b",
    re.IGNORECASE,
)


def trimmed(rest: str) -> str:
    """
    >>> trimmed("'teal' these days, actually")
    'teal'
    """
    while match := _AFTERTHOUGHT.search(rest):
        rest = rest[: match.start()]
    rest = rest.strip(" ,")
    return rest[1:-1] if re.fullmatch(r"[\"“'‘*].+[\"”'*]", rest) else rest


def name(rest: str) -> str:
    """Up to five words that look like a name.

    >>> name("Ana de la Cruz and it is raining"), name("bob"), name("hard to spell")
    ('Ana de la Cruz', 'bob', '')
    """
    if re.search(r"(?i) or ", rest[:40]):
        return ""
    value = trimmed(_END.split(trimmed(rest))[0])
    parts = value.split()
    if not 0 < len(parts) <= 5 or not all(map(_is_spelt_like_a_name, parts)):
        return ""
    if parts[0][0].isupper() and not value.isupper():
        lower = [x for x in parts if x[0].islower() and x not in _PARTICLES.split()]
        looks_right = not set(lower) & set(parts[1:-1])
        looks_right &= len(parts) < 3 or not parts[-1][0].islower()
        doubtful = [part for part in lower if part.islower()]
    else:
        looks_right, doubtful = len(parts) <= 3, parts
    if len(parts) > 1 and parts[0].lower() == "new":
        doubtful = doubtful[1:]
    looks_right &= not any(map(_is_everyday, doubtful))
    looks_right &= parts[0].lower() not in ("not", "no")
    return value if looks_right and not value.endswith("'s") else ""


def capitalised_name(rest: str) -> str:
    """After "I'm" anything can follow, so only a capital tells a name from a mood."""
    value = name(rest)
    parts = value.lower().split()
    if not value or value.isupper():
        return ""
    if value[0].islower() or value.split()[-1][0].islower():
        return ""
    pieces = {piece for part in parts for piece in part.split("-")}
    if re.fullmatch(DIETS, value, re.I) or pieces & NOT_NAMES:
        return ""
    return "" if _is_everyday(parts[0]) and parts[0] not in ("will", "hope") else value


def place(rest: str) -> str:
    article = re.match(r"the (?=[A-Z])", rest)
    value = name(rest[article.end() :] if article else rest)
    if not value or re.match(rf"(?:{NOT_PLACES}|{LANGUAGES})(?!\w)", value, re.I):
        return ""
    return f"the {value}" if article else value


def job(rest: str) -> str:
    value = phrase(_END.split(trimmed(rest))[0])
    no_jobs = ("team", "pair", "group", "unit", "rule", "hobby")
    return "" if value.lower() in no_jobs else value


def title(words: str) -> str:
    """A job title, unless it is a figure of speech such as "a terrible driver"."""
    judged = (
        r"(?i)\b(?:good|bad|great|terrible|awful|slow|fast|careful|hard|former|"
        r"retired|future|aspiring|wannabe|better|poor|lousy|nervous|big|real|born|"
        r"keen|amateur|of|a|the|for|to|my)\b"
    )
    return "" if re.search(judged, words) else words


def subject(words: str) -> str:
    """The start of "Teal is my favourite colour", but not of "That is my favourite
    colour".
    """
    first = words.split()[0]
    return "" if _is_everyday(first) and first.lower() != "the" else phrase(words)


def allergen(words: str) -> str:
    kinds = r"(?i)food|severe|mild|bad|serious|new|seasonal|skin"
    return "" if re.fullmatch(kinds, words) else words


def phrase(rest: str) -> str:
    """A few words of anything, such as a favourite film."""
    value = trimmed(
        re.split(r"[,(]| (?:which|since|when|by far|of all time)\b", trimmed(rest))[0]
    )
    unsure = (_NOT_A_VALUE.match(value) and not value[0].isupper()) or " or " in value
    return "" if unsure or len(value.split()) > 7 else value


def items(rest: str) -> list[str]:
    """
    >>> items("sesame, tree nuts and eggs too")
    ['sesame', 'tree nuts', 'eggs']
    """
    listed = re.split(r" (?:which|since|when|so|in|at|if)\b|\(", trimmed(rest))[0]
    parts = re.split(
        r",? (?:and|or|&|as well as) (?:to )?|, ", listed.removeprefix("both ")
    )
    jokes = (
        r"(?i)(?:mondays?|mornings?|work|meetings?|homework|people|drama|exercise|"
        r"anything|everything)\b"
    )
    short = [item for item in map(trimmed, parts) if 0 < len(item.split()) <= 3]
    return [x for x in short if not (_NOT_A_VALUE.match(x) or re.match(jokes, x))]


def _is_spelt_like_a_name(word: str) -> bool:
    """Letters of any script, with their marks, and the punctuation of O'Neil, Mary-Jane
    and Dr.
    """
    return word[0].isalpha() and all(
        unicodedata.category(c)[0] in "LM" or c in "'.-" for c in word
    )


def _is_everyday(word: str) -> bool:
    word = word.lower()
    return (
        word in STOPWORDS or word in EVERYDAY or re.fullmatch(MOODS, word) is not None
    )
