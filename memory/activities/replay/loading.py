"""From a file's bytes to its conversations. Only its content tells its format."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memory.activities.replay import wrappers
from memory.activities.replay.archives import ZIP, unzipped
from memory.activities.replay.chatgpt import read_chatgpt
from memory.activities.replay.dialects import Fields, fields_of, first_of, is_a_message
from memory.activities.replay.items import Items, items_in
from memory.activities.replay.locomo import read_locomo
from memory.activities.replay.openai_messages import read_messages
from memory.activities.replay.pasted import has_speakers, lines_of, read_pasted
from memory.activities.replay.recording import Recording, Sides, tidy
from memory.errors import LabError
from memory.saving import files
from memory.text.decoding import as_utf8

SAMPLE = Path(__file__).parent / "sample.json"
AGENT_SAMPLE = SAMPLE.with_name("agent_sample.json")
MAX_BYTES = files.MAX_BYTES
_FORMATS = (
    "a list of messages, an API's log, a chat app's export, LoCoMo, LongMemEval, an "
    "exported session, or “User:” and “Assistant:” text"
)
_TITLES = ("title", "sample_id", "question_id", "name")
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*+")  # With any byte-order mark.
# JSON may come after a title line.
_JSON = re.compile(rb"\s*(?:([^\s\[{].{0,400})\n\s*)?(?=\{|\[\s*[{\[\]])")
_COLOURS = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")  # From a terminal.
_TOO_DEEP = "The file nests too deeply."


@dataclass(frozen=True)
class Choice:
    """A conversation is read only if chosen, so a fault in another costs nothing."""

    title: str
    reader: Callable[[], Recording]
    has_questions: bool = False
    remarks: tuple[str, ...] = ()  # On what was left out of the whole file.

    def read(self) -> Recording:
        try:
            recording = self.reader()
        except RecursionError:
            raise LabError(_TOO_DEEP) from None
        return replace(recording, remarks=recording.remarks + self.remarks)


def conversations_in(
    data: bytes, max_bytes: int = MAX_BYTES, sides: Sides | None = None
) -> list[Choice]:
    """`sides` corrects who is taken for whom in pasted text."""
    if len(data) > max_bytes:
        raise LabError(f"The file is over the limit of {max_bytes // 1_000_000} MB.")
    if data.startswith(ZIP):
        inside = unzipped(data, max_bytes)
        return [x for file in inside for x in conversations_in(file, max_bytes, sides)]
    data = re.sub(rb"\r(?![\r\n])", b"\n", _COLOURS.sub(b"", as_utf8(data)))
    start, end = _inside_any_fence(data)
    if start >= end:
        raise LabError("The file is empty.")
    found = _JSON.match(data, start, end)
    title = (found[1] or b"").decode().strip() if found else ""
    if not found or has_speakers([title]):
        if not has_speakers(lines := lines_of(data, start, end)):
            advice = "Start each message with “User:” or “Assistant:”."
            problem = f"Line 1 does not start any format that Replay reads: {_FORMATS}."
            raise LabError(f"{advice} {problem}")
        recording = read_pasted(lines, sides or {})
        return [Choice(recording.title, lambda: recording)]
    items = items_in(data, found.end(), end)
    try:
        choices = _recognised(items, title.strip("# ")[:120])
    except RecursionError:
        raise LabError(_TOO_DEEP) from None
    return [replace(choice, remarks=items.remarks) for choice in choices]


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
    if len(items) > 1 and all(map(wrappers.is_a_call, map(record, places))):
        for number, i in enumerate(wrappers.last_calls(map(record, places)), 1):
            name = f"Conversation {number}"
            choices.append(Choice(name, partial(read_call, name, i)))
        return choices
    for i, fields in enumerate(map(record, places)):
        name = tidy(first_of(fields, _TITLES))[:120] or title
        name = name or ("Conversation" if len(items) == 1 else f"Conversation {i + 1}")
        if fields.get("format") == files.FORMAT:
            choices += _exported(name, fields)
        else:
            asks = bool(first_of(fields, ("qa", "questions", "haystack_sessions")))
            choices.append(Choice(name, partial(read_chat, name, i), asks))
    return choices


def _read(title: str, fields: Fields, place: str) -> Recording:
    if "mapping" in fields:
        return read_chatgpt(title, fields)
    if isinstance(fields.get("conversation"), dict) or "speaker_a" in fields:
        return read_locomo(title, fields)
    if "haystack_sessions" in fields:
        return wrappers.read_long_mem_eval(title, fields)
    if wrappers.has_messages(fields):
        return wrappers.read_chat(title, fields)
    raise LabError(f"{place} is not in a format that Replay reads: {_FORMATS}.")


def _exported(title: str, document: Fields) -> list[Choice]:
    choices, remarks = [], ("its saved requests, summaries and settings",)
    for name, chat in files.from_document(document)[1].items():
        if turns := chat.history.transcript:
            name = title if name == "chat" else f"{title}: lane {name}"
            choices.append(Choice(name, partial(Recording, name, turns, (), remarks)))
    if not choices:
        raise LabError("It has no messages to replay.")
    return choices
