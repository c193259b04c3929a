"""Released names that have no counterpart now."""

from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal, get_type_hints

from memory.long_term.learning import Learned, _decline
from memory.long_term.store import Store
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


def only_additions(learned: Learned, store: Store, now: datetime) -> Learned:
    """For a script's lines: its characters may add to a student's store, but not
    replace what is there.
    """
    result = replace(
        learned, facts=store.load() if learned.edits else learned.facts, edits=()
    )
    for edit in learned.edits:
        if edit.corrects:
            result = _decline(
                result,
                edit.proposal.words,
                "A script does not replace a fact that you have.",
            )
        else:
            result = replace(
                result, facts=edit.apply(result.facts, now), edits=(*result.edits, edit)
            )
    return result
