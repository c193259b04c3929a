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
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

import platformdirs

from memory.config import load_config
from memory.errors import LabError
from memory.news import News

T = TypeVar("T")
# What is happening, and how far along it is from 0 to 1.
Report = Callable[[str, float], None]
DOWNLOADS = News()  # A new version whenever one starts or ends.


def cache_folder() -> Path:
    with suppress(LabError):  # Whoever needs the other settings explains them.
        if chosen := load_config().models_folder:
            return Path(chosen).expanduser().absolute()
    return own_cache_folder()


def own_cache_folder() -> Path:
    """It is the user's own, even where the models are in a folder that is shared."""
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
        self._first = self._first or (now, fraction)
        started, at_first = self._first
        words = f"{self.stage} {detail}".strip()
        if fraction > at_first:
            seconds = (now - started) * (1 - fraction) / (fraction - at_first)
            minutes, fives = math.ceil(seconds / 60), 5 * math.ceil(seconds / 5)
            left = f"{minutes} min" if seconds > 90 else f"{fives} s"
            words += f", about {left} left"
        self.report(words, fraction)


@dataclass(eq=False)
class Download(Generic[T]):
    """A model that is built once on this computer and loaded once in this process."""

    name: str
    build: Callable[[Path, Path, Report], None]
    load: Callable[[Path], T]
    place: str = ""  # In the cache folder, if not its name. It may be a whole path.
    needs: tuple[str, ...] = ()  # Libraries.
    # Why it cannot run on this computer, if it cannot. This is asked before a download.
    trial: Callable[[], str] = lambda: ""
    instead: str = ""  # What to use where it cannot run.

    loaded: T | None = None
    stage: str = "Starting"
    fraction: float = 0.0
    error: str = ""
    running: bool = False
    _thread: threading.Thread | None = None
    _starting: threading.Lock = field(default_factory=threading.Lock)

    @property
    def folder(self) -> Path:
        return cache_folder() / (self.place or self.name)

    def start(self, *, retry: bool = False) -> None:
        with self._starting:
            if self._thread is None or (retry and self.error and not self.running):
                self.error, self.running = "", True
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()
                DOWNLOADS.publish()

    def join(self, seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(seconds)

    def wait(self) -> T:
        self.start()
        self.join()
        if self.loaded is None:
            raise LabError(self.error)
        return self.loaded

    def let_go(self) -> T | None:
        """Give up what is loaded, for the caller to close. The next use loads it again."""
        with self._starting:
            if self.running or not (loaded := self.loaded):
                return None
            self.loaded = self._thread = None
            return loaded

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
        DOWNLOADS.report_progress()

    def pack(self, folder: Path) -> None:
        """Copy it to a folder that MODELS_FOLDER can name."""
        if not self.folder.exists():
            self.wait()
        target = folder / (self.place or self.name)
        if target.resolve() != self.folder.resolve():
            draft = shutil.copytree(self.folder, f"{target}.draft", dirs_exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            Path(draft).rename(target)

    def _run(self) -> None:
        try:
            self._prepare()
        finally:
            self.running = False
            DOWNLOADS.publish()

    def _prepare(self) -> None:
        for library in self.needs:
            if problem := _import_problem(library):
                self.error = f"{self.name} needs {library}, {problem} {self.instead}"
                return
        if problem := self.trial():
            cannot = f"{self.name} cannot run on this computer."
            self.error = f"{cannot} {problem} {self.instead}"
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
                f"connection to huggingface.co and the free space in {cache_folder()}. "
                "Another try carries on from where this one stopped."
            )
            return
        try:
            self._report("Loading", 1.0)
            self.loaded = self.load(self.folder)
        except LabError as error:
            self.error = f"{self.name} could not be loaded. {error}"
        except Exception as error:
            self.error = (
                f"{self.name} could not be loaded ({_cause(error)}). "
                f"Delete {self.folder} to download it afresh."
            )

    def _install(self) -> None:
        from filelock import FileLock

        downloads = Path(f"{self.folder}.downloads")
        draft = Path(f"{self.folder}.draft")
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        self._report("Waiting for another Memory Lab to finish the download", 0.0)
        with FileLock(f"{self.folder}.lock"):
            if self.folder.exists():
                return
            self._report("Connecting", 0.0)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            self.build(downloads, draft, self._report)
            draft.rename(self.folder)
            shutil.rmtree(downloads, ignore_errors=True)


def _import_problem(library: str) -> str:
    """It is tried before the download, which would be of no use without it."""
    try:
        import_module(library)
    except ModuleNotFoundError:
        why = "may have no build for this Python or computer"
        return f"which is not installed, and {why}."
    except (ImportError, OSError) as error:
        runtime = " Install the Microsoft Visual C++ Redistributable, and start again."
        advice = runtime if sys.platform == "win32" else ""
        return f"which could not be loaded ({_cause(error)}).{advice}"
    return ""


def _cause(error: Exception) -> str:
    first_line = str(error).strip().split("\n")[0]
    return first_line.split(". ")[0][:160] or type(error).__name__
