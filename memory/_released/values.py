"""Released names that have no counterpart now."""

from functools import cache
from pathlib import Path
from typing import Literal, get_type_hints

from memory.models import hub
from memory.models.download import Report
from memory.models.local import catalog, install
from memory.short_term import strategies

Strategy = Literal["none", "full", "trim", "summarize", "retrieve"]
STRATEGIES = tuple(strategies.STRATEGIES)
VIEWS = {name: row.add_past for name, row in strategies.STRATEGIES.items()}
hints = cache(get_type_hints)


def fetch(repo: str, filename: str, folder: Path, report: Report) -> Path:
    return hub.require(repo).fetch(filename, folder, report)


def build(downloads: Path, target: Path, report: Report) -> None:
    install.install(catalog.SMALL, downloads, target, report)
