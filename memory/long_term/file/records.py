"""Facts as records, which is how the file holds them."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from memory.errors import LabError, Mistake
from memory.long_term.facts import Earlier, Fact, Facts, as_text, stamp
from memory.long_term.keys import kind_of

VERSION = 1
MAX_BYTES = 5_000_000
PACKED = f'{{"version":{VERSION},"facts":[\n'
_MISTAKES = {
    "key": 'this record needs a "key".',
    "value": 'the record for “{key}” needs a "value".',
    "confidence": '"confidence" must be a number from 0 to 1.',
    "history": '"history" must be a list.',
}


def _expiry(value: Any) -> datetime | None:
    if not (text := _text(value)).strip():
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        problem = '"expires" must look like 2027-01-31 or 2027-01-31T18:00Z'
        raise Mistake(f"{problem}, and not “{text}”.", "expires") from None


def _text(value: Any) -> str:
    return "" if value is None else as_text(value)


def _key(key: str) -> str:
    if not key.strip():
        raise ValueError("it is blank")
    return key.strip()


# A number or null where text should be is fine.
Text = Annotated[str, BeforeValidator(_text)]


class Record(BaseModel):
    """One fact in version 1 of the file. Only `key` and `value` are needed."""

    id: Text = ""
    type: Text = ""
    key: Annotated[Text, AfterValidator(_key)]
    value: Any
    source: Text = ""
    timestamp: Text = ""
    words: Text = ""
    confidence: float | None = Field(None, ge=0, le=1)
    expires: Annotated[datetime | None, BeforeValidator(_expiry)] = None
    history: Annotated[list[Any], BeforeValidator(lambda items: items or [])] = []


_FIELDS = tuple(Record.model_fields)


def dump(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


def file_text(facts: Facts) -> str:
    """With one field a line, or with one record a line if that would be too large."""
    records = [to_record(fact) for fact in facts]
    text = dump({"version": VERSION, "facts": records}) + "\n"
    if len(text.encode()) <= MAX_BYTES:
        return text
    packed = (json.dumps(x, ensure_ascii=False, separators=(",", ":")) for x in records)
    return PACKED + ",\n".join(packed) + "\n]}\n"


def to_record(fact: Fact) -> dict[str, Any]:
    record = {name: getattr(fact, name) for name in _FIELDS[:6]}
    if fact.words:
        record["words"] = fact.words
    if fact.confidence is not None:
        record["confidence"] = fact.confidence
    if fact.expires:
        record["expires"] = stamp(fact.expires)
    if fact.history:
        record["history"] = [
            {"value": x.value, "timestamp": x.timestamp} for x in fact.history
        ]
    return record | fact.extra


def from_record(raw: Mapping[str, Any]) -> Fact:
    """Fields that we do not know are kept."""
    known = {_plain(name): raw[name] for name in raw if _plain(name) in _FIELDS}
    extra = {name: raw[name] for name in raw if _plain(name) not in _FIELDS}
    if len(known) + len(extra) < len(raw):
        problem = "this record has the same field twice, in different letter case."
        raise LabError(problem)
    try:
        record = Record.model_validate(known)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        problem = _MISTAKES[name].format(key=_text(known.get("key")).strip())
        raise Mistake(problem, name) from None
    # An id made from the content is the same each time the file is read.
    content = f"{record.type} {record.key} {_text(record.value)}"
    return Fact(
        id=record.id or hashlib.sha256(content.encode()).hexdigest()[:8],
        type=record.type or kind_of(record.key).type,
        key=record.key,
        value=json.loads(json.dumps(record.value)),
        source=record.source or "file",
        timestamp=record.timestamp,
        words=record.words,
        confidence=record.confidence,
        expires=record.expires,
        history=tuple(map(_earlier, record.history)),
        extra=extra,
    )


def _plain(name: str) -> str:
    return name.strip().lower()


def _earlier(item: Any) -> Earlier:
    if isinstance(item, dict) and {"value"} <= item.keys() <= {"value", "timestamp"}:
        return Earlier(item["value"], as_text(item.get("timestamp", "")))
    return Earlier(item, "")
