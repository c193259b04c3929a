"""Which model `LOCAL_MODEL` names.

Each is downloaded once on a computer, and loaded once in a process.
"""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from memory.errors import LabError
from memory.models.download import Download, Report

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

LARGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# Half for the app with the model, and half for the system and a browser.
LARGE_NEEDS_BYTES = 6e9
SHORT_OF_MEMORY = (
    "This computer has under 6 GB of memory, so it gets the smaller model, which "
    "makes more mistakes."
)
LARGE_TAKES_TIMES = 2.5  # As long as the small one.
SLOW_SECONDS = 10  # For one reply. Past this, the small model is offered.
CONTEXT_LIMIT = 2048
FILE = "model.gguf"

_BY_SIZE = {"1.7b": LARGE, "360m": SMALL}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?:[/:]\w[\w./-]*)?")
_REST_OF_A_LINK = (
    r"^(?:https://)?(?:huggingface|hf)\.co/|/(?:blob|resolve|tree)/main|\?.*"
)
_downloads: dict[str, "Download[Llama]"] = {}


def memory_is_short() -> bool:
    """By what it has and not by what is free, so every start chooses alike."""
    return psutil.virtual_memory().total < LARGE_NEEDS_BYTES


def full_name(given: str) -> str:
    """A hub name, or the whole path of a file.

    Blank means the default for this computer.

    >>> full_name("360m")
    'HuggingFaceTB/SmolLM2-360M-Instruct'
    """
    given = given.strip().strip("\"'")
    if not given:
        return SMALL if memory_is_short() else LARGE
    size = given.lower().removeprefix("smollm2-").removesuffix("-instruct")
    if size in _BY_SIZE:
        return _BY_SIZE[size]
    path = Path(given).expanduser()
    if path.is_file():
        return str(path.absolute())
    given = re.sub(_REST_OF_A_LINK, "", given)
    if not _HUB_NAME.fullmatch(given) or re.fullmatch(r"[^/]+/[^/:]+\.gguf", given):
        raise LabError(
            f"There is no model file “{given}”. Give 1.7B, 360M, the path of a GGUF "
            "file, or a hub name such as owner/model-GGUF."
        )
    return given


def title(name: str) -> str:
    """
    >>> title(LARGE)
    'SmolLM2-1.7B-Instruct'
    """
    return Path(name).name.removesuffix(".gguf")


def download_of(name: str, context_limit: int = CONTEXT_LIMIT) -> "Download[Llama]":
    """The first call for a model sets the longest request that it is loaded for."""
    place = name if Path(name).is_absolute() else "gguf/" + re.sub("[/:]", "--", name)
    fresh = Download(
        title(name),
        partial(_build, name),
        partial(_load, name, context_limit),
        place,
        needs=("xllamacpp",),
        instead="Use Quote, or set OPENAI_BASE_URL to a server such as Ollama.",
    )
    return _downloads.setdefault(name, fresh)


def in_use(names: tuple[str, ...]) -> list["Download[Llama]"]:
    return [_downloads[name] for name in names if name in _downloads]


# These two import late, so that a start does not wait for libraries that it may never
# use.
def _build(name: str, downloads: Path, target: Path, report: Report) -> None:
    from memory.models.local.install import install

    install(name, downloads, target / FILE, report)


def _load(name: str, context_limit: int, place: Path) -> "Llama":
    from memory.models.local.llama import Llama

    return Llama(place if place.is_file() else place / FILE, name, context_limit)
