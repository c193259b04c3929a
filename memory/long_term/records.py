"""Facts as records, which is how the file holds them."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from memory.errors import LabError
from memory.long_term.facts import Earlier, Fact, Facts, as_text, stamp
from memory.long_term.keys import kind_of

VERSION = 1
_FIELDS = ("id", "type", "key", "value", "source", "timestamp", "words", "confidence", "expires", "history")


def dump(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


def file_text(facts: Facts) -> str:
    return dump({"version": VERSION, "facts": [to_record(fact) for fact in facts]}) + "\n"


def to_record(fact: Fact) -> dict[str, Any]:
    record = {name: getattr(fact, name) for name in _FIELDS[:6]}
    optional = {
        "words": fact.words or None,
        "confidence": fact.confidence,
        "expires": fact.expires and stamp(fact.expires),
        "history": [{"value": old.value, "timestamp": old.timestamp} for old in fact.history] or None,
    }
    return record | {name: value for name, value in optional.items() if value is not None} | fact.extra


def from_record(raw: Mapping[str, Any]) -> Fact:
    """Only `key` and `value` are needed. Fields that we do not know are kept."""
    known = {name.strip().lower(): value for name, value in raw.items() if name.strip().lower() in _FIELDS}
    extra = {name: value for name, value in raw.items() if name.strip().lower() not in _FIELDS}
    if len(known) + len(extra) < len(raw):
        raise LabError("this record has the same field twice, in different letter case.")

    def text(name: str) -> str:
        return "" if known.get(name) is None else as_text(known[name])

    if not (key := text("key").strip()):
        raise LabError('this record needs a "key".')
    if "value" not in known:
        raise LabError(f'the record for “{key}” needs a "value".')
    # An id made from the content is the same each time the file is read.
    made_id = hashlib.sha256(f"{text('type')} {key} {text('value')}".encode()).hexdigest()[:8]
    return Fact(
        id=text("id") or made_id,
        type=text("type") or kind_of(key).type,
        key=key,
        value=json.loads(json.dumps(known["value"])),
        source=text("source") or "file",
        timestamp=text("timestamp"),
        words=text("words"),
        confidence=_confidence(known.get("confidence")),
        expires=read_expiry(text("expires")),
        history=_history(known.get("history") or []),
        extra=extra,
    )


def read_expiry(text: str) -> datetime | None:
    if not text.strip():
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise LabError(
            f'"expires" must look like 2027-01-31 or 2027-01-31T18:00Z, and not “{text}”.'
        ) from None


def _confidence(value: Any) -> float | None:
    try:
        if value is None or 0 <= (value := float(value)) <= 1:
            return value if value is None else float(value)
    except (TypeError, ValueError):
        pass
    raise LabError('"confidence" must be a number from 0 to 1.')


def _history(items: Any) -> tuple[Earlier, ...]:
    if not isinstance(items, list):
        raise LabError('"history" must be a list.')
    return tuple(
        Earlier(item["value"], as_text(item.get("timestamp", "")))
        if isinstance(item, dict) and "value" in item and item.keys() <= {"value", "timestamp"}
        else Earlier(item, "")
        for item in items
    )
