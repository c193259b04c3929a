"""The copies of a phrase in what `work.py` keeps for a user."""

import base64
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from memory.saving.copies import Copy, in_code
from memory.saving.erasing import Eraser
from memory.saving.erasing_files import in_file, in_json
from memory.saving.work import Work

# By the part of the name that comes before any "/".
PLACES = {
    "unsent": "a message that was not sent",
    "held": "a fact that waits for approval",
    "code word": "your code word",
    "own settings": "the settings that you set aside",
    "review": "the case review",
    "lessons": "the case review's tips",
    "replay": "the file in Replay",
    "replay sides": "the speakers in Replay",
    "replay questions": "your questions in Replay",
    "lesson": "your work in a lesson",
    "demo": "a saved demo",
    "name": "the name on your report",
}


def in_work(eraser: Eraser, work: Work) -> Iterator[Copy]:
    words, code = (Eraser(eraser.phrases, in_code=x) for x in (False, True))
    for name in work.names():
        old, clean = work.get(name), partial(_erase, eraser, work, name)
        if (new := _cleaned(words, name, old)) != old:
            yield Copy(PLACES.get(name.split("/")[0], "your saved work"), clean)
        if name != "replay" and _cleaned(code, name, new) != new:
            yield in_code(eraser, clean)


def _erase(eraser: Eraser, work: Work, name: str) -> None:
    work.put(name, _cleaned(eraser, name, work.get(name)))
    work.note_erasure(name)


def _cleaned(eraser: Eraser, name: str, value: Any) -> Any:
    if name == "replay":
        old = zlib.decompress(base64.b64decode(value))
        new = in_file(eraser, old)
        return value if new is old else base64.b64encode(zlib.compress(new, 1)).decode()
    if name.startswith(("code/", "offered")):
        return eraser.clean(value) if eraser.in_code else value
    return in_json(eraser, value)
