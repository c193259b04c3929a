"""From a hub name to a GGUF file: the publisher's own, or else one converted here."""

import re
from pathlib import Path

from memory.errors import LabError
from memory.models import hub
from memory.models.download import Report

# Best for a CPU first. The last matches any file.
PRECISIONS = ("q4_k_m", "q4_0", "q8_0", "")
# A smaller model is quick enough at 8 bits, and loses too much at 4.
FOUR_BITS_FROM_BYTES = 2e9
WEIGHTS = r"model(-\d+-of-\d+)?\.safetensors"
# GGUF files that are not published beside their model.
GGUF_REPOSITORIES = {"HuggingFaceTB/SmolLM3-3B": "ggml-org/SmolLM3-3B-GGUF"}


def install(name: str, downloads: Path, target: Path, report: Report) -> None:
    """`name` is "owner/repository". A file's name or a part may follow: ":Q8_0"."""
    owner, repository, *wanted = re.split("[/:]", name, maxsplit=2)
    name = f"{owner}/{repository}"
    gguf_name = GGUF_REPOSITORIES.get(name, f"{name}-GGUF")
    for repo in filter(None, map(hub.find, (name, gguf_name))):
        if filename := _best_gguf(repo.files, "".join(wanted)):
            repo.fetch(filename, downloads, report).rename(target)
            return
    if wanted:
        raise LabError(f"The hub has no GGUF file like “{wanted[0]}” for {name}.")
    _convert(hub.require(name), downloads, target, report)


def _best_gguf(files: tuple[str, ...], wanted: str) -> str:
    """
    >>> _best_gguf(("README.md", "tiny-F16.gguf", "tiny-Q4_K_M.gguf"), "")
    'tiny-Q4_K_M.gguf'
    """
    # A projector is for images, and a shard is part of a model too large for a laptop.
    not_a_model = re.compile(r"mmproj|-\d+-of-\d+")
    models = [f for f in files if f.endswith(".gguf") and not not_a_model.search(f)]
    endings = [wanted.lower()] if wanted else PRECISIONS
    found = (model for ending in endings for model in models if ending in model.lower())
    return next(found, "")


def _convert(repo: hub.Repo, downloads: Path, target: Path, report: Report) -> None:
    from memory.models.local import convert

    small_files = {"config.json", "tokenizer.json", "tokenizer_config.json"}
    weights = [name for name in repo.files if re.fullmatch(WEIGHTS, name)]
    if not weights or not small_files <= set(repo.files):
        raise LabError(convert.NOT_CONVERTIBLE)
    for filename in {*small_files, "chat_template.jinja"}.intersection(repo.files):
        repo.fetch(filename, downloads, report)
    convert.check_convertible(downloads)

    size = sum(map(repo.size_of, weights))
    bits = 4 if size >= FOUR_BITS_FROM_BYTES else 8
    fetched = sum(file.stat().st_size for file in downloads.iterdir())
    # Both are there for a moment.
    hub.check_space(downloads, size + size * (bits + 1) // 16 - fetched)
    for filename in weights:
        repo.fetch(filename, downloads, report)
    convert.convert(downloads, target, bits, report)
