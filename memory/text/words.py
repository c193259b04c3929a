"""Plain ways of looking at English text: its sentences, keywords and phrases."""

import re
from collections import Counter

ERASED = "[erased]"
STOPWORDS = frozenset(
    """
    a about actually again all also am an and any anything are as at back be because
    been before being but by call called can could did do does doing earlier for from
    get give got had has have he hello her here hey hi him his how i if in into is it
    its just keep know later let ll me mind more most much my named need no not note now
    of oh ok okay on one or our out please quite re really remember s said say she
    should so some something sorry t tell than thank thanks that the their them then
    there these they think this those to told too up us user ve very was we well were
    what when where which who whom whose why will with would yes you your m d
    """.split()  # noqa: SIM905
)
# A full stop ends no sentence after an initial, "e.g." or a short word with no vowel,
# such as "Dr." or "Mt.".
_TITLE = (
    r"(?<!\b[A-Z]\.)(?<!\.[a-z]\.)(?<!\b[A-Z][b-df-hj-np-tv-xz]\.)"
    r"(?<!\bMrs\.)(?<!\bProf\.)"
)
_SENTENCE_END = re.compile(
    rf"(?<=[.!?]){_TITLE}\s+|(?<=[.!?][\"”’'])\s+|(?<=[。！？])|\n"
)
# Scripts that put no space around a word.
_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+|[{_UNSPACED}]")
_ODD_SINGULARS = ("alias", "series", "species", "news", "os", "gas", "bias")
_ODD_PLURALS = ("children", "grandchildren", "people")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]+")
_APOSTROPHE = "['’‘]"
# A word with the marks inside it, as in "don't", "C++" or "4,000".
_INNER = rf"[^\s{_UNSPACED}，。！？]"
_EDGE = rf"""[^\s{_UNSPACED}，。！？；：.,;:!?¿¡।'’‘"“”«»()\[\]]"""
_PIECE = re.compile(rf"{_EDGE}(?:{_INNER}*{_EDGE})?|(?![、。])[{_UNSPACED}]")


def sentences(text: str) -> list[str]:
    """
    >>> sentences("Call me Dr. Okafor. Is it 3.5 km?")
    ['Call me Dr. Okafor.', 'Is it 3.5 km?']
    """
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!) ").endswith(("?", "？", "؟"))


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def starts_of_words(text: str) -> list[int]:
    """
    >>> starts_of_words("l'eau, 你好")
    [0, 2, 7, 8]
    """
    return [word.start() for word in _WORD.finditer(text)]


def places_of_words(text: str) -> list[range]:
    """
    >>> text = "**Seat 47**, at 4,000-odd feet. 你好"
    >>> [text[place.start : place.stop] for place in places_of_words(text)]
    ['Seat', '47', 'at', '4,000-odd', 'feet', '你', '好']
    """
    plain = re.sub(
        r"[*`#|<>~=—–]|(?<!\w)[-_]+|[-_]+(?!\w)", lambda x: " " * len(x[0]), text
    )
    return [range(*piece.span()) for piece in _PIECE.finditer(plain)]


def stem(word: str) -> str:
    """Rough, but the same for most forms of a word.

    >>> stem("allergies") == stem("allergic"), stem("lives") == stem("living")
    (True, True)
    """
    word = word.replace("favor", "favour").replace("color", "colour")
    return re.sub(r"(?<=[a-z]{3})(?:ies|ied|ing|ic|es|ed|(?<!s)s|e|y)$", "", word)


def is_plural(noun: str) -> bool:
    """
    >>> [is_plural(noun) for noun in ("hobbies", "children", "home address", "favourite series", "alias")]
    [True, True, False, False, False]
    """
    last = "".join(words(noun)[-1:])
    if last in _ODD_SINGULARS or last.endswith(("ss", "us", "is")):
        return False
    return last in _ODD_PLURALS or last.endswith("s")


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "turn"), counted(1200, "turn")
    ('1 turn', '1,200 turns')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def keywords(text: str) -> list[str]:
    """
    >>> keywords("What was the locker's number?")
    ['locker', 'number']
    """
    return [stem(word) for word in words(text) if word not in STOPWORDS]


def phrase_pattern(*phrases: str) -> re.Pattern[str]:
    """Matches any of the phrases as whole words, whatever the case and the spacing."""
    options = []
    for phrase in sorted(filter(None, map(str.strip, phrases)), key=len, reverse=True):
        body = r"\s+".join(map(re.escape, phrase.split()))
        body = re.sub(_APOSTROPHE, _APOSTROPHE, body)  # Any kind matches any other.
        # Ignoring case in so large a set of letters would change nothing, and is slow
        # to compile.
        before = rf"(?-i:(?<!{_LETTER}))" if re.match(_LETTER, phrase[0]) else ""
        after = rf"(?-i:(?!{_LETTER}))" if re.match(_LETTER, phrase[-1]) else ""
        options.append(before + body + after)
    return re.compile("|".join(options) or "(?!)", re.IGNORECASE)


def place_of(phrase: str, text: str) -> tuple[int, int] | None:
    """The shortest stretch of the text that has all of the phrase's words.

    It holds whatever stands between them, and never begins or ends inside a word.

    >>> text = "I eat no non-vegan cake."
    >>> [text[slice(*place_of(phrase, text))] for phrase in ("Vegan", "eat cake")]
    ['non-vegan', 'eat no non-vegan cake']
    >>> place_of("cheese cake", text) is None
    True
    """
    wanted = Counter(piece.casefold() for piece in _PIECE.findall(phrase))
    found = [
        (piece, fitting)
        for piece in _PIECE.finditer(text)
        if (fitting := [x for x in wanted if _is_form_of(x, piece[0].casefold())])
    ]
    places = []
    for start, (first, _) in enumerate(found):
        missing, count = wanted.copy(), wanted.total()
        for last, fitting in found[start:]:
            if word := next((x for x in fitting if missing[x]), ""):
                missing[word] -= 1
                count -= 1
            if not count:
                places.append((first.start(), last.end()))
                break
    return min(places, key=lambda place: place[1] - place[0], default=None)


def _is_form_of(word: str, written: str) -> bool:
    """A model often drops an ending, or one half of a joined word."""
    word, written = (re.sub(_APOSTROPHE, "'", each) for each in (word, written))
    is_stem = len(word) > 3 and not word.isdigit() and written.startswith(word)
    return is_stem or word in (written, *re.split("['-]", written))


def mentions(text: str, phrase: str) -> bool:
    """
    >>> mentions("Room  4b is free", "room 4B"), mentions("Alexandra", "Alex")
    (True, False)
    """
    # Two quick answers first, because compiling a pattern for each phrase is slow.
    start, folded = _PLAIN_WORD.match(phrase), text.casefold()
    if not all(part.lower() in folded for part in _PLAIN_WORD.findall(phrase)):
        return False
    before, found, after = text.partition(phrase) if start else ("", "", "")
    if found and not (before[-1:].isalnum() or after[:1].isalnum()):
        return True
    return phrase_pattern(phrase).search(text) is not None
