"""Erasing in saved JSON and in a user's files, which must still open afterwards."""

import io
import json
import re
import zipfile
from contextlib import suppress
from typing import Any, get_args
from urllib.parse import parse_qsl, urlencode

from memory import more_settings
from memory.context import Purpose, Source
from memory.saving.erasing import Eraser
from memory.short_term.chosen import ALL_STRATEGIES
from memory.text.decoding import decode
from memory.transcript import Role

_CHOICES = (Role, Source, Purpose, more_settings.Extractor, more_settings.FactChoice)
_CHOICES += (more_settings.Trigger, more_settings.LearnWhen)  # type: ignore[assignment]
# A value that is exactly one of these is part of a format, and is nobody's own word.
_FIXED = {word for choices in _CHOICES for word in get_args(choices)} | {
    *("yes", "no", "unknown", "control", "conduct"),
    *("finished", "overflowed", "lost its place", "human", "ai", "tool", "text"),
}
_TOKEN = re.compile(
    r'(?P<text>"[^"\\]*+(?:\\.[^"\\]*+)*+")(?P<colon>\s*:)?|(?P<number>-?\d[\d.]*+)'
)


def in_json(eraser: Eraser, value: Any) -> Any:
    """For what the app has saved. Its keys and numbers are ours."""
    match value:
        case dict():
            return {
                key: in_json(eraser, item) if eraser.in_code or key != "code" else item
                for key, item in value.items()
            }
        case list():
            return [in_json(eraser, item) for item in value]
        case str():
            return _in_a_string(eraser, value)
    return value


def _in_a_string(eraser: Eraser, text: str) -> str:
    if text in _FIXED or text.removeprefix("/strategy ") in ALL_STRATEGIES:
        return text
    if text.startswith("/use "):  # A line of a demo.
        old = dict(parse_qsl(text[5:], keep_blank_values=True))
        typed = {name: old[name] for name in more_settings.TYPED if name in old}
        new = old | eraser.clean(typed)
        return text if new == old else f"/use {urlencode(new, safe='[]')}"
    if text.startswith(('{"', '["', "[{")):  # JSON inside JSON, with its own escapes.
        with suppress(ValueError):
            new = in_json(eraser, old := json.loads(text))
            return text if new == old else json.dumps(new)
    return eraser.clean(text)


def in_file(eraser: Eraser, data: bytes) -> bytes:
    r"""For a file that a user brought. If it has no phrase, it is the same bytes.

    >>> in_file(Eraser(["Zoë", "7"]), rb'{"text": "Hi,\nZo\u00eb", "seat": 7}')
    b'{"text": "Hi,\\n[erased]", "seat": "[erased]"}'
    """
    if data.startswith(b"PK\x03\x04"):
        return _in_a_zip(eraser, data)
    file = decode(data)
    text, erased = file.text, eraser.in_text

    def in_a_token(token: re.Match[str]) -> str:
        words = token["number"] or token["text"][1:-1]
        with suppress(ValueError):
            words = json.loads(f'"{words}"', strict=False) if "\\" in words else words
        is_ours = words in _FIXED or (token["colon"] and re.fullmatch("[a-z_]+", words))
        if is_ours or (new := erased(words)) == words:
            return token[0]
        return json.dumps(new) + (token["colon"] or "")

    is_json = re.match(r"\s*(?:.{0,200}\n\s*)?(?:\{|\[\s*[{\[])", text)
    new = _TOKEN.sub(in_a_token, text) if is_json else erased(text)
    return data if new == text else file.encoded(new)


def _in_a_zip(eraser: Eraser, data: bytes) -> bytes:
    """Only its text and JSON are looked into, as nothing else in it is ever read."""
    out, has_changed = io.BytesIO(), False
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            file = clean = old.read(name)
            if file.startswith(b"PK\x03\x04") or b"\0\0" not in file:
                clean = in_file(eraser, file)
            has_changed |= clean is not file
            new.writestr(name, clean, zipfile.ZIP_DEFLATED)
    return out.getvalue() if has_changed else data
