"""Facts as the rows of a table, where every cell is text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from uuid import uuid4

from memory.errors import LabError, prefixed
from memory.long_term.facts import Facts, as_text, stamp
from memory.long_term.file.reader import Reading
from memory.long_term.file.records import from_record, to_record

EDITABLE = ("key", "value", "expires", "type")


def to_rows(facts: Facts) -> list[dict[str, str]]:
    return [
        {
            "key": fact.key,
            "value": as_text(fact.value),
            "expires": stamp(fact.expires) if fact.expires else "",
            "was": ", ".join(as_text(old.value) for old in fact.history),
            "type": fact.type,
            "source": fact.source,
            "timestamp": fact.timestamp,
            "id": fact.id,
        }
        for fact in facts
    ]


def from_rows(rows: Iterable[Mapping[str, str]], base: Facts) -> Reading:
    """An untouched cell keeps its value exactly, even a number or an object."""
    was, facts = {fact.id: fact for fact in base}, []
    for number, row in enumerate(rows, 1):
        if not any(row.get(name, "").strip() for name in EDITABLE):
            continue
        old = was.pop(row.get("id", ""), None)
        shown = to_rows((old,))[0] if old else {}
        touched = [name for name in EDITABLE if row.get(name, "") != shown.get(name)]
        changed = {name: row.get(name, "").strip() for name in touched}
        record = to_record(old) if old else {"id": uuid4().hex[:8]}
        with prefixed(f"Row {number}:"):
            if changed.get("value") == "":
                raise LabError("the value is empty. Fill it in, or delete the row.")
            fact = from_record(record | changed)
        if old and "expires" not in changed:
            fact = replace(fact, expires=old.expires)
        facts.append(fact)
    return Reading(tuple(facts))
