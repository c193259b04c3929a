"""What the model made of a long, fixed prompt is kept on disk.

Reading the judge's prompts takes a minute or more, and restoring them takes a moment.
A slot is saved only while it holds the prompt and nothing else, so no file ever has a
user's words.
"""

import hashlib
import secrets
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from memory.errors import LabError
from memory.models.local.server import Server
from memory.models.local.template import Tokens

# After an upgrade, or a change of model, the old files are never used again.
UNUSED_SECONDS = 30 * 24 * 60 * 60


class SavedPrompts:
    def __init__(self, server: Server, model: Path) -> None:
        self._server, self._folder = server, server.slot_folder
        file = model.stat()
        self._model = (model.name, file.st_size, file.st_mtime, version("xllamacpp"))

    def has(self, prompt: Tokens) -> bool:
        return self._file(prompt).exists()

    def restore(self, slot: int, prompt: Tokens) -> bool:
        """Put the prompt in the slot. False if it has no file, or a damaged one."""
        file = self._file(prompt)
        if not file.exists():
            return False
        try:
            self._server.post(f"/slots/{slot}?action=restore", filename=file.name)
        except LabError:
            return False
        with suppress(OSError):
            file.touch()
        return True

    def save(self, slot: int, prompt: Tokens) -> None:
        """Nobody else may be using the slot. On a full disk, nothing is saved."""
        draft = self._folder / f"{secrets.token_hex(8)}.draft"
        with suppress(LabError, OSError):
            try:
                route = f"/slots/{slot}?action=save"
                saved = self._server.post(route, filename=draft.name)
                if saved["n_saved"] == len(prompt):
                    draft.replace(self._file(prompt))
            finally:
                draft.unlink(missing_ok=True)
            self._delete_unused()

    def _file(self, prompt: Tokens) -> Path:
        key = hashlib.sha256(repr((self._model, prompt)).encode()).hexdigest()
        return self._folder / f"{key[:32]}.slot"

    def _delete_unused(self) -> None:
        for file in self._folder.iterdir():
            if time.time() - file.stat().st_mtime > UNUSED_SECONDS:
                file.unlink()
