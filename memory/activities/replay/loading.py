"""From a file's bytes to its conversations.

The format is told by what is in it, never by its name.
"""

import io
import json
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from memory.activities.replay.chatgpt import read_chatgpt
from memory.activities.replay.locomo import read_locomo
from memory.activities.replay.openai_messages import read_messages
from memory.activities.replay.pasted import has_speakers, read_pasted
from memory.activities.replay.recording import (
    Choice,
    Recording,
    fields_of,
    list_of,
    tidy,
)
from memory.errors import LabError
from memory.long_term.file import loose_json
from memory.saving import files
from memory.text.decoding import decode

SAMPLE = Path(__file__).parent / "sample.json"
MAX_BYTES = files.MAX_BYTES
_FORMATS = (
    "OpenAI-style messages, a ChatGPT export, LoCoMo, an exported session, or “User:” "
    "and “Assistant:” text"
)


def conversations_in(data: bytes, max_bytes: int = MAX_BYTES) -> list[Choice]:
    if len(data) > max_bytes:
        raise LabError(f"The file is over the limit of {max_bytes // 1_000_000} MB.")
    if data.startswith(b"PK\x03\x04"):
        return _unzipped(data, max_bytes)
    text = decode(data)[0].rstrip()
    if fenced := re.fullmatch(r"(\s*)```\w*(\n.*)\n```", text, re.DOTALL):
        text = fenced[1] + fenced[2]
    if not text:
        raise LabError("The file is empty.")
    # JSON may come after a title line. Blanking that line keeps the line numbers true.
    start = re.match(r"\s*(?:([^\s\[{].{0,200})\n\s*)?(?=\{|\[\s*[{\]])", text)
    if not start or has_speakers(start[1] or ""):
        if not has_speakers(text):
            raise LabError(
                f"Line 1 does not start any format that Replay reads: {_FORMATS}."
            )
        recording = read_pasted(text)
        return [Choice(recording.title, lambda: recording)]
    return _recognised(
        _values("\n" * start[0].count("\n") + text[start.end() :]),
        (start[1] or "").strip("# ")[:120],
    )


def _unzipped(data: bytes, max_bytes: int) -> list[Choice]:
    """A zip's own word for its size is not trusted: reading stops at the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [
                n
                for n in archive.namelist()
                if not n.endswith("/") and not re.search(r"(?:^|/)(?:__|\.)", n)
            ]
            wanted = sorted(
                n
                for n in names
                if re.search(r"(?i)(?:^|/)conversations(?:-\d+)?\.json$", n)
            )
            if not wanted and len(names) != 1:
                raise LabError("The zip has no conversations.json.")
            choices, room = [], max_bytes
            for name in wanted or names:
                with archive.open(name) as file:
                    inner = file.read(room + 1)
                if (room := room - len(inner)) < 0:
                    raise LabError(
                        "The zip unpacks to more than the limit of "
                        f"{max_bytes // 1_000_000} MB."
                    )
                if inner.startswith(b"PK\x03\x04"):
                    raise LabError(
                        f"{name} is a zip inside a zip. Unpack the outer one first."
                    )
                choices += conversations_in(inner, max_bytes)
            return choices
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        RuntimeError,
    ) as error:
        cause = "it has a password" if "password" in str(error) else str(error)
        raise LabError(f"The zip could not be opened: {cause}.") from None


def _values(text: str) -> list[tuple[str, Any]]:
    """The top-level things in JSON or JSON Lines, each with its place."""
    decoder = json.JSONDecoder(strict=False)
    values = []
    at = 0
    line = 1
    try:
        while (start := re.compile(r"[\s,]*").match(text, at).end()) < len(text):  # type: ignore[union-attr]
            line += text.count("\n", at, start)
            value, at = decoder.raw_decode(text, start)
            values.append((f"Line {line}", value))
            line += text.count("\n", start, at)
    except json.JSONDecodeError as error:
        if values or len(text) > 5_000_000:
            raise LabError(
                f"Line {error.lineno}, column {error.colno}: this is not JSON. "
                f"{error.msg}."
            ) from None
        # It forgives hand edits, or says where it cannot.
        values = [("The file", loose_json.parse(text)[0])]
    except (RecursionError, ValueError):
        raise LabError(
            "The file nests too deeply, or has a number that is too long."
        ) from None
    if len(values) == 1 and isinstance(values[0][1], list):
        return [(f"Item {n}", item) for n, item in enumerate(values[0][1], 1)]
    return values


def _recognised(values: list[tuple[str, Any]], title: str) -> list[Choice]:
    if not values:
        raise LabError("It has no messages to replay.")
    if fields_of(values[0][1], values[0][0]).keys() & {"role", "type"}:
        return [
            Choice(
                title := title or "Conversation",
                partial(_guarded, read_messages, title, values),
            )
        ]
    choices = []
    for number, (place, value) in enumerate(values, 1):
        fields = fields_of(value, place)
        name = (
            tidy(fields.get("title") or fields.get("sample_id") or fields.get("name"))[
                :120
            ]
            or title
        )
        name = name or (
            "Conversation" if len(values) == 1 else f"Conversation {number}"
        )
        if fields.get("format") == files.FORMAT:
            choices += _exported(name, value)
        else:
            asks = bool(fields.get("qa") or fields.get("questions"))
            choices.append(
                Choice(name, partial(_guarded, _read, name, fields, place), asks)
            )
    return choices


def _read(title: str, fields: dict[str, Any], place: str) -> Recording:
    if "mapping" in fields:
        return read_chatgpt(title, fields)
    if isinstance(fields.get("conversation"), dict) or "speaker_a" in fields:
        return read_locomo(title, fields)
    if key := next(
        (key for key in ("messages", "input", "conversation") if key in fields), None
    ):
        placed = [
            (f"Message {n}", raw)
            for n, raw in enumerate(list_of(fields[key], f'"{key}"'), 1)
        ]
        return read_messages(
            title,
            [*placed, *_logged(fields)],
            fields.get("questions", fields.get("qa")),
        )
    raise LabError(f"{place} is not in a format that Replay reads: {_FORMATS}.")


def _logged(fields: dict[str, Any]) -> list[tuple[str, Any]]:
    """A logged API call keeps its instructions and its reply beside the messages, and
    not among them.
    """
    items: list[Any] = [
        {"role": "system"} for key in ("system", "instructions") if fields.get(key)
    ]
    response = (
        fields_of(fields["response"], '"response"')
        if isinstance(fields.get("response"), dict)
        else fields
    )
    items += [
        fields_of(choice, "A choice").get("message")
        for choice in list_of(response.get("choices"), '"choices"')[:1]
    ]
    for reply in filter(None, [response.get("output"), response.get("response")]):
        items += (
            reply
            if isinstance(reply, list)
            else [{"role": "assistant", "content": reply}]
        )
    return [("The reply", item) for item in items]


def _guarded(read: Any, *arguments: Any) -> Recording:
    with suppress(RecursionError):
        recording: Recording = read(*arguments)
        return recording
    raise LabError("The file nests too deeply.")


def _exported(title: str, document: Any) -> list[Choice]:
    chats = {
        name: t.history.transcript
        for name, t in files.from_document(document)[1].items()
        if t.history.transcript
    }
    if not chats:
        raise LabError("It has no messages to replay.")
    whole = Recording(
        title,
        next(iter(chats.values())),
        remarks=("its saved requests, summaries and settings",),
    )
    titled = {
        title if name == "chat" else f"{title}: lane {name}": turns
        for name, turns in chats.items()
    }
    return [
        Choice(name, partial(replace, whole, title=name, transcript=turns))
        for name, turns in titled.items()
    ]
