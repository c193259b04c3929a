"""A saved fact, and how it is remembered, corrected and retracted.

In the notebook, the facts are the dict in `memory.json`, and `remember` sets a key in it.
Here each one is a record, so that it also says where it came from, and when.
"""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from memory.long_term.keys import canonical, kind_of


@dataclass(frozen=True)
class Earlier:
    """A value that a fact used to have, and since when."""

    value: Any
    timestamp: str


@dataclass(frozen=True)
class Fact:
    id: str
    type: str  # Such as "profile", or "statement" for a whole sentence.
    key: str
    value: Any  # Anything that JSON can hold.
    source: str  # What made it, such as "user_message" or "editor".
    timestamp: str
    words: str = ""  # The user's words that it came from.
    confidence: float | None = None
    expires: datetime | None = None
    history: tuple[Earlier, ...] = ()
    # Fields that a student added to the record.
    extra: dict[str, Any] = field(default_factory=dict)

    def has_key(self, key: str) -> bool:
        # `canonical` gives one spelling to keys such as "Allergies" and "allergy".
        return canonical(self.key) == canonical(key)

    def has_value(self, value: Any) -> bool:
        return as_text(self.value).casefold() == as_text(value).casefold()

    def is_current(self, now: datetime) -> bool:
        return self.expires is None or now < self.expires

    @property
    def label(self) -> str:
        return self.key.replace("_", " ")

    @property
    def value_text(self) -> str:
        extra = (f" ({name}: {as_text(value)})" for name, value in self.extra.items())
        return as_text(self.value) + "".join(extra)

    @property
    def line(self) -> str:
        return f"{self.label}: {self.value_text}"

    @property
    def is_one_of_many(self) -> bool:
        """Whether another value for its key goes beside it, and not in its place."""
        # A person has one name, and may have several allergies. `kind_of` knows which.
        is_sentence = self.type == "statement" or self.key == "memory"
        return is_sentence or kind_of(self.key).many


Facts = tuple[Fact, ...]


def new_fact(key: str, value: Any, source: str, now: datetime, **details: Any) -> Fact:
    id = uuid.uuid4().hex[:8]
    type = details.pop("type", kind_of(key).type)
    return Fact(id, type, key, value, source, stamp(now), **details)


def current(facts: Facts, now: datetime) -> Facts:
    kept = tuple(fact for fact in facts if fact.is_current(now))
    # One shared tuple, while nothing has expired.
    return facts if len(kept) == len(facts) else kept


def remember(
    facts: Facts, new: Fact, now: datetime, *, another: bool = False, replaces: str = ""
) -> Facts:
    """The model has found a new fact. This is the notebook's `memory[key] = value`.

    A repeat changes nothing, a key's new value corrects it, and the rest is added.

    >>> now, facts = utc_now(), ()
    >>> for key, value in [("city", "Ghent"), ("allergy", "nuts"), ("city", "Porto"), ("allergy", "kiwi")]:
    ...     facts = remember(facts, new_fact(key, value, "example", now), now)
    >>> [fact.line for fact in facts]
    ['city: Porto', 'allergy: nuts', 'allergy: kiwi']
    """
    same_key = [fact for fact in facts if fact.has_key(new.key)]
    for old in same_key:
        if old.has_value(new.value):  # A repeat. Only its expiry can be new.
            has_changed = not old.is_current(now) or new.expires not in (
                None,
                old.expires,
            )
            return _with_correction(facts, old, new) if has_changed else facts

    if replaces:  # The user has said which value has ended. The same key is preferred.
        outdated = [fact for fact in (*facts, *same_key) if fact.has_value(replaces)]
    elif another or new.is_one_of_many:  # It goes beside the others.
        outdated = []
    else:
        outdated = [fact for fact in same_key if not fact.is_one_of_many]

    if outdated:
        return _with_correction(facts, outdated[-1], new)
    return (*facts, new)


def _with_correction(facts: Facts, old: Fact, new: Fact) -> Facts:
    return tuple(replaced(old, new) if fact is old else fact for fact in facts)


def replaced(old: Fact, new: Fact) -> Fact:
    """The old record, corrected. It takes the new key and type if they differ."""
    is_alike = old.has_key(new.key) and "statement" not in (old.type, new.type)
    fact = corrected(old, new)
    return fact if is_alike else replace(fact, key=new.key, type=new.type)


def corrected(old: Fact, new: Fact) -> Fact:
    """The same record with a new value. The old value moves to its history."""
    history = old.history
    if not old.has_value(new.value):
        history += (Earlier(old.value, old.timestamp),)
    extra = old.extra | new.extra
    if old.expires and "date" not in new.extra and new.source == "user_message":
        extra.pop("date", None)  # The plan was cancelled.
    return replace(
        new, id=old.id, type=old.type, key=old.key, history=history, extra=extra
    )


# You can stop here. The rest is rarer, or only puts a fact into words.


def retract(facts: Facts, untrue: Fact, now: datetime) -> Facts:
    """The user says that this no longer holds. It stays on record, and expires now."""
    result = []
    for fact in facts:
        is_it = fact.has_key(untrue.key) and fact.has_value(untrue.value)
        if is_it and fact.is_current(now):
            fact = replace(fact, expires=now.replace(microsecond=0))
        result.append(fact)
    return tuple(result)


def name_facts(facts: Sequence[Fact]) -> str:
    """The first few, for a message to the user."""
    more = f", and {len(facts) - 5:,} more" if len(facts) > 5 else ""
    return "; ".join(fact.line[:100].removesuffix(".") for fact in facts[:5]) + more


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def utc_now() -> datetime:
    return datetime.now(UTC)
