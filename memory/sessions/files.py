"""A session as one JSON file, to keep or to hand to someone. It holds no user id and no key."""

import json
import re
from typing import Any

from memory.errors import LabError
from memory.sessions.codec import compact
from memory.sessions.journal import Threads, from_fields, to_fields
from memory.text_files import decode

FORMAT, VERSION = "memory-lab-session", 1
MAX_BYTES = 200_000_000
_THREAD = re.compile(r"chat|overview\.[01]|compare\.[0-3]")


def export(name: str, threads: Threads) -> bytes:
    """One field a line, each conversation's transcript first, so that a person can read it."""
    fields = sorted(to_fields(threads).items(), key=lambda item: "/transcript/" not in item[0])
    lines = [f"  {_dump(key)}: {_dump(json.loads(text))}" for key, text in fields]
    top = _dump({"format": FORMAT, "version": VERSION, "name": name}).removesuffix("}")
    return (f'{top}, "fields": {{\n' + ",\n".join(lines) + "\n}}\n").encode("utf-8", "backslashreplace")


def read_export(data: bytes) -> tuple[str, Threads]:
    """Its name and its conversations."""
    if len(data) > MAX_BYTES:
        raise LabError(f"The file is over the limit of {MAX_BYTES // 1_000_000} MB.")
    if not (text := decode(data)[0]).strip():
        raise LabError("The file is empty.")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise LabError(f"Line {error.lineno}, column {error.colno}: this is not JSON. {error.msg}.") from None
    except (RecursionError, ValueError):
        raise LabError("The file nests too deeply, or has a number that is too long.") from None
    return from_document(document)


def from_document(document: Any) -> tuple[str, Threads]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise LabError(f'This is not an exported session: it does not have "format": "{FORMAT}".')
    if (version := document.get("version")) != VERSION:
        raise LabError(
            f"The file has version {_dump(version)[:40]}, and this Memory Lab reads version {VERSION}."
        )
    if not isinstance(fields := document.get("fields"), dict):
        raise LabError('The session is damaged: it has no "fields".')
    for key in fields:
        if not _THREAD.fullmatch(name := key.split("/")[0]) or f"{name}/state" not in fields:
            raise LabError(f"The session is damaged: “{key[:60]}” belongs to no chat or lane.")
    if "chat" not in (threads := from_fields({key: compact(value) for key, value in fields.items()})):
        raise LabError("The session is damaged: it has no chat.")
    return str(document.get("name") or ""), threads


def _dump(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)
