"""Which model `LOCAL_MODEL` names, and the one `Download` that each model has."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memory.config import load_config
from memory.errors import LabError
from memory.models.download import Download, Report, cache_folder
from memory.models.local import computer, sizes
from memory.models.local.sizes import CONTEXT_LIMIT, LARGE, MEDIUM, SIZES, SMALL

if TYPE_CHECKING:
    from memory.models.local.llama import Llama

SHORT_OF_MEMORY = (
    "This computer has under 6 GB of memory, so it gets a smaller model, which makes "
    "more mistakes."
)
SLOW_SECONDS = 10  # For one reply. Past this, a smaller model is offered.
FILE = "model.gguf"

_BY_SIZE = {size.name.lower(): model for model, size in SIZES.items()}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?:[/:]\w[\w./-]*)?")
_REST_OF_A_LINK = (
    r"^(?:https://)?(?:huggingface|hf)\.co/|/(?:blob|resolve|tree)/main|\?.*"
)
_downloads: dict[str, "Download[Llama]"] = {}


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
        return _default()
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
    fresh = Download(
        title(name),
        partial(_build, name),
        partial(_load, name, context_limit),
        _place_of(name),
        trial=computer.why_llama_cannot_run,
        instead="Use Quote, or set OPENAI_BASE_URL to a server such as Ollama.",
    )
    return _downloads.setdefault(name, fresh)


def _default() -> str:
    """The best that fits. In a packed folder, it is the best that is there."""
    fitting, packed = sizes.fitting_memory(), []
    with suppress(LabError):  # Whoever needs the other settings explains them.
        if load_config().models_folder:
            packed = [x for x in SIZES if (cache_folder() / _place_of(x)).exists()]
    return [*(x for x in packed if x in fitting), *packed[-1:], *fitting][0]


def _place_of(name: str) -> str:
    return name if Path(name).is_absolute() else "gguf/" + re.sub("[/:]", "--", name)


def in_use(names: tuple[str, ...]) -> list["Download[Llama]"]:
    return [_downloads[name] for name in names if name in _downloads]


# These two import late, so that a start does not wait for libraries it may never use.
def _build(name: str, downloads: Path, target: Path, report: Report) -> None:
    from memory.models.local.install import install

    install(name, downloads, target / FILE, report)


def _load(name: str, context_limit: int, place: Path) -> "Llama":
    from memory.models.local.llama import Llama

    cache = sizes.cache_for(name, context_limit)
    return Llama(place if place.is_file() else place / FILE, name, cache)
