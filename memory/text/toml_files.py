"""Reading a lesson, a demo or a case. Every mistake is reported with its line."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from memory.errors import LabError, Mistake, Place, inside
from memory.text.decoding import decode

T = TypeVar("T")
_HINTS = {
    r"[=\[,]\s*[“”‘]": "Use straight quotes.",
    r"=\s*(?:True|False)\b": "Write true and false in lower case.",
}
# What can be added to the first lines of a file to make them a whole file.
_ENDINGS = ("", "]", '"""', "'''", '"""]', "]}", '"""}')


def read_toml(data: bytes, build: Callable[[dict[str, Any]], T]) -> T:
    """`build` makes a value of the file's fields, and may refuse them."""
    text = decode(data).text.replace("\u00a0", " ")  # A web page has no-break spaces.
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LabError(_explain_syntax(text, str(error))) from None
    try:
        with inside():
            return build(fields)
    except Mistake as mistake:
        where = _where(mistake.place, fields, text.split("\n"))
        raise LabError(f"{where}: {mistake}") from None


def _where(place: Place, fields: dict[str, Any], lines: list[str]) -> str:
    """What is missing from a section is on no line, so it gets the section's two ends."""
    found = _existing(place, fields)
    line = _line_of(found, lines)
    if not (found and lines[line - 1].lstrip().startswith("[[")):
        return f"Line {line}"
    later = (n for n, x in enumerate(lines[line:], line) if x.lstrip().startswith("[["))
    last = len("\n".join(lines[: next(later, len(lines))]).rstrip().split("\n"))
    return f"Lines {line} to {last}" if last > line else f"Line {line}"


def _explain_syntax(text: str, error: str) -> str:
    at = re.search(r"\(at line (\d+), column (\d+)", error)
    line = int(at[1]) if at else text.rstrip().count("\n") + 1
    if 0 < (opened := _unclosed_quotes(text)) <= line:
        return f'Line {opened}: this is not valid TOML. The """ here is never closed.'
    written, cause = text.split("\n")[line - 1], error.split(" (at ")[0]
    hints = [hint for form, hint in _HINTS.items() if re.search(form, written)]
    where = f"Line {line}"
    # A comma or a bracket that is missing at a line's end is noticed only on the next.
    if cause.startswith("Unclosed") and at and not written[: int(at[2]) - 1].strip():
        before = len("\n".join(text.split("\n")[: line - 1]).rstrip().split("\n"))
        where = f"Between lines {before} and {line}"
        hints.append("A comma or a closing bracket is missing.")
    return " ".join([f"{where}: this is not valid TOML. {cause}.", *hints])


def _unclosed_quotes(text: str) -> int:
    """The line of triple quotes that the next value's would close, or else 0."""
    opened = None
    for quotes in re.finditer(r'(?m)(^\w+ *= *)?"""', text):
        if opened and quotes[1]:
            break
        opened = None if opened else quotes
    return text.count("\n", 0, opened.start()) + 1 if opened else 0


def _line_of(place: Place, lines: list[str]) -> int:
    """tomllib gives no positions, so find the fewest lines that have the value."""

    def has_it(count: int) -> bool:
        for ending in _ENDINGS:
            with suppress(tomllib.TOMLDecodeError):
                fields = tomllib.loads("\n".join([*lines[:count], ending]))
                return _existing(place, fields) == place
        return False

    return bisect_left(range(len(lines)), True, lo=1, key=has_it)


def _existing(place: Place, value: Any) -> Place:
    """As much of the place as is there. A missing field is blamed on its section."""
    for depth, step in enumerate(place):
        try:
            value = value[step]
        except (LookupError, TypeError):
            return place[:depth]
    return place
