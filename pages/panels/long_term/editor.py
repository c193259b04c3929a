"""The store's editor: three views of one file."""

from contextlib import suppress
from functools import partial
from typing import get_args

import streamlit as st

from memory.errors import LabError, Unavailable
from memory.long_term.file import editing, table
from memory.long_term.file.loose_json import JsonError
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import MAX_BYTES
from memory.long_term.in_mem0.place import InMem0
from memory.runtime import stores
from memory.runtime.drafts import Drafts
from memory.runtime.workspace import Workspace
from memory.text.decoding import decode
from pages.panels import widgets
from pages.panels.draft_box import Box, draft_box, latest
from pages.panels.long_term import drafts, reports
from pages.panels.long_term.drafts import View
from pages.panels.long_term.reports import LastAction
from pages.panels.markup import alert, caution, heading, hint, message, raw, show
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, scrolling, toolbar

STORES = {"json": "a JSON file", "mem0": "Mem0 on Qdrant"}


def editor(workspace: Workspace) -> None:
    store, last = workspace.store, reports.last_action()
    with suppress(LabError):
        try:
            store.raw()
        except Unavailable as error:  # An empty editor would look like lost facts.
            safe = hint("Your facts are saved, and cannot be read just now.")
            show(heading("Store"), safe, alert(error))
            return
    view: View
    view, binding = state.choice("editor_view", "Profile")
    name = drafts.name_of(workspace, view)
    draft = drafts.open_draft(state.drafts(), store, view, name)
    with toolbar("views"):
        show(heading("Mem0" if isinstance(store.place, InMem0) else "Saved facts"))
        widgets.segments("View", get_args(View), **binding)
    _check_encoding(workspace)
    is_text, facts = isinstance(draft.content, str), drafts.facts_of(draft)
    edits = reports.last_turn(workspace.chat.history, facts)
    with st.container(key="fill_editor"), st.container(key=f"fill_{view}_{is_text}"):
        box = Box(
            "Stored facts, as JSON" if is_text else "Stored facts",
            "json",
            columns=() if is_text else table.EDITABLE,
            faulty_line=draft.error.line if isinstance(draft.error, JsonError) else 0,
            new_lines=reports.lines_of(edits, draft),
        )
        draft_box(name, draft, box)
    undo, redo = attempt(_undo, workspace, last), attempt(_redo, workspace, last)
    with scrolling("report"):
        is_news = last.is_news(workspace)
        report = last.report if is_news else reports.of_last_turn(edits)
        show(reports.status(draft, report), reports.earlier_values(facts))
        if slot := optional(is_news and last.warned_of is not None):
            slot.button("Undo it anyway", on_click=undo, args=(True,))
    with toolbar("editor"):
        st.button("Save", type="primary", on_click=_save, args=(workspace, last, view))
        st.button("Revert", on_click=state.drafts().replace, args=(name,))
        st.button("Undo", type="tertiary", on_click=undo, disabled=not store.can_undo)
        st.button("Redo", type="tertiary", on_click=redo, disabled=not store.can_redo)
        with widgets.menu("File", 460):
            _file_menu(workspace, last)


def _check_encoding(workspace: Workspace) -> None:
    doubt = ""
    with suppress(LabError):  # The editor says why.
        doubt = workspace.store.read().doubt
    if slot := optional(doubt):
        with slot:
            show(caution(f"{doubt} Nothing is saved to this file until you agree."))
            convert = attempt(workspace.store.convert)
            st.button("That is right: save it as UTF-8", on_click=convert)


def _save(workspace: Workspace, last: LastAction, view: View) -> None:
    latest(drafts.name_of(workspace, view))
    reports.save(state.drafts(), workspace, last, view)


def _undo(workspace: Workspace, last: LastAction, sure: bool = False) -> None:
    store, before = workspace.store, workspace.store.load()
    is_allowed = before in last.made or (sure and before == last.warned_of)
    if store.can_undo and not is_allowed:
        words = "The last change came from the chat or another tab. Undo would do this:"
        changes = editing.differences(before, store.previous)
        last.tell(workspace, caution(words), changes)
        last.warned_of = before
        return
    store.undo()
    last.tell(workspace, message("Undone."), editing.differences(before, store.load()))


def _redo(workspace: Workspace, last: LastAction) -> None:
    store, before = workspace.store, workspace.store.load()
    store.redo()
    last.tell(workspace, message("Redone."), editing.differences(before, store.load()))


def _file_menu(workspace: Workspace, last: LastAction) -> None:
    store = workspace.store
    where = "the class's server" if workspace.config.class_mode else store.place.where
    show(hint("Your facts live in:"), raw(where))
    _store_choice(workspace, last)
    widgets.download("Download", lambda: store.raw() or b"{}", "memory.json")
    words = "Replace your facts with a file's (you can undo it)"
    take = partial(_upload, workspace, last)
    widgets.upload(words, "upload", MAX_BYTES // 10**6, take)


def _store_choice(workspace: Workspace, last: LastAction) -> None:
    config, sessions = workspace.config, workspace.saving.session_store
    if config.class_mode or state.visiting() or workspace.chat.play:
        return

    def move(to: str) -> None:
        stores.move(config, sessions, workspace.store, to)
        last.tell(workspace, message(f"Your facts are now in {STORES[to]}."), [])

    kind = "mem0" if isinstance(workspace.store.place, InMem0) else "json"
    binding = state.bind("store", kind, attempt(move))
    where = "Keep them in (they move with you)"
    widgets.segments(where, STORES, show_label=True, **binding)


def _upload(workspace: Workspace, last: LastAction, data: bytes) -> None:
    # A file that is refused is shown as text, so not in the table.
    in_records = state.get("editor_view") == "Records"
    view: View = "Records" if in_records else "Profile"
    state.put("editor_view", view)
    fresh = drafts.open_draft(Drafts(), workspace.store, view, view)
    try:
        reading = read_facts(data)
        changes = drafts.save_reading(fresh, workspace.store, reading)
        last.saved(workspace, changes, reading.tidied, note="")
        for name in (drafts.name_of(workspace, each) for each in get_args(View)):
            if (draft := state.drafts().get(name)) and draft.content == last.refused:
                state.drafts().replace(name)
            elif draft:
                draft.error = None
    except LabError as error:
        typed = state.drafts().get(name := drafts.name_of(workspace, view))
        if typed and typed.changed and typed.content != last.refused:
            typed.error = LabError(f"The uploaded file was refused. {error}")
            return
        if isinstance(error, JsonError) and "exported session" not in str(error):
            fresh.content = decode(data).text  # In the editor, it can be put right.
        fresh.error, last.refused = error, fresh.content
        state.drafts().replace(name, fresh)
