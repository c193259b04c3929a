"""A session as one JSON file, to keep or hand over. It holds no user id and no key."""

import json
import re
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from memory.errors import LabError, first_mistake
from memory.saving.codec import compact
from memory.saving.journal import ChatStates, from_fields, to_fields
from memory.text.decoding import decode

FORMAT, VERSION = "memory-lab-session", 1
MAX_BYTES = 200_000_000
# The last two are as in several_chats.py.
_CHAT_NAME = re.compile(
    r"chat|lane\.[1-3]|overview(\.earlier)?\.[01]|compare(\.earlier)?\.[0-3]"
)


class _Export(BaseModel):
    format: Literal["memory-lab-session"]
    version: Literal[1]
    name: Any = ""
    fields: dict[str, Any]  # As journal.py lists them.


def export(name: str, chats: ChatStates) -> bytes:
    """One field a line, and the transcripts first, so that a person can read it."""
    fields = to_fields(chats)
    keys = sorted(fields, key=lambda key: "/transcript/" not in key)
    lines = [f"  {_dump(key)}: {_dump(json.loads(fields[key]))}" for key in keys]
    body = ",\n".join(lines)
    top = _dump({"format": FORMAT, "version": VERSION, "name": name}).removesuffix("}")
    return f'{top}, "fields": {{\n{body}\n}}}}\n'.encode("utf-8", "backslashreplace")


def read_export(data: bytes) -> tuple[str, ChatStates]:
    """Its name and its conversations."""
    if len(data) > MAX_BYTES:
        raise LabError(f"The file is over the limit of {MAX_BYTES // 1_000_000} MB.")
    if not (text := decode(data).text).strip():
        raise LabError("The file is empty.")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"Line {error.lineno}, column {error.colno}"
        raise LabError(f"{place}: this is not JSON. {error.msg}.") from None
    except (RecursionError, ValueError):
        problem = "The file nests too deeply, or has a number that is too long."
        raise LabError(problem) from None
    return from_document(document)


def from_document(document: Any) -> tuple[str, ChatStates]:
    try:
        export = _Export.model_validate(document)
    except ValidationError as error:
        raise LabError(_explain(first_mistake(error)[0], document)) from None
    for key in export.fields:
        name = key.split("/")[0]
        if not _CHAT_NAME.fullmatch(name) or f"{name}/state" not in export.fields:
            stray = f"“{key[:60]}” belongs to no chat or lane"
            raise LabError(f"The session is damaged: {stray}.")
    chats = from_fields({key: compact(value) for key, value in export.fields.items()})
    if "chat" not in chats:
        raise LabError("The session is damaged: it has no chat.")
    # Closing a session from elsewhere must not put what it removed in this user's store.
    for name, chat in chats.items():
        chats[name] = replace(chat, changes=tuple(x for x in chat.changes if x.after))
    return str(export.name or ""), chats


def _explain(wrong_field: str, document: Any) -> str:
    if wrong_field == "version":
        found = _dump(document.get("version"))[:40]
        ours = f"this Memory Lab reads version {VERSION}"
        return f"The file has version {found}, and {ours}."
    if wrong_field == "fields":
        return 'The session is damaged: it has no "fields".'
    return f'This is not an exported session: it does not have "format": "{FORMAT}".'


def _dump(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)
