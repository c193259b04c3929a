"""The store's editor: three views of one file."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

import streamlit as st

from memory.errors import LabError, Unavailable
from memory.long_term.facts import Facts, as_text, stamp, utc_now
from memory.long_term.file import editing, table
from memory.long_term.file.loose_json import JsonError
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import MAX_BYTES
from memory.long_term.in_mem0.place import InMem0
from memory.runtime import stores
from memory.runtime.drafts import Draft, Drafts
from memory.runtime.workspace import Workspace
from memory.text.decoding import decode
from pages.panels import widgets
from pages.panels.draft_box import draft_box, latest
from pages.panels.long_term import drafts, last_turn
from pages.panels.long_term.drafts import Changes, View
from pages.panels.markup import (
    alert,
    caution,
    difference,
    heading,
    hint,
    message,
    raw,
    show,
    tag,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, scrolling, toolbar

CHANGES_SHOWN = 5
STORES = {"json": "a JSON file", "mem0": "Mem0 on Qdrant"}


@dataclass
class LastAction:
    """What this tab last did to the store."""

    report: str = ""
    # The facts and the turn that the report is about. It goes when either changes.
    about: tuple[Facts, int] = ((), 0)
    made: list[Facts] = field(default_factory=list)  # The states that it may undo.
    warned_of: Facts | None = None
    refused: object = None  # An uploaded file, as it was put in the editor.


def editor(workspace: Workspace) -> None:
    store, last = workspace.store, state.recall("editor", LastAction())
    state.remember("editor", last)
    with suppress(LabError):
        try:
            store.raw()
        except Unavailable as error:  # An empty editor would look like lost facts.
            safe = hint("Your facts are saved, and cannot be read just now.")
            show(heading("Store"), safe, alert(error))
            return
    view: View
    view, binding = state.choice("editor_view", "Profile")
    draft = drafts.open_draft(state.drafts(), store, view)
    with toolbar("views"):
        show(heading("Mem0" if isinstance(store.place, InMem0) else "Saved facts"))
        widgets.segments("View", get_args(View), **binding)
    is_text, facts = isinstance(draft.content, str), drafts.facts_of(draft)
    edits = last_turn.edits(workspace.chat.history, facts)
    with st.container(key="fill_editor"), st.container(key=f"fill_{view}_{is_text}"):
        draft_box(
            view,
            draft,
            "Stored facts, as JSON" if is_text else "Stored facts",
            language="json",
            columns=() if is_text else table.EDITABLE,
            faulty_line=draft.error.line if isinstance(draft.error, JsonError) else 0,
            new_lines=last_turn.lines(edits, draft),
        )
    undo, redo = attempt(_undo, workspace, last), attempt(_redo, workspace, last)
    with scrolling("report"):
        is_news = last.about == _moment(workspace)
        report = last.report if is_news else last_turn.report(edits)
        show(_status(draft, report), _earlier_values(facts))
        if slot := optional(is_news and last.warned_of is not None):
            slot.button("Undo it anyway", on_click=undo, args=(True,))
    with toolbar("editor"):
        st.button("Save", type="primary", on_click=_save, args=(workspace, last, view))
        st.button("Revert", on_click=state.drafts().replace, args=(view,))
        st.button("Undo", type="tertiary", on_click=undo, disabled=not store.can_undo)
        st.button("Redo", type="tertiary", on_click=redo, disabled=not store.can_redo)
        with widgets.menu("File", 460):
            _file_menu(workspace, last)


def _save(workspace: Workspace, last: LastAction, view: View) -> None:
    if not (draft := latest(view)):  # The second half of a double click.
        return
    if not draft.changed and last.about == _moment(workspace) and not draft.error:
        return
    try:
        changes, tidied = drafts.save(draft, workspace.store)
    except LabError as error:
        draft.error = error
        return
    _saved(workspace, last, changes, tidied, draft.remark)
    state.drafts().replace(view)


def _saved(
    workspace: Workspace,
    last: LastAction,
    changes: Changes,
    tidied: tuple[str, ...],
    note: str = "",
) -> None:
    words = "Saved. The next request uses it." if changes else "Nothing changed."
    words += f" Tidied: {', '.join(tidied)}." if tidied else ""
    conflicts = [note, *(line for kind, line in changes if kind == "conflict")]
    warnings = "".join(map(caution, conflicts[: CHANGES_SHOWN + 1]))
    others = [change for change in changes if change[0] != "conflict"]
    _report(workspace, last, warnings + message(words), others)
    if any(kind != "kept" for kind, _ in changes):
        last.made = [*last.made[-20:], workspace.store.load()]


def _undo(workspace: Workspace, last: LastAction, sure: bool = False) -> None:
    store, before = workspace.store, workspace.store.load()
    is_allowed = before in last.made or (sure and before == last.warned_of)
    if store.can_undo and not is_allowed:
        words = "The last change came from the chat or another tab. Undo would do this:"
        changes = editing.differences(before, store.previous)
        _report(workspace, last, caution(words), changes)
        last.warned_of = before
        return
    store.undo()
    changes = editing.differences(before, store.load())
    _report(workspace, last, message("Undone."), changes)


def _redo(workspace: Workspace, last: LastAction) -> None:
    before = workspace.store.load()
    workspace.store.redo()
    changes = editing.differences(before, workspace.store.load())
    _report(workspace, last, message("Redone."), changes)


def _report(
    workspace: Workspace, last: LastAction, markup: str, changes: Changes
) -> None:
    shown, more = changes[:CHANGES_SHOWN], len(changes) - CHANGES_SHOWN
    if more > 0:
        shown.append(("kept", f"and {more:,} more"))
    last.report, last.warned_of = markup + difference(shown), None
    last.about = _moment(workspace)


def _moment(workspace: Workspace) -> tuple[Facts, int]:
    try:
        return workspace.store.load(), len(
            workspace.chat.conversation.history.transcript
        ) + 1
    except LabError:
        return (), -1


def _file_menu(workspace: Workspace, last: LastAction) -> None:
    store = workspace.store
    where = "the class's server" if workspace.config.class_mode else store.place.where
    show(hint("Your facts live in:"), raw(where))
    _store_choice(workspace, last)
    widgets.download("Download", lambda: store.raw() or b"{}", "memory.json")
    words = "Replace your facts with a file's (you can undo it)"
    widgets.upload(
        words, "upload", MAX_BYTES // 10**6, partial(_upload, workspace, last)
    )


def _store_choice(workspace: Workspace, last: LastAction) -> None:
    config, sessions = workspace.config, workspace.saving.session_store
    if config.class_mode or state.visiting():
        return

    def move(to: str) -> None:
        stores.move(config, sessions, workspace.store, to)
        _report(workspace, last, message(f"Your facts are now in {STORES[to]}."), [])

    kind = "mem0" if isinstance(workspace.store.place, InMem0) else "json"
    binding = state.bind("store", kind, attempt(move))
    where = "Keep them in (they move with you)"
    widgets.segments(where, STORES, show_label=True, **binding)


def _upload(workspace: Workspace, last: LastAction, data: bytes) -> None:
    # A file that is refused is shown as text, so not in the table.
    in_records = state.get("editor_view") == "Records"
    view: View = "Records" if in_records else "Profile"
    state.put("editor_view", view)
    fresh = drafts.open_draft(Drafts(), workspace.store, view)
    try:
        reading = read_facts(data)
        changes = drafts.save_reading(fresh, workspace.store, reading)
        _saved(workspace, last, changes, reading.tidied)
        for name in get_args(View):
            if (draft := state.drafts().get(name)) and draft.content == last.refused:
                state.drafts().replace(name)
            elif draft:
                draft.error = None
    except LabError as error:
        typed = state.drafts().get(view)
        if typed and typed.changed and typed.content != last.refused:
            typed.error = LabError(f"The uploaded file was refused. {error}")
            return
        if isinstance(error, JsonError) and "exported session" not in str(error):
            fresh.content = decode(data)[0]  # In the editor, it can be put right.
        fresh.error, last.refused = error, fresh.content
        state.drafts().replace(view, fresh)


def _status(draft: Draft, report: str) -> str:
    if error := draft.error:
        report = alert(f"{error} The file is unchanged.")
        if isinstance(error, JsonError) and error.pointer:
            report += tag("raw pointer", text(error.pointer), name="pre")
    elif draft.changed:
        report += hint("Not saved yet.")
    return caution(draft.remark) + report


def _earlier_values(facts: Facts) -> str:
    lines = []
    for fact in facts:
        if earlier := [as_text(old.value) for old in fact.history]:
            lines.append(f"{fact.key} was {', then '.join(earlier)}")
        if fact.expires:
            tense = (
                "expires" if fact.is_current(utc_now()) else "is not sent: it expired"
            )
            lines.append(f"{fact.line} {tense} {stamp(fact.expires)}")
    return "".join(hint(f"History: {line}") for line in lines[-20:])
