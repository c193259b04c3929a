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
from memory.models.local.kept_answers import fingerprint
from memory.models.local.server import Server
from memory.models.local.template import Tokens

# After an upgrade, or a change of model, the old files are never used again.
UNUSED_SECONDS = 30 * 24 * 60 * 60


class SavedPrompts:
    def __init__(self, server: Server, model: Path) -> None:
        self._server, self._folder = server, server.slot_folder
        self._model = (fingerprint(model), version("xllamacpp"))
        self._checked: set[tuple[Path, int]] = set()

    def has(self, prompt: Tokens) -> bool:
        return self._find(prompt) is not None

    def restore(self, slot: int, prompt: Tokens) -> bool:
        """Put the prompt in the slot. False if it has no file, or a damaged one."""
        if not (file := self._find(prompt)):
            return False
        try:
            self._server.post(f"/slots/{slot}?action=restore", filename=file.name)
        except LabError:  # The cache is full.
            return False
        return True

    def save(self, slot: int, prompt: Tokens) -> None:
        """Nobody else may be using the slot. On a full disk, nothing is saved."""
        draft = self._folder / f"{secrets.token_hex(8)}.draft"
        with suppress(LabError, OSError):
            try:
                route = f"/slots/{slot}?action=save"
                saved = self._server.post(route, filename=draft.name)
                sizes = (saved["n_saved"], saved["n_written"])
                if sizes == (len(prompt), draft.stat().st_size):
                    name = f"{self._key(prompt)}-{_checksum(draft)}.slot"
                    draft.replace(self._folder / name)
            finally:
                draft.unlink(missing_ok=True)
            self._delete_unused()

    def _find(self, prompt: Tokens) -> Path | None:
        files = self._folder.glob(f"{self._key(prompt)}-*.slot")
        return next(filter(self._is_whole, files), None)

    def _is_whole(self, file: Path) -> bool:
        """llama.cpp can end the whole process on a damaged file, so we look first."""
        with suppress(OSError):
            seen = (file, file.stat().st_size)
            if seen in self._checked or file.stem.endswith(_checksum(file)):
                self._checked.add(seen)
                file.touch()
                return True
            file.unlink()
        return False

    def _key(self, prompt: Tokens) -> str:
        return hashlib.sha256(repr((self._model, prompt)).encode()).hexdigest()[:32]

    def _delete_unused(self) -> None:
        for file in self._folder.iterdir():
            if time.time() - file.stat().st_mtime > UNUSED_SECONDS:
                file.unlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
