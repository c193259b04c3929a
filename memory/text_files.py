"""Bytes to text, however an editor or a shell saved them."""

import codecs
import re

from memory.errors import LabError

_MARKS = (  # UTF-32 comes first because its mark starts like UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32", "read as UTF-32"),
    (codecs.BOM_UTF32_BE, "utf-32", "read as UTF-32"),
    (codecs.BOM_UTF16_LE, "utf-16", "read as UTF-16"),
    (codecs.BOM_UTF16_BE, "utf-16", "read as UTF-16"),
    (codecs.BOM_UTF8, "utf-8-sig", "skipped a byte order mark"),
)


def decode(data: bytes) -> tuple[str, list[str]]:
    r"""The text with plain line ends, and a note if it was not plain UTF-8.

    >>> decode("Zoë\r\n".encode("cp1252"))
    ('Zoë\n', ['read as Windows-1252'])
    """
    encoding, note = _guess(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise LabError(f"Line {line} has bytes that are not text. Save the file as UTF-8.") from None
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise LabError(f"Line {line} has bytes that are not text. Is this the right file?")
    return re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff"), [note] if note else []


def _guess(data: bytes) -> tuple[str, str]:
    for mark, encoding, note in _MARKS:
        if data.startswith(mark):
            return encoding, note
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le", "read as UTF-16"
    as_utf8 = data.decode("utf-8", "ignore")
    # With some good UTF-8 in it, a bad byte means damage. Reading that as Windows-1252 would garble the rest.
    if as_utf8.isascii() and not data.isascii():
        return "cp1252", "read as Windows-1252"
    return "utf-8", ""
