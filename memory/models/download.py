"""Fetch a model once, in the background, into the user's cache folder.

A folder gets its final name only when it is whole, and one process works on it at a time.
So a start that is interrupted, or two starts at once, cannot leave half a model.
"""

import io
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import platformdirs

from memory.errors import LabError

T = TypeVar("T")
Report = Callable[[str, float], None]  # What is happening, and how far along it is from 0 to 1.


def cache_folder() -> Path:
    return platformdirs.user_cache_path("memory-lab", appauthor=False)


def fetch(repo: str, filename: str, folder: Path, report: Report) -> Path:
    """One file from the Hugging Face Hub."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Progress(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"disable": False, "file": io.StringIO()})

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and self.total > 1e7:  # The small files would only make the bar jump.
                report(f"Downloading {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB", self.n / self.total)

    return Path(hf_hub_download(repo, filename, local_dir=folder, tqdm_class=Progress))


class Download(Generic[T]):
    """A model that is built once on this computer and loaded once in this process."""

    def __init__(
        self, name: str, build: Callable[[Path, Path, Report], None], load: Callable[[Path], T]
    ) -> None:
        self.name, self._build, self._load = name, build, load
        self.loaded: T | None = None
        self.stage, self.fraction, self.error = "Starting", 0.0, ""
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    @property
    def folder(self) -> Path:
        return cache_folder() / self.name

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self, *, retry: bool = False) -> None:
        with self._starting:
            if self._thread is None or (retry and self.error and not self.running):
                self.error = ""
                self._thread = threading.Thread(target=self._prepare, daemon=True)
                self._thread.start()

    def join(self, seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(seconds)

    def wait(self) -> T:
        self.start()
        self.join()
        if self.loaded is None:
            raise LabError(self.error)
        return self.loaded

    def _report(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction

    def _prepare(self) -> None:
        try:
            if not self.folder.exists():
                self._install()
        except Exception as error:  # The network, the disk and three libraries each fail in their own way.
            self.error = (
                f"{self.name} could not be downloaded ({_cause(error)}). "
                f"Check the connection to huggingface.co and the free space in {cache_folder()}."
            )
            return
        try:
            self._report("Loading", 1.0)
            self.loaded = self._load(self.folder)
        except Exception as error:
            self.error = (
                f"{self.name} could not be loaded ({_cause(error)}). "
                f"Delete {self.folder} to download it afresh."
            )

    def _install(self) -> None:
        from filelock import FileLock

        downloads, draft = (cache_folder() / f"{self.name}.{part}" for part in ("downloads", "draft"))
        cache_folder().mkdir(parents=True, exist_ok=True)
        self._report("Waiting for another Memory Lab to finish the download", 0.0)
        with FileLock(cache_folder() / f"{self.name}.lock"):
            if self.folder.exists():
                return
            self._report("Connecting", 0.0)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            self._build(downloads, draft, self._report)
            draft.rename(self.folder)
            shutil.rmtree(downloads, ignore_errors=True)


def _cause(error: Exception) -> str:
    return str(error).strip().split("\n")[0].split(". ")[0][:160] or type(error).__name__
