"""Forgetting a fact does not unsay it.

Find where a value survives, and erase it there too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_origin, get_type_hints
from unicodedata import normalize

from memory.conversation import Conversation
from memory.history import History
from memory.log import Log
from memory.long_term.facts import Earlier, Fact, Facts, as_text
from memory.long_term.store import Store
from memory.models.caches import clear_caches
from memory.models.responder import Answer, Call
from memory.parts import Sealed
from memory.text.words import ERASED, phrase_pattern
from memory.transcript import name_runs

_OUR_TYPES = {"profile", "preference", "statement", "note", "outcome"}
_OUR_LABELS = _OUR_TYPES | {"button", "user_message", "file", "editor", "handoff"}
T = TypeVar("T")


def audit(history: History, phrases: Sequence[str]) -> list[str]:
    """Every place in a conversation that still holds one of the phrases."""
    holds = _Eraser(phrases).changes  # Whether erasing would change a thing.
    turns = history.transcript
    turns_by_place = {
        "your message": [turn.id for turn in turns if holds(turn.question)],
        "the reply": [turn.id for turn in turns if holds(turn.reply)],
        "the saved request": _requests_holding(history, holds),
        "the lab's note of what was stored": _notes_holding(history, holds),
    }
    found = [
        f"{place} at {name_runs(sorted(set(ids)))}"
        for place, ids in turns_by_place.items()
        if ids
    ]
    if holds(history.summary.lines):
        found.insert(0, "the summary")
    elif any(holds((old.notes, old.carried, old.dropped)) for old in history.summaries):
        found.append("an earlier version of the summary")
    if any(summary.sealed for summary in history.summaries):
        found.append("perhaps the server's compacted item, which cannot be read")
    if holds(history.task):
        found.append("the task")
    if holds(history.handoff) or holds(history.escalation):
        found.append("the handoff")
    return found


def _requests_holding(history: History, holds: Callable[[object], bool]) -> list[int]:
    return [
        logged.turn_id
        for logged in history.calls
        if any(holds(message.text) for message in logged.call.context.request())
    ]


def _notes_holding(history: History, holds: Callable[[object], bool]) -> list[int]:
    return [
        each.turn.id
        for each in history.exchanges
        if holds(each.learned) or holds(each.selection)
    ]


def audit_store(facts: Facts, phrases: Sequence[str]) -> list[str]:
    eraser = _Eraser(phrases)
    return [
        f"the stored fact “{fact.key}”" for fact in facts if eraser.fact(fact) != fact
    ]


def erase(
    phrases: Sequence[str], conversations: Iterable[Conversation], store: Store
) -> None:
    """Put [erased] in place of each phrase, in the store and in every part of the
    conversations.
    """
    eraser = _Eraser(phrases)
    store.update(lambda facts: tuple(map(eraser.fact, facts)), erase=True)
    for conversation in conversations:
        conversation.restore(eraser.clean(conversation.history))
        conversation.use(store=eraser.clean(conversation.store))  # A fork's snapshot.
    clear_caches()


def describe_erasure(phrase: str, places: Sequence[str]) -> str:
    if not places:
        return "Nothing here had that phrase."
    return f"Erased from {erased([phrase], '; '.join(places))}."


def erased(phrases: Sequence[str], value: T) -> T:
    return _Eraser(phrases).clean(value)


class _Eraser:
    """Walks any of our frozen values, so a field that is added later is erased without
    anyone remembering to.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        # An accent can be one character or two, and a key has underscores for gaps.
        phrases = [normalize(form, x) for x in phrases for form in ("NFC", "NFD")]
        as_keys = ("_".join(x.replace("-", " ").split()) for x in phrases)
        self._pattern = phrase_pattern(ERASED, *phrases, *as_keys)
        # What was shared before is still shared afterwards.
        self._done: dict[int, tuple[Any, Any]] = {}
        self._lists: dict[int, Any] = {}

    def changes(self, value: object) -> bool:
        return self.clean(value) is not value

    def fact(self, fact: Fact) -> Fact:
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
        """What a person wrote in the file.

        Unlike ours, its keys and numbers are their words too.
        """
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
        return self.clean(text) if self.changes(text) else value

    def clean(self, value: T) -> T:
        """The value with the phrases erased.

        If it had none, it is the very same object.
        """
        if id(value) not in self._done:
            self._done[id(value)] = value, self._cleaned(value)
        return cast(T, self._done[id(value)][1])

    def _cleaned(self, value: Any) -> Any:
        new: Any
        match value:
            case str():
                new = self._pattern.sub(ERASED, value)
                return value if new == value else new
            case Fact():
                new = self.fact(value)
                return value if new == value else new
            case Log():
                return value.rewritten(self.clean, self._lists)
            case Sealed():  # It may hold the phrase, and we cannot look.
                return None
            case Call() if value.context.purpose == "compaction":
                context = self.clean(value.context)
                return replace(value, context=context, answer=Answer(ERASED))
            case tuple() | list() if any(map(self.changes, value)):
                return type(value)(map(self.clean, value))
            case dict() if any(map(self.changes, value.values())):
                return {key: self.clean(item) for key, item in value.items()}
        if not is_dataclass(value) or isinstance(value, type):
            return value
        parts = {name: getattr(value, name) for name in _free_fields(type(value))}
        new = {name: self.clean(x) for name, x in parts.items() if self.changes(x)}
        return replace(value, **new) if new else value


@cache
def _free_fields(kind: Any) -> list[str]:
    """A field with fixed choices is ours: erasing the word "user" must not touch a
    role.
    """
    hints = get_type_hints(kind)
    free = (f for f in fields(kind) if get_origin(hints[f.name]) is not Literal)
    return [f.name for f in free if not f.metadata.get("ours")]
