"""Answers to the app's own lines are kept on disk, so a demo is computed only once.

Only a request with none of a user's words comes here. A file is named after the model
and the exact request, and holds the answer alone.
"""

import hashlib
import json
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from memory.models import download

FOLDER = "answers"
SAMPLE_BYTES = 1_000_000
_PIECES = TypeAdapter(list[str])


class KeptAnswers:
    def __init__(self, model: Path) -> None:
        self._model = fingerprint(model)

    def get(self, request: object) -> list[str] | None:
        """The answer's pieces. A damaged file counts as none, and is written again."""
        for folder in _folders():
            with suppress(OSError, ValidationError):
                return _PIECES.validate_json(
                    (folder / self._name(request)).read_bytes()
                )
        return None

    def keep(self, request: object, pieces: list[str]) -> None:
        """On a full disk, nothing is kept."""
        folder = _folders()[0]
        draft = folder / f"{secrets.token_hex(8)}.draft"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(pieces), "utf-8")
            draft.replace(folder / self._name(request))

    def _name(self, request: object) -> str:
        key = repr((self._model, request)).encode()
        return f"{hashlib.sha256(key).hexdigest()[:32]}.json"


def pack(target: Path) -> None:
    """Copy them all to a folder that MODELS_FOLDER can name."""
    for folder in filter(Path.exists, _folders()):
        if folder.resolve() != (target / FOLDER).resolve():
            shutil.copytree(folder, target / FOLDER, dirs_exist_ok=True)


def fingerprint(model: Path) -> str:
    """It is the same for a copy of the file. To read all of it would take seconds."""
    with model.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        for place in (0, size // 2, max(0, size - SAMPLE_BYTES)):
            file.seek(place)
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()


def _folders() -> list[Path]:
    """The user's own, and then a packed one, which may be shared or read-only."""
    return [download.own_cache_folder() / FOLDER, download.cache_folder() / FOLDER]
