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
from memory.long_term.file.reader import MAX_BYTES, read_facts
from memory.long_term.in_mem0.place import InMem0
from memory.runtime import stores
from memory.runtime.drafts import Draft, Drafts
from memory.runtime.workspace import Workspace
from memory.text.decoding import decode
from pages.panels import widgets
from pages.panels.draft_box import draft_box, latest
from pages.panels.long_term import drafts, last_turn
from pages.panels.long_term.drafts import Changes, View
from pages.panels.markup import difference, heading, message, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt, optional, scrolling, toolbar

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


def editor(workspace: Workspace) -> None:
    store, last = workspace.store, state.scratch("editor", LastAction)
    with suppress(LabError):
        try:
            store.raw()
        except Unavailable as error:  # An empty editor would look like lost facts.
            hint = "Your facts are saved, and cannot be read just now."
            show(heading("Store"), tag("hint", hint), message(str(error), "error"))
            return
    view: View
    view, binding = state.view("editor_view", "Profile")
    draft = drafts.open_draft(state.drafts(), store, view)
    with toolbar("views"):
        show(heading("Mem0" if isinstance(store.place, InMem0) else "Store"))
        widgets.segments(
            "View",
            get_args(View),
            required=True,
            label_visibility="collapsed",
            **binding,
        )

    is_text = isinstance(draft.content, str)
    edits = last_turn.edits(workspace.chat.conversation.history, drafts.facts_of(draft))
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
    with scrolling("report"):
        is_news = last.about == _moment(workspace)
        show(
            _status(draft, last.report if is_news else last_turn.report(edits)),
            _earlier_values(drafts.facts_of(draft)),
        )
        if slot := optional(is_news and last.warned_of is not None):
            slot.button(
                "Undo it anyway",
                on_click=attempt(lambda: _undo(workspace, last, sure=True)),
            )
    with toolbar("editor"):
        st.button("Save", type="primary", on_click=_save, args=(workspace, last, view))
        st.button("Revert", on_click=state.drafts().replace, args=(view,))
        undo, redo = (
            attempt(lambda: _undo(workspace, last)),
            attempt(lambda: _redo(workspace, last)),
        )
        st.button("Undo", type="tertiary", on_click=undo, disabled=not store.can_undo)
        st.button("Redo", type="tertiary", on_click=redo, disabled=not store.can_redo)
        with st.popover("File"), st.container(width=460):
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
    remark: str = "",
) -> None:
    words = "Saved. The next request uses it." if changes else "Nothing changed."
    words += f" Tidied: {', '.join(tidied)}." if tidied else ""
    conflicts = [remark, *(line for kind, line in changes if kind == "conflict")]
    warnings = "".join(
        message(line, "warning") for line in conflicts[: CHANGES_SHOWN + 1]
    )
    _report(
        workspace,
        last,
        warnings + message(words),
        [c for c in changes if c[0] != "conflict"],
    )
    if any(kind != "kept" for kind, _ in changes):
        last.made = [*last.made[-20:], workspace.store.load()]


def _undo(workspace: Workspace, last: LastAction, *, sure: bool = False) -> None:
    store = workspace.store
    before = store.load()
    if (
        store.can_undo
        and before not in last.made
        and not (sure and before == last.warned_of)
    ):
        warning = (
            "The last change came from the chat or another tab. Undo would do this:"
        )
        _report(
            workspace,
            last,
            message(warning, "warning"),
            editing.differences(before, store.previous),
        )
        last.warned_of = before
        return
    store.undo()
    _report(
        workspace, last, message("Undone."), editing.differences(before, store.load())
    )


def _redo(workspace: Workspace, last: LastAction) -> None:
    before = workspace.store.load()
    workspace.store.redo()
    _report(
        workspace,
        last,
        message("Redone."),
        editing.differences(before, workspace.store.load()),
    )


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
        return workspace.store.load(), workspace.chat.conversation.next_turn_id
    except LabError:
        return (), -1


def _file_menu(workspace: Workspace, last: LastAction) -> None:
    store = workspace.store
    where = "the class's server" if workspace.config.class_mode else store.place.where
    show(tag("hint", "Your facts live in:"), tag("raw", text(where), name="pre"))
    _store_choice(workspace, last)
    st.download_button(
        "Download",
        lambda: store.raw() or b"{}",
        "memory.json",
        "application/json",
        on_click="ignore",
    )
    key = f"upload_{state.recall('uploads', 0)}_{workspace.erasures}"
    st.file_uploader(
        "Replace your facts with a file's (you can undo it)",
        key=key,
        max_upload_size=MAX_BYTES // 1_000_000,
        on_change=lambda: _upload(workspace, last, state.widget(key).getvalue()),
    )


def _store_choice(workspace: Workspace, last: LastAction) -> None:
    config, sessions = workspace.config, workspace.saving.session_store
    if config.class_mode or state.visiting():
        return

    def move(to: str) -> None:
        stores.move(config, sessions, workspace.store, to)
        _report(workspace, last, message(f"Your facts are now in {STORES[to]}."), [])

    kind = "mem0" if isinstance(workspace.store.place, InMem0) else "json"
    widgets.segments(
        "Keep them in (they move with you)",
        STORES,
        required=True,
        format_func=STORES.__getitem__,
        **state.bind("store", kind, lambda to: attempt(partial(move, to))()),
    )


def _upload(workspace: Workspace, last: LastAction, data: bytes) -> None:
    state.remember("uploads", state.recall("uploads", 0) + 1)  # A new key empties it.
    # A file that is refused is shown as text, so not in the table.
    in_records = state.view("editor_view", "Profile")[0] == "Records"
    view: View = "Records" if in_records else "Profile"
    state.choose_view("editor_view", view)
    fresh = drafts.open_draft(Drafts(), workspace.store, view)
    try:
        reading = read_facts(data)
        _saved(
            workspace,
            last,
            drafts.save_reading(fresh, workspace.store, reading),
            reading.tidied,
        )
    except LabError as error:
        typed = state.drafts().get(view)
        if typed and typed.changed:
            typed.error = LabError(f"The uploaded file was refused. {error}")
            return
        if isinstance(error, JsonError) and "exported session" not in str(error):
            fresh.content = decode(data)[0]  # In the editor, it can be put right.
        fresh.error = error
        state.drafts().replace(view, fresh)


def _status(draft: Draft, report: str) -> str:
    remark = message(draft.remark, "warning")
    if error := draft.error:
        pointer = error.pointer if isinstance(error, JsonError) else ""
        refusal = message(f"{error} The file is unchanged.", "error")
        return (
            remark
            + refusal
            + (pointer and tag("raw pointer", text(pointer), name="pre"))
        )
    return remark + report + (tag("hint", "Not saved yet.") if draft.changed else "")


def _earlier_values(facts: Facts) -> str:
    lines = []
    for fact in facts:
        if fact.history:
            lines.append(
                f"{fact.key} was "
                f"{', then '.join(as_text(old.value) for old in fact.history)}"
            )
        if fact.expires:
            tense = (
                "expires" if fact.is_current(utc_now()) else "is not sent: it expired"
            )
            lines.append(f"{fact.line} {tense} {stamp(fact.expires)}")
    return "".join(tag("hint", text(f"History: {line}")) for line in lines[-20:])
