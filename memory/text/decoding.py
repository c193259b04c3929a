"""Bytes to text, however an editor or a shell saved them."""

import codecs
import re
from contextlib import suppress

from bs4.dammit import UnicodeDammit

from memory.errors import LabError


def decode(data: bytes) -> tuple[str, list[str]]:
    r"""The text with plain line ends, and a note if it was not UTF-8.

    >>> decode("Zoë\r\n".encode("cp1252"))
    ('Zoë\n', ['read as windows-1252'])
    """
    if not data:
        return "", []
    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    if "\0" in text:
        raise LabError("It has bytes that are not text. Save the file as UTF-8.")
    text = re.sub(r"(?<!\r)\r+\n|\r", "\n", text).lstrip("\ufeff")
    return text, [] if encoding == "utf-8" else [f"read as {encoding}"]


def as_utf8(data: bytes) -> bytes:
    """For a large file. One that is UTF-8 already is not copied."""
    pieces = (data[at : at + 2**20] for at in range(0, len(data), 2**20))
    with suppress(UnicodeDecodeError):
        if not any("\0" in text for text in codecs.iterdecode(pieces, "utf-8")):
            return data
    return decode(data)[0].encode()
