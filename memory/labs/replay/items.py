"""The top-level things in JSON or JSON Lines. Each is parsed when it is asked for.

Parsed, a file takes many times its size. So we keep its bytes, and where each thing is.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from pydantic_core import from_json

from memory.errors import LabError
from memory.long_term.file import loose_json

MAX_OBJECTS, MAX_VALUES = 500_000, 15_000_000
MAX_EDITED_BYTES = 5_000_000
_NOT_A_GAP = re.compile(r"[^ \t\r\n,]")
_BETWEEN_STRINGS = re.compile(rb'([^"]*+)(?:"[^"\\]*+(?:\\.[^"\\]*+)*+"?)?')
_TOO_MANY = f"It has over {MAX_OBJECTS:,} messages or parts, which is the limit."


@dataclass
class Items:
    data: bytes
    unit: str = "Line"
    # For each: the number of its line or of its place in the list, its start and end.
    found: list[tuple[int, int, int]] = field(default_factory=list)
    remarks: tuple[str, ...] = ()  # On anything that was left out.

    def __len__(self) -> int:
        return len(self.found)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return map(self.at, range(len(self)))

    def at(self, i: int) -> tuple[str, Any]:
        """Its place in words, and its value."""
        number, start, end = self.found[i]
        place, data = f"{self.unit} {number}", self.data[start:end]
        with suppress(ValueError):  # This reads bytes, so it needs no wide copy.
            return place, from_json(data)
        return place, json.loads(data, strict=False)


def items_in(data: bytes, start: int, end: int) -> Items:
    """`data` is UTF-8, and the JSON is between `start` and `end`."""
    if any(count > MAX_VALUES for count in accumulate(_values_in(data))):
        raise LabError(f"The file has over {MAX_VALUES:,} values, which is the limit.")
    items = Items(data)
    try:
        _scan(items, data.decode("latin-1"), start, end)
    except json.JSONDecodeError as error:
        if len(data) > MAX_EDITED_BYTES or (items and items.unit == "Line"):
            before = data[error.pos - error.colno + 1 : error.pos]
            column = len(before.decode(errors="replace")) + 1
            place = f"Line {error.lineno}, column {column}"
            raise LabError(f"{place}: this is not JSON. {error.msg}.") from None
        # This forgives hand edits, or says where it cannot.
        text = "\n" * data.count(b"\n", 0, start) + data[start:end].decode()
        tidied = json.dumps(loose_json.parse(text)[0]).encode()
        return items_in(tidied, 0, len(tidied))
    except (RecursionError, ValueError):
        problem = "The file nests too deeply, or has a number that is too long."
        raise LabError(problem) from None
    return items


def _values_in(data: bytes) -> Iterator[int]:
    """Roughly, by the marks that are outside its strings."""
    if data.count(b",") + data.count(b"[") > MAX_VALUES:
        for found in _BETWEEN_STRINGS.finditer(data):
            yield sum(data.count(mark, *found.span(1)) for mark in (b",", b"["))


def _scan(items: Items, text: str, at: int, end: int) -> None:
    """`text` has one character a byte. The marks that make up JSON read the same."""
    objects = 0

    def count(_: object) -> None:
        nonlocal objects
        if (objects := objects + 1) > MAX_OBJECTS:
            raise LabError(_TOO_MANY)

    skip = json.JSONDecoder(strict=False, object_pairs_hook=count).raw_decode
    line = 1 + text.count("\n", 0, at)
    first = (line, at)
    if text[at] == "[":
        items.unit, at = "Item", at + 1
    while found := _NOT_A_GAP.search(text, at, end):
        start, objects = found.start(), 0
        line += text.count("\n", at, start)
        if items.unit == "Item" and found[0] == "]":
            if not _NOT_A_GAP.search(text, at := found.end(), end):
                return
            # There is more, so that list was only the first of its lines.
            skip(text, first[1])  # As a line, it must be strict JSON.
            items.unit, items.found = "Line", [(*first, at)]
            continue
        try:
            _, at = skip(text, start)
        except json.JSONDecodeError:
            if items.unit == "Item" or not items or text.find("\n", start, end) >= 0:
                raise
            items.remarks = (f"line {line}, the last, which is cut off",)
            return
        if len(items) == MAX_OBJECTS:
            raise LabError(_TOO_MANY)
        number = line if items.unit == "Line" else len(items) + 1
        items.found.append((number, start, at))
        line += text.count("\n", start, at)
    if items.unit == "Item":
        raise json.JSONDecodeError("Expecting ']'", text, end)
