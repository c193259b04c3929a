"""Facts as a profile: just the keys and values, small enough for a slide."""

from collections.abc import Iterator, Mapping
from typing import Any

from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.file.records import from_record
from memory.long_term.keys import is_a_name, kind_of

MAX_OBJECT_CHARACTERS = 800


def to_profile(facts: Facts) -> dict[str, Any]:
    top: dict[str, list[Any]] = {}
    preferences: dict[str, list[Any]] = {}
    for fact in facts:
        group = preferences if is_preference(fact) else top
        group.setdefault(fact.key, []).append(fact.value)
    return _folded(top) | ({"preferences": _folded(preferences)} if preferences else {})


def from_profile(profile: Mapping[str, Any], path: str = "") -> Iterator[Fact]:
    """A list gives one fact an item, an object is kept whole, and a blank gives none.

    An object too large ever to be sent gives one fact a field. So do those inside it
    that hold a name, so that the name can be sent alone.
    """
    for name, value in profile.items():
        key = path + name
        size = len(as_text(value)) if isinstance(value, dict) else 0
        if key.strip().lower() == "preferences":
            preferences = value if isinstance(value, dict) else {"likes": value}
            for inner_key, inner_value in preferences.items():
                yield from _facts("preference", inner_key, inner_value)
        elif size > MAX_OBJECT_CHARACTERS or (path and _has_a_name(value)):
            is_a_wrapper = len(profile) == 1 and not path
            yield from from_profile(value, "" if is_a_wrapper else f"{key}_")
        else:
            type = "note" if kind_of(key).type == "note" else "profile"
            yield from _facts(type, key, value)


def _has_a_name(value: Any) -> bool:
    fields = value.items() if isinstance(value, dict) else ()
    return any(is_a_name(key) or _has_a_name(inner) for key, inner in fields)


def is_preference(fact: Fact) -> bool:
    return fact.type == "preference" or fact.key.lower() == "preferences"


def is_blank(value: Any) -> bool:
    return value in (None, "", [], {})


def _facts(type: str, key: str, value: Any) -> Iterator[Fact]:
    for item in value if isinstance(value, list) else [value]:
        if not is_blank(item):
            yield from_record({"type": type, "key": key, "value": item})


def _folded(values: dict[str, list[Any]]) -> dict[str, Any]:
    def folded(key: str, items: list[Any]) -> Any:
        is_a_list = len(items) > 1 or kind_of(key).many or isinstance(items[0], list)
        return items if is_a_list else items[0]

    return {key: folded(key, items) for key, items in values.items()}
