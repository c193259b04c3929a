"""From a file's bytes to its conversations.

The format is told by what is in it, never by its name.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from memory.activities.replay import wrappers
from memory.activities.replay.archives import unzipped
from memory.activities.replay.chatgpt import read_chatgpt
from memory.activities.replay.locomo import read_locomo
from memory.activities.replay.openai_messages import (
    first_of,
    is_a_message,
    read_messages,
)
from memory.activities.replay.pasted import has_speakers, read_pasted
from memory.activities.replay.recording import Choice, Recording, fields_of, tidy
from memory.errors import LabError
from memory.long_term.file import loose_json
from memory.saving import files
from memory.text.decoding import decode

SAMPLE = Path(__file__).parent / "sample.json"
AGENT_SAMPLE = SAMPLE.with_name("agent_sample.json")
MAX_BYTES = files.MAX_BYTES
_FORMATS = (
    "a list of messages, an API's log, a chat app's export, LoCoMo, LongMemEval, an "
    "exported session, or “User:” and “Assistant:” text"
)
_TITLES = ("title", "sample_id", "question_id", "name")
_NOT_A_GAP = re.compile(r"[^\s,]")
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")  # From a terminal.
T = TypeVar("T")


def conversations_in(data: bytes, max_bytes: int = MAX_BYTES) -> list[Choice]:
    if len(data) > max_bytes:
        raise LabError(f"The file is over the limit of {max_bytes // 1_000_000} MB.")
    if data.startswith(b"PK\x03\x04"):
        inside = unzipped(data, max_bytes)
        return [each for file in inside for each in conversations_in(file, max_bytes)]
    text = _COLOURS.sub("", decode(data)[0]).rstrip()
    if fenced := re.fullmatch(r"(\s*)```\w*(\n.*)\n```", text, re.DOTALL):
        text = fenced[1] + fenced[2]
    if not text:
        raise LabError("The file is empty.")
    # JSON may come after a title line. Blanking that line keeps the line numbers true.
    start = re.match(r"\s*(?:([^\s\[{].{0,200})\n\s*)?(?=\{|\[\s*[{\[\]])", text)
    if not start or has_speakers(start[1] or ""):
        if not has_speakers(text):
            raise LabError(
                f"Line 1 does not start any format that Replay reads: {_FORMATS}."
            )
        recording = read_pasted(text)
        return [Choice(recording.title, lambda: recording)]
    values, remark = _values("\n" * start[0].count("\n") + text[start.end() :])
    choices = _guarded(_recognised, values, (start[1] or "").strip("# ")[:120])
    return [_with_remark(choice, remark) for choice in choices]


def _values(text: str) -> tuple[list[tuple[str, Any]], str]:
    """The top-level things in JSON or JSON Lines, each with its place, and a remark on
    anything that was left out.
    """
    decoder, values, remark = json.JSONDecoder(strict=False), [], ""
    at, line = 0, 1
    try:
        while start := _NOT_A_GAP.search(text, at):
            line += text.count("\n", at, start.start())
            value, at = decoder.raw_decode(text, start.start())
            values.append((f"Line {line}", value))
            line += text.count("\n", start.start(), at)
    except json.JSONDecodeError as error:
        if values and line > text.count("\n"):  # Its writer was stopped in mid-line.
            remark = f"line {line}, the last, which is cut off"
        elif values or len(text) > 5_000_000:
            raise LabError(
                f"Line {error.lineno}, column {error.colno}: this is not JSON. "
                f"{error.msg}."
            ) from None
        else:  # It forgives hand edits, or says where it cannot.
            values = [("The file", loose_json.parse(text)[0])]
    except (RecursionError, ValueError):
        raise LabError(
            "The file nests too deeply, or has a number that is too long."
        ) from None
    if len(values) == 1 and isinstance(values[0][1], list):
        values = [(f"Item {n}", item) for n, item in enumerate(values[0][1], 1)]
    return values, remark


def _recognised(values: list[tuple[str, Any]], title: str) -> list[Choice]:
    if not values:
        raise LabError("It has no messages to replay.")
    if all(isinstance(value, list) for _, value in values):  # A chat to a line.
        values = [(place, {"messages": value}) for place, value in values]
    records = [fields_of(value, place) for place, value in values]
    if not _is_a_chat(records[0]) and any(map(is_a_message, records[:100])):
        return [_choice(title or "Conversation", read_messages, values)]
    if len(records) > 1 and all(map(wrappers.is_a_call, records)):
        chats = enumerate(wrappers.joined_calls(records), 1)
        return [_choice(f"Conversation {n}", read_messages, chat) for n, chat in chats]
    choices = []
    for number, (place, value) in enumerate(values, 1):
        fields = records[number - 1]
        name = tidy(first_of(fields, _TITLES))[:120] or title
        name = name or (
            "Conversation" if len(values) == 1 else f"Conversation {number}"
        )
        if fields.get("format") == files.FORMAT:
            choices += _exported(name, value)
        else:
            asks = bool(first_of(fields, ("qa", "questions", "haystack_sessions")))
            choices.append(
                replace(_choice(name, _read, fields, place), has_questions=asks)
            )
    return choices


def _is_a_chat(fields: dict[str, Any]) -> bool:
    return not is_a_message(fields) and wrappers.has_messages(fields)


def _choice(title: str, read: Callable[..., Recording], *arguments: Any) -> Choice:
    return Choice(title, partial(_guarded, read, title, *arguments))


def _read(title: str, fields: dict[str, Any], place: str) -> Recording:
    if "mapping" in fields:
        return read_chatgpt(title, fields)
    if isinstance(fields.get("conversation"), dict) or "speaker_a" in fields:
        return read_locomo(title, fields)
    if "haystack_sessions" in fields:
        return wrappers.read_long_mem_eval(title, fields)
    if wrappers.has_messages(fields):
        return wrappers.read_chat(title, fields)
    raise LabError(f"{place} is not in a format that Replay reads: {_FORMATS}.")


def _with_remark(choice: Choice, remark: str) -> Choice:
    def read() -> Recording:
        recording = choice.read()
        return replace(recording, remarks=(*recording.remarks, remark))

    return replace(choice, read=read) if remark else choice


def _guarded(read: Callable[..., T], *arguments: Any) -> T:
    with suppress(RecursionError):
        return read(*arguments)
    raise LabError("The file nests too deeply.")


def _exported(title: str, document: Any) -> list[Choice]:
    choices, remarks = [], ("its saved requests, summaries and settings",)
    for name, chat in files.from_document(document)[1].items():
        if turns := chat.history.transcript:
            name = title if name == "chat" else f"{title}: lane {name}"
            choices.append(Choice(name, partial(Recording, name, turns, (), remarks)))
    if not choices:
        raise LabError("It has no messages to replay.")
    return choices
