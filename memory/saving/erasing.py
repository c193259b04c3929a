"""Put [erased] in place of a phrase, in any of the engine's values. `copies.py` says where."""

import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_origin, get_type_hints
from unicodedata import normalize

from memory.extras import Sealed
from memory.log import Log
from memory.long_term.facts import Earlier, Fact, as_text
from memory.models.responder import Answer, Call
from memory.text.words import ERASED, phrase_pattern

_OUR_TYPES = {"profile", "preference", "statement", "note", "outcome"}
_OUR_LABELS = _OUR_TYPES | {"button", "user_message", "file", "editor", "handoff"}

T = TypeVar("T")


class Eraser:
    """It walks every field, so one that is added later is erased too.

    >>> Eraser(["max"]).clean({"name": "Max", "limit": "maximum"})
    {'name': '[erased]', 'limit': 'maximum'}
    """

    def __init__(self, phrases: Iterable[str], *, in_code: bool = False) -> None:
        """Code is left alone unless `in_code`, because "Max" is also `max(…)`."""
        self.phrases, self.in_code = tuple(phrases), in_code
        # An accent can be one character or two, and a key has underscores for gaps.
        forms = [normalize(form, x) for x in self.phrases for form in ("NFC", "NFD")]
        as_keys = ("_".join(x.replace("-", " ").split()) for x in forms)
        self.pattern = phrase_pattern(ERASED, *forms, *as_keys)
        self._looking, self._erasing = _Walk(self), _Walk(self, is_thorough=True)

    def finds(self, value: object) -> bool:
        return self._looking.clean(value) is not value

    def clean(self, value: T) -> T:
        """If it holds none of the phrases, this is the very same object."""
        return self._erasing.clean(value) if self.finds(value) else value

    def in_text(self, text: str) -> str:
        return self.pattern.sub(ERASED, text)

    def but(self, *, in_code: bool) -> "Eraser":
        return (
            self if in_code == self.in_code else Eraser(self.phrases, in_code=in_code)
        )

    def afresh(self) -> "Eraser":
        """One to keep. This one holds on to every value that it has seen."""
        return Eraser(self.phrases, in_code=self.in_code)


class InsideWords(Eraser):
    """Finds a phrase only as part of a longer word. It is for an audit to list.

    >>> finder = InsideWords(["kiwi"])
    >>> finder.finds("a kiwi"), finder.finds("My word is Kiwi42."), list(finder.found)
    (False, True, ['Kiwi42'])
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        super().__init__(phrases)
        self._whole = self.pattern
        phrase = "|".join(map(re.escape, self.phrases))
        self.pattern = re.compile(
            rf"\b\w{{0,40}}?(?:{phrase})\w{{0,40}}", re.IGNORECASE
        )
        self.found: dict[str, None] = {}

    def in_text(self, text: str) -> str:
        def note(word: re.Match[str]) -> str:
            if self._whole.search(word[0]):
                return word[0]
            self.found[word[0]] = None
            return ERASED

        return self.pattern.sub(note, text)


class _Walk:
    """A thorough walk also clears what we cannot see into, such as a sealed item."""

    def __init__(self, eraser: Eraser, *, is_thorough: bool = False) -> None:
        self._in_text, self._in_code = eraser.in_text, eraser.in_code
        self._is_thorough = is_thorough
        # What was shared before is still shared afterwards.
        self._done: dict[int, tuple[Any, Any]] = {}
        self._lists: dict[int, Any] = {}

    def clean(self, value: T) -> T:
        if id(value) not in self._done:
            self._done[id(value)] = value, self._cleaned(value)
        return cast(T, self._done[id(value)][1])

    def _changes(self, value: object) -> bool:
        return self.clean(value) is not value

    def _cleaned(self, value: Any) -> Any:
        new: Any
        match value:
            case str():
                new = self._in_text(value)
                return value if new == value else new
            case Fact():
                new = self._fact(value)
                return value if new == value else new
            case Log() if self._is_thorough or any(map(self._changes, value)):
                return value.rewritten(self.clean, self._lists)
            case Sealed():
                return None if self._is_thorough else value
            case Call() if value.context.purpose == "compaction":
                if not self._is_thorough:  # Its answer is the sealed item.
                    return value
                context = self.clean(value.context)
                return replace(value, context=context, answer=Answer(ERASED))
            case tuple() | list() if any(map(self._changes, value)):
                return type(value)(map(self.clean, value))
            case dict() if any(map(self._changes, value.values())):
                return {key: self.clean(item) for key, item in value.items()}
        if not is_dataclass(value) or isinstance(value, type):
            return value
        names = _free_fields(type(value), self._in_code)
        parts = {name: getattr(value, name) for name in names}
        new = {name: self.clean(x) for name, x in parts.items() if self._changes(x)}
        return replace(value, **new) if new else value

    def _fact(self, fact: Fact) -> Fact:
        def label(word: str) -> str:
            return word if word in _OUR_LABELS else self.clean(word)

        past = [Earlier(self._json(old.value), old.timestamp) for old in fact.history]
        return replace(
            fact,
            type=label(fact.type),
            source=label(fact.source),
            key=self.clean(fact.key),
            value=self._json(fact.value),
            words=self.clean(fact.words),
            extra=self._json(fact.extra),
            history=tuple(past),
        )

    def _json(self, value: Any) -> Any:
        """What a person wrote in the file. Its keys and numbers are their words too."""
        if isinstance(value, list):
            return [self._json(item) for item in value]
        if isinstance(value, dict):
            result: dict[str, Any] = {}
            for key, item in value.items():
                name = self.clean(key)
                while name in result:  # Two erased keys must not become one.
                    name += "_"
                result[name] = self._json(item)
            return result
        text = as_text(value)
        return self.clean(text) if self._changes(text) else value


@cache
def _free_fields(kind: Any, in_code: bool) -> list[str]:
    """A field with fixed choices is ours: erasing "user" must not touch a role."""
    hints = get_type_hints(kind)
    free = (f for f in fields(kind) if get_origin(hints[f.name]) is not Literal)
    names = (f.name for f in free if not f.metadata.get("ours"))
    return [name for name in names if in_code or name != "code"]
