"""What we know about the usual keys. Any other key works too, without this help."""

import re
from dataclasses import dataclass

from memory.models.caches import cached


@dataclass(frozen=True)
class Kind:
    type: str = "profile"
    matters_for: str = ""  # The topics that it bears on, with commas between them.
    many: bool = False  # A second value is added, and does not replace the first.
    always: bool = False  # It bears on every answer, whatever the question.
    unique: bool = False  # Two values cannot both be true.


_FOOD = (
    "food to eat, cooking a meal, lunch, breakfast, a recipe to bake, a restaurant, "
    "being hungry"
)
_CODE = "programming, writing code, a script or a function, a software library"
_PLACE = (
    "where I live, the weather forecast, rain or sun, places near me, local events, "
    "my time zone"
)
_WORK = (
    "my work, career advice, my boss and colleagues, salary and promotion, a CV or an "
    "interview"
)
_PAST = "last time, our earlier conversation"
KINDS = {
    "name": Kind(always=True, unique=True),
    "age": Kind(unique=True),
    "instruction": Kind("preference", always=True),
    "explanation_style": Kind("preference", always=True),
    "diet": Kind("preference", _FOOD),
    "dietary_restriction": Kind("preference", _FOOD, many=True),
    "allergy": Kind(matters_for=_FOOD, many=True),
    "favourite_language": Kind("preference", _CODE, unique=True),
    "city": Kind(matters_for=_PLACE, unique=True),
    "job": Kind(matters_for=_WORK),
    "pet": Kind(matters_for="looking after a pet, the vet", many=True),
    "note": Kind("note", many=True),
    "session_outcome": Kind("outcome", _PAST, many=True),
}
_SPELLINGS = {
    "allergies": "allergy",
    "allergic_to": "allergy",
    "pets": "pet",
    "notes": "note",
    "style": "explanation_style",
    "favourite_programming_language": "favourite_language",
    "favourite_coding_language": "favourite_language",
}


@cached
def canonical(key: str) -> str:
    """One spelling for keys that mean the same.

    >>> canonical("Favorite Color"), canonical("favoriteColor"), canonical("allergies")
    ('favourite_colour', 'favourite_colour', 'allergy')
    """
    key = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_-]+", "_", key.strip()).casefold()
    key = re.sub(r"^fav(orite|e)?_", "favourite_", key).replace("color", "colour")
    return _SPELLINGS.get(key, key)


@cached
def kind_of(key: str) -> Kind:
    key = canonical(key)
    if key in KINDS:
        return KINDS[key]
    if key.removesuffix("_name") in ("pet", "dog", "cat"):
        return KINDS["pet"]
    return Kind("preference", unique=True) if key.startswith("favourite_") else Kind()


def holds_one_value(key: str) -> bool:
    """Whether we know that a person has only one at a time, as with a name."""
    return kind_of(key) != Kind() and not kind_of(key).many


def is_basic(key: str) -> bool:
    """Name, age and city. A model finds one in many sentences about other things."""
    return kind_of(key).unique and kind_of(key).type == "profile"


def are_unrelated(key: str, other: str) -> bool:
    """Whether we know that the two keys are about different things.

    >>> are_unrelated("age", "city"), are_unrelated("instruction", "hobby")
    (True, True)
    >>> are_unrelated("diet", "allergy"), are_unrelated("job", "studies")
    (False, False)
    """
    first, second = kind_of(key), kind_of(other)
    if first.always or second.always:
        return first != second
    return Kind() not in (first, second) and first.matters_for != second.matters_for


def is_a_name(key: str) -> bool:
    """Somebody's name, which in a nested profile may be "user_personal_name"."""
    return f"_{canonical(key)}".endswith("_name")
