"""Bytes to text, however an editor or a shell saved them."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from memory.errors import LabError

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Windows saves. With more to choose from, a short text is misread more often.
CODE_PAGES = {
    "ascii": "English",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
ENCODINGS = (*UNICODE, *CODE_PAGES)
UNREADABLE = "\ufffd"


class Decoded(NamedTuple):
    text: str
    encoding: str = "utf-8"
    doubt: str = ""  # If the text may be misread: why, and a line of it to check.

    def encoded(self, text: str) -> bytes:
        """Another text, saved as this one was."""
        return text.encode(self.encoding)


def decode(data: bytes) -> Decoded:
    r"""The text has plain line ends.

    >>> decode("Hello,\r\nПривет".encode("cp1251")).doubt
    'It is not Unicode, so it was read as cp1251 (Cyrillic). Line 2 then says: “Привет”'
    """
    encoding = "utf-8" if _is_meant_as_utf8(data) else _likeliest(data)
    text = data.decode(encoding, "replace")
    if "\0" in text:
        raise LabError("It has bytes that are not text. Save the file as UTF-8.")
    text = re.sub(r"(?<!\r)\r+\n|\r", "\n", text).lstrip("\ufeff")
    if encoding in CODE_PAGES:
        why = (
            f"It is not Unicode, so it was read as {encoding} ({CODE_PAGES[encoding]})."
        )
        return Decoded(text, encoding, why + _line_with(r"[^\x00-\x7f]", text))
    if text.count(UNREADABLE) > data.count(UNREADABLE.encode()):
        why = f"It has a damaged byte, which was read as {UNREADABLE}."
        return Decoded(text, encoding, why + _line_with(UNREADABLE, text))
    return Decoded(text, encoding)


def as_utf8(data: bytes) -> tuple[bytes, str]:
    """For a large file, with any doubt. One that is UTF-8 already is not copied."""
    pieces = (data[at : at + 2**20] for at in range(0, len(data), 2**20))
    with suppress(UnicodeDecodeError):
        if not any("\0" in text for text in codecs.iterdecode(pieces, "utf-8")):
            return data, ""
    file = decode(data)
    return file.text.encode(), file.doubt


def _is_meant_as_utf8(data: bytes) -> bool:
    """A detector takes UTF-8 with one bad byte for a code page, and garbles it all."""
    good = data.decode("utf-8", "ignore")
    bad_bytes = len(data) - len(good.encode())
    letters_outside_ascii = len(good) - len(good.encode("ascii", "ignore"))
    return "\0" not in good and bad_bytes <= letters_outside_ascii


def _likeliest(data: bytes) -> str:
    import chardet  # Most files are UTF-8, and never need it.

    found = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)
    return codecs.lookup(found["encoding"] or "utf-8").name


def _line_with(pattern: str, text: str) -> str:
    if not (found := re.search(pattern, text)):
        return ""
    start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 30)
    line = text[start : start + 80].partition("\n")[0].strip()
    number = text.count("\n", 0, start) + 1
    return f" Line {number} then says: “{line}”"
