"""From a file's bytes to its conversations. Only its content tells its format."""

import io
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memory.activities.replay import wrappers
from memory.activities.replay.chatgpt import is_from_chatgpt, read_chatgpt
from memory.activities.replay.dialects import Fields, fields_of, first_of, is_a_message
from memory.activities.replay.items import Items, items_in
from memory.activities.replay.openai_messages import read_messages
from memory.activities.replay.pasted import has_speakers, lines_of, read_pasted
from memory.activities.replay.recording import Recording, Sides, tidy
from memory.errors import LabError
from memory.saving import files
from memory.text.decoding import as_utf8

SAMPLE = Path(__file__).parent / "sample.json"
AGENT_SAMPLE = SAMPLE.with_name("agent_sample.json")
MAX_BYTES = files.MAX_BYTES
UNKNOWN = (
    "not a format that Replay reads. It reads a list of messages, an API's log, the "
    "exports of ChatGPT, Claude, Claude Code and Open WebUI, LoCoMo, LongMemEval, an "
    "exported session, and “User:” and “Assistant:” text."
)
_TITLES = ("title", "sample_id", "question_id", "name")
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*+")  # With any byte-order mark.
# JSON may come after a title line.
_JSON = re.compile(rb"\s*(?:([^\s\[{].{0,400})\n\s*)?(?=\{|\[\s*[{\[\]])")
_COLOURS = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")  # From a terminal.
_TOO_DEEP = "The file nests too deeply."
ZIP = b"PK\x03\x04"  # How every zip starts.
MAX_ZIP_DEPTH = 3  # An export's zip may itself be inside a zip.
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Choice:
    """A conversation is read only if chosen, so a fault in another costs nothing."""

    title: str
    reader: Callable[[], Recording]
    has_questions: bool = False
    remarks: tuple[str, ...] = ()  # On what was left out of the whole file.
    doubt: str = ""  # Why its letters may be misread.

    def read(self) -> Recording:
        try:
            recording = self.reader()
        except RecursionError:
            raise LabError(_TOO_DEEP) from None
        remarks = recording.remarks + self.remarks
        return replace(recording, remarks=remarks, doubt=self.doubt)


def conversations_in(
    data: bytes, max_bytes: int = MAX_BYTES, sides: Sides | None = None
) -> list[Choice]:
    """`sides` corrects who is taken for whom in pasted text."""
    if len(data) > max_bytes:
        raise LabError(f"The file is over the limit of {max_bytes // 1_000_000} MB.")
    if data.startswith(ZIP):
        inside = _unzipped(data, max_bytes)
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
        choices = _recognised(items, title.strip("# ")[:120])
    except RecursionError:
        raise LabError(_TOO_DEEP) from None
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


def _recognised(items: Items, title: str) -> list[Choice]:
    if not items:
        raise LabError("It has no messages to replay.")
    is_a_chat_a_line = all(items.data.startswith(b"[", at) for _, at, _ in items.found)

    def record(i: int) -> Fields:
        place, value = items.at(i)
        return fields_of(wrappers.as_chat(value) if is_a_chat_a_line else value, place)

    def read_call(name: str, i: int) -> Recording:
        return read_messages(name, wrappers.messages_of(record(i)))

    def read_chat(name: str, i: int) -> Recording:
        return _read(name, record(i), f"{items.unit} {items.found[i][0]}")

    places, name = range(len(items)), title or "Conversation"
    if len(items) == 2 and not wrappers.has_messages(record(1)):  # One logged call?
        call = wrappers.as_chat([record(0), record(1)])
        if wrappers.is_a_call(call):
            return [Choice(name, partial(wrappers.read_chat, name, call))]
    first_few = map(record, places[:100])
    if not wrappers.is_a_chat(record(0)) and any(map(is_a_message, first_few)):
        return [Choice(name, partial(read_messages, name, items))]
    choices = []
    calls = [i for i in places if wrappers.is_a_call(record(i))]
    failed = sum(wrappers.has_failed(record(i)) for i in set(places) - set(calls))
    if calls and len(calls) + failed == len(items) > 1:
        remarks = (f"calls that failed: {failed:,}",) if failed else ()
        for number, last in enumerate(wrappers.last_calls(map(record, calls)), 1):
            name = f"Conversation {number}"
            reader = partial(read_call, name, calls[last])
            choices.append(Choice(name, reader, remarks=remarks))
        return choices
    if not any(_is_known(record(i)) for i in places):
        raise LabError(f"{items.unit} {items.found[0][0]} is {UNKNOWN}")
    for i, fields in enumerate(map(record, places)):
        name = tidy(first_of(fields, _TITLES))[:120] or title
        name = name or ("Conversation" if len(items) == 1 else f"Conversation {i + 1}")
        if fields.get("format") == files.FORMAT:
            choices += _exported(name, fields)
        else:
            asks = bool(first_of(fields, ("qa", "questions", "haystack_sessions")))
            choices.append(Choice(name, partial(read_chat, name, i), asks))
    return choices


def _is_known(fields: Fields) -> bool:
    marks = {"speaker_a", "haystack_sessions", "conversation", "format"}
    is_marked = bool(fields.keys() & marks)
    return is_marked or is_from_chatgpt(fields) or wrappers.has_messages(fields)


def _read(title: str, fields: Fields, place: str) -> Recording:
    if is_from_chatgpt(fields):
        return read_chatgpt(title, fields)
    if isinstance(fields.get("conversation"), dict) or "speaker_a" in fields:
        return wrappers.read_locomo(title, fields)
    if "haystack_sessions" in fields:
        return wrappers.read_long_mem_eval(title, fields)
    if wrappers.has_messages(fields):
        return wrappers.read_chat(title, fields)
    raise LabError(f"{place} is {UNKNOWN}")


def _exported(title: str, document: Fields) -> list[Choice]:
    choices, remarks = [], ("its saved requests, summaries and settings",)
    for name, chat in files.from_document(document)[1].items():
        has_own_reply = any(not each.borrowed for each in chat.history.exchanges)
        if (turns := chat.history.transcript) and (name == "chat" or has_own_reply):
            lane = name.removeprefix("lane.")
            name = title if name == "chat" else f"{title}: lane {lane}"
            choices.append(Choice(name, partial(Recording, name, turns, (), remarks)))
    if not choices:
        raise LabError("It has no messages to replay.")
    return choices


def _unzipped(data: bytes, max_bytes: int) -> list[bytes]:
    """A zip's own word for its size is not trusted: reading stops at the limit."""
    room = max_bytes

    def read(archive: zipfile.ZipFile, name: str) -> bytes:
        nonlocal room
        with archive.open(name) as file:
            inner = file.read(room + 1)
        if (room := room - len(inner)) < 0:
            limit = f"the limit of {max_bytes // 1_000_000} MB"
            raise LabError(f"The zip unpacks to more than {limit}.")
        return inner

    def inside(zipped: bytes, depth: int) -> list[bytes]:
        if not zipped.startswith(ZIP):
            return [zipped]
        if depth == MAX_ZIP_DEPTH:
            raise LabError("It is a zip inside a zip, too many times. Unpack it first.")
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            files = [read(archive, name) for name in _wanted(archive.namelist())]
        return [each for file in files for each in inside(file, depth + 1)]

    try:
        files = inside(data, 0)
    except _FAULTS as error:
        cause = "it has a password" if "password" in str(error) else str(error)
        raise LabError(f"The zip could not be opened: {cause}.") from None
    if not files:
        raise LabError("The zip has no conversations.json.")
    return files


def _wanted(names: list[str]) -> list[str]:
    files = sorted(n for n in names if not re.search(r"(?:^|/)(?:__|\.)|/$", n))
    in_json = r"(?:^|/)conversations(?:-\d+)?\.json$"
    for pattern in (in_json, r"conversation[^/]*\.zip$", r"\.zip$"):
        if found := [name for name in files if re.search(pattern, name, re.IGNORECASE)]:
            return found
    return files if len(files) == 1 else []
