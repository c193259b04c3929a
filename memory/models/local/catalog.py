"""Which model `LOCAL_MODEL` names, and the one `Download` that each model has."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import psutil

from memory.errors import LabError
from memory.models.download import Download, Report

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

LARGE = "HuggingFaceTB/SmolLM3-3B"
MEDIUM = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class Size(NamedTuple):
    name: str  # As LOCAL_MODEL has it.
    needs_bytes: float  # Half for the app, and half for the system and a browser.
    slowness: float  # How long a reply takes, against the smallest model.


# Best first. A computer that is sold as having 8 GB reports a little less.
SIZES = {
    LARGE: Size("3B", 7.2e9, 5),
    MEDIUM: Size("1.7B", 6e9, 2.5),
    SMALL: Size("360M", 0, 1),
}
SHORT_OF_MEMORY = (
    "This computer has under 8 GB of memory, so it gets a smaller model, which makes "
    "more mistakes."
)
SLOW_SECONDS = 10  # For one reply. Past this, a smaller model is offered.
CONTEXT_LIMIT = 2048
FILE = "model.gguf"

_BY_SIZE = {size.name.lower(): model for model, size in SIZES.items()}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?:[/:]\w[\w./-]*)?")
_REST_OF_A_LINK = (
    r"^(?:https://)?(?:huggingface|hf)\.co/|/(?:blob|resolve|tree)/main|\?.*"
)
_downloads: dict[str, "Download[Llama]"] = {}


def fitting_memory() -> list[str]:
    """By what the computer has and not by what is free, so every start chooses alike."""
    total = psutil.virtual_memory().total
    return [model for model, size in SIZES.items() if size.needs_bytes <= total]


def memory_is_short() -> bool:
    return LARGE not in fitting_memory()


def next_smaller(model: str) -> str:
    """Or "" if we know of none."""
    return {LARGE: MEDIUM, MEDIUM: SMALL}.get(model, "")


def full_name(given: str) -> str:
    """A hub name, or the whole path of a file. Blank means this computer's default.

    >>> full_name("360m")
    'HuggingFaceTB/SmolLM2-360M-Instruct'
    """
    given = given.strip().strip("\"'")
    if not given:
        return fitting_memory()[0]
    size = re.sub(r"^smollm[23]-|-instruct$", "", given.lower())
    if size in _BY_SIZE:
        return _BY_SIZE[size]
    path = Path(given).expanduser()
    if path.is_file():
        return str(path.absolute())
    given = re.sub(_REST_OF_A_LINK, "", given)
    if not _HUB_NAME.fullmatch(given) or re.fullmatch(r"[^/]+/[^/:]+\.gguf", given):
        raise LabError(
            f"There is no model file “{given}”. Give 3B, 1.7B, 360M, the path of a "
            "GGUF file, or a hub name such as owner/model-GGUF."
        )
    return given


def title(name: str) -> str:
    """
    >>> title(MEDIUM)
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


# These two import late, so that a start does not wait for libraries it may never use.
def _build(name: str, downloads: Path, target: Path, report: Report) -> None:
    from memory.models.local.install import install

    install(name, downloads, target / FILE, report)


def _load(name: str, context_limit: int, place: Path) -> "Llama":
    from memory.models.local.llama import Llama

    return Llama(place if place.is_file() else place / FILE, name, context_limit)
