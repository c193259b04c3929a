"""What we know about the usual keys.

Any other key works too; it only gets no help from this table.
"""

import re
from dataclasses import dataclass

from memory.models.caches import cached


@dataclass(frozen=True)
class Kind:
    type: str = "profile"
    # Words that a user might say for it, as in "forget where I live".
    also_called: str = ""
    matters_for: str = ""  # The topics that it bears on, with commas between them.
    many: bool = False  # A second value is added, and does not replace the first.
    always: bool = False  # It bears on every answer, whatever the question.


_FOOD = (
    "food to eat, cooking a meal, lunch, breakfast, a recipe to bake, a restaurant, "
    "being hungry"
)
_PET = Kind(also_called="pet", matters_for="looking after a pet, the vet")
KINDS = {
    "name": Kind(also_called="first full who", always=True),
    "explanation_style": Kind("preference", "answer reply response", always=True),
    "diet": Kind("preference", "dietary food eat eating restriction", _FOOD),
    "dietary_restriction": Kind(
        "preference", "diet food intolerance", _FOOD, many=True
    ),
    "allergy": Kind(also_called="food", matters_for=_FOOD, many=True),
    "favourite_language": Kind(
        "preference",
        "programming coding",
        "programming, writing code, a script or a function, a software library",
    ),
    "city": Kind(
        also_called="live location home town address",
        matters_for=(
            "where I live, the weather forecast, rain or sun, places near me, local "
            "events, my time zone"
        ),
    ),
    "job": Kind(
        also_called="work occupation profession career living",
        matters_for=(
            "my work, career advice, my boss and colleagues, salary and promotion, a "
            "CV or an interview"
        ),
    ),
    "vehicle": Kind(also_called="car bike"),
    "home": Kind(also_called="live address"),
    "origin": Kind(also_called="born hometown"),
    "pet": Kind(also_called="animal", matters_for=_PET.matters_for, many=True),
    "note": Kind("note", many=True),
    "session_outcome": Kind(
        "outcome", "last time", "last time, our earlier conversation", many=True
    ),
}
PETS = "dog|cat|puppy|kitten|rabbit|bunny|hamster|parrot|bird|horse|fish|goldfish|turtle|tortoise|snake|guinea pig"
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


def kind_of(key: str) -> Kind:
    key = canonical(key)
    if key in KINDS:
        return KINDS[key]
    if re.fullmatch(f"({PETS}|pet) name", key.replace("_", " ")):
        return _PET
    return Kind("preference") if key.startswith("favourite_") else Kind()
