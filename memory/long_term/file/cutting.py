"""Take some facts out of a hand-written file, and leave its comments and its layout."""

import re
from collections import defaultdict
from typing import Any

from memory.long_term.facts import Facts, as_text
from memory.long_term.file.loose_json import Part, parts_of
from memory.long_term.file.reader import read_facts
from memory.text.decoding import decode
from memory.text.words import ERASED, phrase_pattern

_COMMA_AFTER = re.compile(r"\s*,")
_COMMA_BEFORE = re.compile(r",\s*\Z")


def without(data: bytes, unwanted: Facts) -> bytes:
    r"""`unwanted` are among the facts that were read from `data`.

    >>> data = b'{"job": "vet", "pets": ["cat", "vet"]}  // mine'
    >>> without(data, read_facts(data).facts[:1])
    b'{ "pets": ["cat", "vet"]}  // mine'
    """
    keys_by_value = defaultdict[str, set[str]](set)
    for fact in unwanted:
        keys_by_value[as_text(fact.value)].add(fact.key)

    def is_unwanted(part: Part) -> bool:
        key, value = _as_a_fact(part)
        keys = keys_by_value.get(as_text(value), ())
        # A note in a bare list has no key, and a nested key gets its path in front.
        return any(not key or f"_{each}".endswith(f"_{key.strip()}") for each in keys)

    file = decode(data)
    text = _cut(file.text, sorted(filter(is_unwanted, parts_of(file.text))))
    # Another product's file has its own shapes. There, only the words can go.
    ids = {fact.id for fact in unwanted}
    left = [as_text(f.value) for f in read_facts(text.encode()).facts if f.id in ids]
    return file.encoded(phrase_pattern(*left).sub(ERASED, text))


def _as_a_fact(part: Part) -> tuple[str, Any]:
    if isinstance(part.value, dict):
        fields = {name.strip().lower(): item for name, item in part.value.items()}
        if {"key", "value"} <= fields.keys():
            return as_text(fields["key"]), fields["value"]
    return part.key, part.value


def _cut(text: str, parts: list[Part]) -> str:
    """Each part goes with one comma, so that strict JSON stays strict."""
    kept, at = [], 0
    for part in (part for part in parts if part.start >= at):
        before = text[at : part.start]
        if comma := _COMMA_AFTER.match(text, part.end):
            at = comma.end()
        else:
            before, at = _COMMA_BEFORE.sub("", before), part.end
        kept.append(before)
    return "".join(kept) + text[at:]
