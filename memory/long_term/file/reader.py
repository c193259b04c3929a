"""The one place that reads a memory file: a profile, a list of records, or ours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from memory.errors import LabError, Mistake
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.file import others
from memory.long_term.file.loose_json import NOT_JSON, JsonError, Object, parse
from memory.long_term.file.profile import from_profile
from memory.long_term.file.records import MAX_BYTES, PACKED, VERSION, from_record
from memory.text.decoding import decode

# A profile at the limit is larger as records, and we must read whatever we write.
MAX_PACKED_BYTES = 3 * MAX_BYTES
MAX_FACTS = 10_000


@dataclass(frozen=True)
class Reading:
    facts: Facts
    tidied: tuple[str, ...] = ()
    is_profile: bool = False
    doubt: str = ""  # Why its letters may be misread.


def read_facts(data: bytes) -> Reading:
    """
    >>> read_facts(b'{"name": "Bo", "preferences": {"diet": "vegan"}}').facts[1].line
    'diet: vegan'
    """
    if not (data.startswith(PACKED.encode()) and len(data) <= MAX_PACKED_BYTES):
        check_limits(size=len(data))
    text, _, doubt = decode(data)
    document, tidied = parse(text)
    if not isinstance(document, dict | list):
        raise JsonError(NOT_JSON, text, len(text) - len(text.lstrip()))
    records, rest = _split(document, text)
    facts = list(islice(_facts(records or [], rest, text), MAX_FACTS + 1))
    check_limits(count=len(facts))
    if any(map(others.is_foreign, records or ())):
        tidied.append("read as another product's memories, without their metadata")
    is_profile = records is None
    return Reading(_with_distinct_ids(facts), tuple(tidied), is_profile, doubt)


def check_limits(size: int = 0, count: int = 0) -> None:
    if size > MAX_BYTES:
        limit = f"the limit of {MAX_BYTES // 1_000_000} MB"
        raise LabError(f"This memory is larger than {limit}.")
    if count > MAX_FACTS:
        raise LabError(f"This memory has more than the limit of {MAX_FACTS:,} facts.")


def _split(document: Any, text: str) -> tuple[list[Any] | None, dict[str, Any]]:
    """The records, if it has that shape, and the keys left to read as a profile."""
    if isinstance(document, list):
        objects = [item for item in document if isinstance(item, dict)]
        if not any(_is_record(item) or others.is_foreign(item) for item in objects):
            _refuse_a_chat(objects, text)
        return document, {}
    fields = {name.strip().lower(): value for name, value in document.items()}
    if fields.get("format") == "memory-lab-session":
        problem = "this is an exported session, not a memory file."
        raise JsonError(f"{problem} Import it on the Sessions page.", text, document.at)
    # A profile may well have a "memory" of its own.
    is_theirs = others.is_foreign(document) and document.keys() & {"hash", "entityType"}
    if is_theirs or ("key" in fields and "value" in fields):
        return [document], {}
    if (theirs := others.listed(document)) is not None:
        return theirs, {k: v for k, v in document.items() if k not in others.OWN}
    _check_keys(document, text)
    version, records = fields.get("version"), fields.get("facts")
    has_records = isinstance(records, list) and any(map(_is_record, records))
    listed = has_records or records == []
    # A profile may have a "version" or "facts" of its own, but hardly both.
    if not listed and (version is None or ("facts" not in fields and len(fields) > 1)):
        if "preferences" not in fields:  # A profile may keep its chat beside them.
            _refuse_a_chat(document, text)
        return None, document
    if version not in (None, VERSION, str(VERSION), f"{VERSION}.0"):
        problem = f"this is format version {as_text(version)}, and this Memory Lab "
        problem += f"reads version {VERSION}. It may be from a newer release."
        raise JsonError(problem, text, document.at)
    if not isinstance(records, list | None):
        raise JsonError('"facts" must be a list of records.', text, document.at)
    rest = (key for key in document if key.strip().lower() not in ("version", "facts"))
    return records or [], {key: document[key] for key in rest}


def _refuse_a_chat(document: Any, text: str) -> None:
    if others.holds_a_chat(document):
        problem = "this is a chat or an agent's file, not a memory file."
        raise JsonError(f"{problem} Open a chat on the Replay page.", text, 0)


def _check_keys(document: Object, text: str) -> None:
    first: dict[str, str] = {}
    for key, value in document.items():
        other = first.setdefault(key.strip().lower(), key)
        if document[other] != value:
            problem = f"“{other}” and “{key}” are the same key, with different values."
            raise JsonError(problem, text, document.key_at[key])


def _is_record(item: Any) -> bool:
    return isinstance(item, dict) and "key" in (name.strip().lower() for name in item)


def _facts(records: list[Any], rest: dict[str, Any], text: str) -> Iterator[Fact]:
    at = len(text) - len(text.lstrip())
    try:
        yield from from_profile(rest)
        for number, item in enumerate(records, 1):
            if isinstance(item, str):
                yield from from_profile({"note": item})
            elif not isinstance(item, Object):
                wanted = 'a record, like {"key": …, "value": …}'
                raise LabError(f"item {number} of the list must be {wanted}.")
            elif others.is_foreign(item):
                at = item.at
                yield from map(from_record, others.records(item))
            else:
                at = item.at
                try:
                    yield from_record(item)
                except Mistake as error:
                    places = {k.strip().lower(): n for k, n in item.key_at.items()}
                    at = places.get(str(error.place[0]), at)
                    raise
    except LabError as error:
        raise JsonError(str(error), text, at) from None


def _with_distinct_ids(facts: list[Fact]) -> Facts:
    """Copying a record is how people add one, and they seldom change its id."""
    taken, seen = {fact.id for fact in facts}, set()
    for i, fact in enumerate(facts):
        if fact.id in seen:
            fresh = f"{fact.id}-{i}"
            while fresh in taken:
                fresh += "+"
            facts[i] = replace(fact, id=fresh)
        seen.add(fact.id)
    return tuple(facts)
