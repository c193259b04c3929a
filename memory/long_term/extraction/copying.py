"""The model only points at a fact. What is stored is copied from the user's sentence."""

import re
from collections.abc import Iterable
from itertools import takewhile

from memory.long_term.extraction import forms
from memory.long_term.extraction.judge import Pairs
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.extraction.questions import SET_ASIDE, STORED_AS
from memory.long_term.keys import canonical, kind_of
from memory.text.words import is_question, place_of

MAX_KEY_CHARACTERS = 30
MAX_NAME_WORDS = 3
MAX_AGE_WORDS = 4
MAX_WHOLE_WORDS, MAX_WHOLE_CHARACTERS = 7, 50
_CLAUSE_END = re.compile(r"[,;:] |[，、；：]")
# "O'Neil" and "Anne-Marie" have this form. "I", "I'm" and "Bo's" do not.
_NAME_WORD = re.compile(r"[^\W\d]+(?:[-'’][^\W\d]{2,})*(?<=\w\w)")
_POSSESSIVE = re.compile(r"\w\w['’]s ")
Place = tuple[int, int]  # Where some words start and end in the sentence.


def copied(pairs: Pairs, sentence: str) -> list[Proposal]:
    """The facts whose values the user really wrote, each with its own clause.

    >>> for each in copied([("name", "bo"), ("lives_in", "Ulm"), ("pet", "cat")], "Hi, I'm Bo and I live in Ulm."):
    ...     print(each.key, each.value, each.words, sep=" | ")
    name | Bo | I'm Bo
    city | Ulm | I live in Ulm.
    """
    keys: dict[Place, str] = {}
    for given, value in pairs:
        key = as_key(given)
        if kind_of(key).unique or key == "job":
            value = _until_it_goes_back(value, sentence)
        place = place_of(value, sentence)
        if place and _is_the_question(key, place, sentence):
            continue
        if key == "name":
            place = place_of(_name_in(value), sentence)
        if key == "city" and value.islower() and len(value.split()) > MAX_NAME_WORDS:
            key = "home"  # "A hut in the woods" is not the name of a town.
        if place and _is_usable(key, sentence[slice(*place)]):
            _add(keys, place, key, sentence)
    # In "visit my aunt in York", "York" is a detail and not a fact of its own.
    places = sorted(place for place in keys if not _is_inside_another(place, keys))
    return [
        Proposal(keys[place], sentence[slice(*place)], _clause(sentence, place, places))
        for place in places
    ]


def whole(pairs: Pairs, sentence: str) -> list[Proposal]:
    """For a model that named one fact, but translated or reworded it.

    A short sentence can stand as the value, since it is true as it is.

    >>> whole([("pet", "two cats")], "Tengo dos gatos.")[0].value
    'Tengo dos gatos'
    """
    keys = [as_key(key) for key, _ in pairs if as_key(key)]
    is_short = len(sentence.split()) <= MAX_WHOLE_WORDS
    is_short = is_short and len(sentence) <= MAX_WHOLE_CHARACTERS
    if len(keys) != 1 or kind_of(keys[0]).unique or not is_short:
        return []
    if is_question(sentence):
        return []
    return [Proposal(keys[0], sentence.rstrip(".!。！ "), sentence)]


def as_key(given: str) -> str:
    """Or "" for what is not a fact."""
    key = canonical(given)[:MAX_KEY_CHARACTERS]
    return "" if key in SET_ASIDE else STORED_AS.get(key, key)


def _until_it_goes_back(value: str, sentence: str) -> str:
    """Words from earlier in the sentence would turn a city or a job into a clause.

    >>> _until_it_goes_back("San Jose these days", "These days I live in San Jose.")
    'San Jose'
    """
    first, *others = value.split() or [""]
    if not (place := place_of(first, sentence)):
        return value
    before, after = sentence[: place[0]], sentence[place[1] :]

    def goes_on(word: str) -> bool:
        return bool(place_of(word, after)) or not place_of(word, before)

    return " ".join([first, *takewhile(goes_on, others)])


def _name_in(value: str) -> str:
    """A model may copy on past the end of a name. Its capital letters show that end.

    >>> _name_in("Ana Paz by the way"), _name_in("Juan de la Cruz"), _name_in("bo")
    ('Ana Paz', 'Juan de la Cruz', 'bo')
    >>> _name_in("Anne-Marie O'Neil here")
    "Anne-Marie O'Neil"
    """
    parts = value.split()
    name = list(takewhile(lambda word: word[0].isupper(), parts))
    rest = parts[len(name) :]
    is_a_name = bool(name) and all(map(_NAME_WORD.fullmatch, name))
    return " ".join(name) if is_a_name and all(map(str.islower, rest)) else value


def _is_the_question(key: str, place: Place, sentence: str) -> bool:
    """Asked "where do i live", a model may give those very words as the city.

    So a whole clause is never a value if it asks something. People leave out the question
    mark, so for a key such as `city` it must also look like a short answer.
    """
    before, after = sentence[: place[0]], sentence[place[1] :]
    if re.search(r"\w", _CLAUSE_END.split(before)[-1] + after):
        return False
    value = sentence[slice(*place)]
    is_an_answer = " " not in value or value.istitle() or re.search(r"\d", value)
    # "Bo here." and "oops, Bo with no w" start with a name. "Who am i" only seems to.
    if key == "name" and _name_in(value) != value and (before or after):
        is_an_answer = True
    return is_question(sentence) or (kind_of(key).unique and not is_an_answer)


def _is_usable(key: str, value: str) -> bool:
    parts = value.split()
    if key == "age":
        return len(parts) <= MAX_AGE_WORDS
    if key != "name":
        return bool(key)
    if _POSSESSIVE.search(value):  # "Bo's sister" tells who they are, and is no name.
        return False
    # A long name has the form of one: "Juan de la Cruz".
    return len(parts) <= MAX_NAME_WORDS or (parts[0].istitle() and parts[-1].istitle())


def _add(keys: dict[Place, str], place: Place, key: str, sentence: str) -> None:
    """A model may cut "chess | every Friday" in two. Values that touch are one fact."""
    for other, other_key in keys.items():
        first, second = sorted([place, other])
        they_touch = sentence[first[1] : second[0]] == " "
        if they_touch and not (kind_of(key).unique or kind_of(other_key).unique):
            del keys[other]
            keys[first[0], second[1]] = other_key
            return
    keys.setdefault(place, key)


def _is_inside_another(place: Place, places: Iterable[Place]) -> bool:
    start, end = place
    others = (other for other in places if other != place)
    return any(first <= start and end <= last for first, last in others)


def _clause(sentence: str, place: Place, values: list[Place]) -> str:
    """The words around a value.

    They never reach another value, or forgetting that one would leave a copy here.
    """
    start, end = place
    breaks = [
        found.span()
        for pattern in (_CLAUSE_END, forms.NEXT_CLAUSE)
        for found in pattern.finditer(sentence)
    ]
    first = max([0, *(after for _, after in (*breaks, *values) if after <= start)])
    last = min([len(sentence), *(before for before, _ in breaks if before >= end)])
    if any(end <= other < last for other, _ in values):
        last = end
    return sentence[first:last].strip()
