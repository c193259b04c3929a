"""An edit in progress.

It remembers the facts that it started from, so that saving it cannot undo anyone else.
"""

import itertools
from dataclasses import dataclass, field
from typing import Literal

from memory.errors import LabError
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.file import editing, table
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.profile import to_profile
from memory.long_term.file.reader import MAX_BYTES, Reading, read_facts
from memory.long_term.file.records import dump, file_text
from memory.saving.erasing import erased
from memory.text.decoding import decode

View = Literal["Profile", "Records", "Table"]
Rows = list[dict[str, str]]
_serials = itertools.count()


@dataclass
class Draft:
    base: Facts
    opened_as: str | Rows
    content: str | Rows
    error: LabError | None = None
    repairs: bytes | None = None  # The broken file that this draft was opened on.
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def changed(self) -> bool:
        return self.content != self.opened_as

    def without(self, phrases: tuple[str, ...]) -> "Draft":
        return Draft(*erased(phrases, (self.base, self.opened_as, self.content)))

    def save(self, store: FactFile) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
        """Returns what changed and what was tidied.

        On a refusal, the file and this draft stay as they are.
        """
        if isinstance(self.content, str):
            reading = read_facts(self.content.encode("utf-8", "replace"))
        else:
            reading = table.from_rows(self.content, self.base)
        return self.save_reading(store, reading), reading.tidied

    def save_reading(self, store: FactFile, reading: Reading) -> list[tuple[str, str]]:
        if self.repairs is not None and self.repairs == store.raw():
            store.start_afresh(reading.facts)
            return editing.differences((), reading.facts)
        return editing.save(store, self.base, reading, utc_now())


def open_draft(store: FactFile, view: View, old: Draft | None = None) -> Draft:
    """The old draft while it holds unsaved work or is still up to date, and otherwise a
    fresh one.
    """
    if old and old.changed:
        return old
    try:
        facts = store.read().facts
    except LabError as error:
        return old if old and old.repairs == _raw(store) else _broken(store, error)
    content: str | Rows
    if view == "Table":
        content = table.to_rows(facts)
    else:
        content = (
            dump(to_profile(current(facts, utc_now())))
            if view == "Profile"
            else file_text(facts)
        )
    if old and old.base == facts and old.opened_as == content and old.repairs is None:
        return old
    return Draft(facts, content, content)


def _broken(store: FactFile, error: LabError) -> Draft:
    data = _raw(store)
    try:
        text = decode(data)[0] if len(data) <= MAX_BYTES else ""
    except LabError:
        text = ""
    return Draft((), text, text, error, repairs=data)


def _raw(store: FactFile) -> bytes:
    try:
        return store.raw()
    except LabError:
        return b""
