"""Lines in from a keyboard or a pipe, and text out."""

import re
import sys
from collections.abc import Iterator

from memory.errors import LabError
from memory.text.decoding import decode


def lines() -> Iterator[str]:
    """Piped input may be a file that was saved in any encoding."""
    if sys.stdin.isatty():
        while True:
            print("> ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                return
            if line.strip():
                yield line.rstrip("\n")
    for number, data in enumerate(sys.stdin.buffer):
        is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:2]
        # In UTF-16 a line does not end where its newline byte is.
        if number == 0 and is_wide:
            data += sys.stdin.buffer.read()
        try:
            text = text_of(data, f"Line {number + 1} of the input")
            yield from (line for line in text.split("\n") if line.strip())
        except LabError:  # Such a line is refused as a message, and the chat goes on.
            yield data.decode("utf-8", "surrogateescape").strip()


def text_of(data: bytes, name: str) -> str:
    text, _, doubt = decode(data)
    if doubt:
        aside(f"{name}: {doubt}")
    return text


def write(text: str) -> None:
    print(_printable(text), end="", flush=True)


def aside(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """Text stays text: an escape character in a reply must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
