"""The stored facts as something to edit, in each of the editor's three views."""

from contextlib import suppress
from typing import Literal

from memory.errors import LabError
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.file import editing, table
from memory.long_term.file.editing import Changes
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.profile import to_profile
from memory.long_term.file.reader import Reading, read_facts
from memory.long_term.file.records import MAX_BYTES, dump, file_text
from memory.runtime.drafts import Content, Draft, Drafts
from memory.runtime.workspace import Workspace
from memory.text.decoding import decode

View = Literal["Profile", "Records", "Table"]


def name_of(workspace: Workspace, view: View) -> str:
    """A draft of the user's own facts must not be saved to a script's store."""
    return f"{view}_{workspace.saving.session.info.id}" if workspace.chat.play else view


def open_draft(drafts: Drafts, store: FactFile, view: View, name: str) -> Draft:
    """Its base is the facts, or the bytes of a file that cannot be read."""
    try:
        facts = store.read().facts
    except LabError as error:
        data, text = b"", ""
        with suppress(LabError):
            data = store.raw()
            text = decode(data).text if len(data) <= MAX_BYTES else ""
        draft = drafts.open(name, data, text)
        draft.error = draft.error or error
        return draft
    return drafts.open(name, facts, _content(facts, view))


def facts_of(draft: Draft) -> Facts:
    return () if isinstance(draft.base, bytes) else draft.base


def save(draft: Draft, store: FactFile) -> tuple[Changes, tuple[str, ...]]:
    """What changed, and what was tidied. A refusal leaves the file and the draft."""
    if isinstance(draft.content, str):
        reading = read_facts(draft.content.encode("utf-8", "replace"))
    else:
        reading = table.from_rows(draft.content, facts_of(draft))
    return save_reading(draft, store, reading), reading.tidied


def save_reading(draft: Draft, store: FactFile, reading: Reading) -> Changes:
    if draft.base == store.raw():  # It repairs that very file.
        store.start_afresh(reading.facts)
        return editing.differences((), reading.facts)
    return editing.save(store, facts_of(draft), reading, utc_now())


def _content(facts: Facts, view: View) -> Content:
    if view == "Table":
        return table.to_rows(facts)
    if view == "Profile":
        return dump(to_profile(current(facts, utc_now())))
    return file_text(facts)
