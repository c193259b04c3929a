"""Bytes to text, however an editor or a shell saved them."""

import math
import re

from charset_normalizer import from_bytes

from memory.errors import LabError

_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252",
}


def decode(data: bytes) -> tuple[str, list[str]]:
    r"""The text with plain line ends, and a note if it was not UTF-8.

    >>> decode("Zoë\r\n".encode("cp1252"))
    ('Zoë\n', ['read as Windows-1252'])
    """
    # Left to rank them by how tidy they look, the library reads UTF-8 "£3" as "Â£3".
    readings = from_bytes(
        data,
        cp_isolation=list(_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    found = min(readings, key=lambda each: each.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found) or _is_damaged(data, found.encoding):
        raise LabError("It has bytes that are not text. Save the file as UTF-8.")
    text = re.sub(r"(?<!\r)\r+\n|\r", "\n", str(found)).lstrip("\ufeff")
    if found.encoding != "utf_8":
        return text, [f"read as {_ENCODINGS[found.encoding]}"]
    return text, ["skipped a byte order mark"] if found.bom else []


def _is_damaged(data: bytes, encoding: str) -> bool:
    """UTF-8 with a bad byte also reads as Windows-1252, with every accent garbled."""
    return encoding == "cp1252" and not data.decode("utf-8", "ignore").isascii()
