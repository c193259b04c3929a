"""Fetch a model once, in the background, into the user's cache folder.

A folder gets its final name only when it is whole, and one process works on it at a
time. So a start that is interrupted, or two starts at once, cannot leave half a model.
"""

import math
import shutil
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

import platformdirs

from memory.config import load_config
from memory.errors import LabError

T = TypeVar("T")
# What is happening, and how far along it is from 0 to 1.
Report = Callable[[str, float], None]


def cache_folder() -> Path:
    with suppress(LabError):  # Whoever needs the other settings explains them.
        if chosen := load_config().models_folder:
            return Path(chosen).expanduser().absolute()
    return platformdirs.user_cache_path("memory-lab", appauthor=False)


@dataclass
class Progress:
    """Reports how far one stage has come, with the time left at the pace so far."""

    stage: str
    report: Report
    # A resumed download does not start from zero.
    _first: tuple[float, float] | None = None

    def show(self, fraction: float, detail: str = "") -> None:
        now = time.monotonic()
        self._first = started, at_first = self._first or (now, fraction)
        words = f"{self.stage} {detail}".strip()
        if fraction > at_first:
            seconds = (now - started) * (1 - fraction) / (fraction - at_first)
            minutes, fives = math.ceil(seconds / 60), 5 * math.ceil(seconds / 5)
            left = f"{minutes} min" if seconds > 90 else f"{fives} s"
            words += f", about {left} left"
        self.report(words, fraction)


class Download(Generic[T]):
    """A model that is built once on this computer and loaded once in this process."""

    def __init__(
        self,
        name: str,
        build: Callable[[Path, Path, Report], None],
        load: Callable[[Path], T],
        place: str = "",
        needs: tuple[str, ...] = (),
        instead: str = "",
    ) -> None:
        """`place` is where it goes in the cache folder, if not under its name.

        It may be a whole path. `instead` says what to use where a library that it
        `needs` cannot be imported.
        """
        self.name = name
        self._build = build
        self._load = load
        self._place = place or name
        self._needs, self._instead = needs, instead
        self.loaded: T | None = None
        self.stage, self.fraction, self.error = "Starting", 0.0, ""
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    @property
    def folder(self) -> Path:
        return cache_folder() / self._place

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

    def when_loaded(self, use: Callable[[T], None]) -> None:
        """Call `use` now if it has loaded, or else in the background once it has."""

        def wait_and_use() -> None:
            with suppress(LabError):
                use(self.wait())

        if self.loaded:
            wait_and_use()
        else:
            threading.Thread(target=wait_and_use, daemon=True).start()

    def _report(self, stage: str, fraction: float) -> None:
        self.stage, self.fraction = stage, fraction

    def pack(self, folder: Path) -> None:
        """Copy it to a folder that MODELS_FOLDER can name."""
        self.wait()
        target = folder / self._place
        if target.resolve() != self.folder.resolve():
            draft = shutil.copytree(self.folder, f"{target}.draft", dirs_exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            Path(draft).rename(target)

    def _prepare(self) -> None:
        if problem := next(filter(None, map(_import_problem, self._needs)), ""):
            self.error = f"{self.name} needs {problem} {self._instead}"
            return
        try:
            if not self.folder.exists():
                self._install()
        except LabError as error:
            self.error = f"{self.name} could not be downloaded. {error}"
            return
        # The network, the disk and three libraries each fail in their own way.
        except Exception as error:
            self.error = (
                f"{self.name} could not be downloaded ({_cause(error)}). Check the "
                "connection to huggingface.co and the free space in "
                f"{cache_folder()}. Another try carries on from where this one "
                "stopped."
            )
            return
        try:
            self._report("Loading", 1.0)
            self.loaded = self._load(self.folder)
        except LabError as error:
            self.error = f"{self.name} could not be loaded. {error}"
        except Exception as error:
            self.error = (
                f"{self.name} could not be loaded ({_cause(error)}). "
                f"Delete {self.folder} to download it afresh."
            )

    def _install(self) -> None:
        from filelock import FileLock

        downloads, draft, lock = (
            Path(f"{self.folder}.{part}") for part in ("downloads", "draft", "lock")
        )
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        self._report("Waiting for another Memory Lab to finish the download", 0.0)
        with FileLock(lock):
            if self.folder.exists():
                return
            self._report("Connecting", 0.0)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            self._build(downloads, draft, self._report)
            draft.rename(self.folder)
            shutil.rmtree(downloads, ignore_errors=True)


def _import_problem(library: str) -> str:
    """It is tried before the download, which would be of no use without it."""
    try:
        import_module(library)
    except ModuleNotFoundError:
        return (
            f"{library}, which is not installed, and may have no build for this Python "
            "or computer."
        )
    except (ImportError, OSError) as error:
        runtime = " Install the Microsoft Visual C++ Redistributable, and start again."
        advice = runtime if sys.platform == "win32" else ""
        return f"{library}, which could not be loaded ({_cause(error)}).{advice}"
    return ""


def _cause(error: Exception) -> str:
    return (
        str(error).strip().split("\n")[0].split(". ")[0][:160] or type(error).__name__
    )
