"""From a file's bytes to its conversations. Only its content tells its format."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path

from memory.errors import LabError
from memory.labs.replay.items import items_in
from memory.labs.replay.pasted import has_speakers, lines_of, read_pasted
from memory.labs.replay.recognising import TOO_DEEP, UNKNOWN, Choice, recognised
from memory.labs.replay.recording import Sides
from memory.labs.replay.zips import ZIP, unzipped
from memory.saving import files
from memory.text.decoding import as_utf8

SAMPLE = Path(__file__).parent / "sample.json"
AGENT_SAMPLE = SAMPLE.with_name("agent_sample.json")
MAX_BYTES = files.MAX_BYTES
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*+")  # With any byte-order mark.
# JSON may come after a title line.
_JSON = re.compile(rb"\s*(?:([^\s\[{].{0,400})\n\s*)?(?=\{|\[\s*[{\[\]])")
_COLOURS = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")  # From a terminal.


def conversations_in(
    data: bytes, max_bytes: int = MAX_BYTES, sides: Sides | None = None
) -> list[Choice]:
    """`sides` corrects who is taken for whom in pasted text."""
    if len(data) > max_bytes:
        raise LabError(f"The file is over the limit of {max_bytes // 1_000_000} MB.")
    if data.startswith(ZIP):
        inside = unzipped(data, max_bytes)
        return [x for file in inside for x in conversations_in(file, max_bytes, sides)]
    data, doubt = as_utf8(data)
    return [replace(choice, doubt=doubt) for choice in _choices(data, sides or {})]


def _choices(data: bytes, sides: Sides) -> list[Choice]:
    data = re.sub(rb"\r(?![\r\n])", b"\n", _COLOURS.sub(b"", data))
    start, end = _inside_any_fence(data)
    if start >= end:
        raise LabError("The file is empty.")
    found = _JSON.match(data, start, end)
    title = (found[1] or b"").decode().strip() if found else ""
    if not found or has_speakers([title]):
        if not has_speakers(lines := lines_of(data, start, end)):
            advice = "Start each message with “User:” or “Assistant:”."
            raise LabError(f"{advice} From line 1 on, this is {UNKNOWN}")
        recording = read_pasted(lines, sides)
        return [Choice(recording.title, lambda: recording)]
    items = items_in(data, found.end(), end)
    try:
        choices = recognised(items, title.strip("# ")[:120])
    except RecursionError:
        raise LabError(TOO_DEEP) from None
    return [
        replace(choice, remarks=choice.remarks + items.remarks) for choice in choices
    ]


def _inside_any_fence(data: bytes) -> tuple[int, int]:
    """Where the content starts and ends. A slice would copy a large file."""
    start, end = len(_BLANK.findall(data[:1000])[0]), len(data)
    while end > start and data[end - 1 : end].isspace():
        end -= 1
    if data.startswith(b"```", start) and data.endswith(b"\n```", start, end):
        return data.index(b"\n", start) + 1, end - 4
    after_mark = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    return after_mark, end if end > start else 0
