"""The store's editor: three views of one file."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

import streamlit as st

from memory.errors import LabError, Unavailable
from memory.long_term.facts import Facts, as_text, stamp, utc_now
from memory.long_term.file import editing, table
from memory.long_term.file.loose_json import JsonError
from memory.long_term.file.reader import MAX_BYTES, read_facts
from memory.runtime.workspace import Workspace
from memory.text.decoding import decode
from pages.panels import widgets
from pages.panels.long_term.drafts import Draft, Rows, View, open_draft
from pages.panels.markup import difference, heading, message, show, tag, text
from pages.shell import state
from pages.shell.frame import scrolling, toolbar


@dataclass(eq=False)
class EditorState:
    """What the editor keeps between runs."""

    drafts: dict[View, Draft] = field(default_factory=dict)
    report: str = ""  # What the last save did.
    # The facts and the turn. It goes when either changes.
    reported_on: tuple[Facts, int] = ((), 0)
    uploads: int = 0

    def erase(self, phrases: tuple[str, ...]) -> None:
        self.drafts = {
            view: draft.without(phrases)
            for view, draft in self.drafts.items()
            if draft.changed
        }
        self.report, self.reported_on, self.uploads = "", ((), 0), self.uploads + 1


def editor(workspace: Workspace) -> None:
    kept = state.unsaved(EditorState)
    with suppress(LabError):
        try:
            workspace.store.raw()
        except Unavailable:  # An empty editor would look like lost facts.
            show(
                heading("Store"),
                tag("hint", "Your facts are saved, and cannot be read just now."),
            )
            return
    view: View
    view, view_binding = state.remembered("editor_view", "Profile")
    draft = kept.drafts[view] = open_draft(workspace.store, view, kept.drafts.get(view))
    with toolbar("views"):
        show(heading("Store"))
        widgets.segments(
            "View",
            get_args(View),
            required=True,
            label_visibility="collapsed",
            **view_binding,
        )

    with st.container(key="fill_editor"):
        binding = state.bind(
            f"editor_{view}", draft.content, lambda new: setattr(draft, "content", new)
        )
        if isinstance(draft.content, str):
            st.text_area(
                "Stored facts, as JSON",
                label_visibility="collapsed",
                height="stretch",
                **binding,
            )
        else:
            _table(draft, draft.content)
    with scrolling("report"):
        is_news = kept.reported_on == (
            draft.base,
            workspace.chat.conversation.next_turn_id,
        )
        report = kept.report if is_news and not draft.changed else ""
        unsaved = tag("hint", "Not saved yet.") if draft.changed else ""
        show(
            _refusal(draft.error) if draft.error else unsaved or report,
            _earlier_values(draft.base),
        )
    with toolbar("editor"):
        st.button(
            "Save",
            type="primary",
            on_click=_save,
            args=(workspace, kept, view, binding["key"]),
        )
        if draft.changed:
            st.button(
                "Revert",
                key="undo",
                on_click=_drop,
                args=(kept, view),
                help="Drop what you typed.",
            )
        else:
            st.button(
                "Undo",
                key="undo",
                on_click=_undo,
                args=(workspace, kept),
                disabled=not workspace.store.can_undo,
            )
        with st.popover("File"), st.container(width=460):
            _file_menu(workspace, kept)


def _table(draft: Draft, rows: Rows) -> None:
    import pandas as pd  # Slow to import, and only this view needs it.

    # The widget's input must stay the same while it is on screen, or it loses every
    # second edit.
    inputs: dict[str, Rows] = state.scratch("table_input", dict)
    key = f"table_{draft.serial}"
    if state.widget(key) is None or key not in inputs:
        inputs.clear()
        inputs[key] = rows
    edited = st.data_editor(
        pd.DataFrame(inputs[key], columns=table.COLUMNS, dtype="string"),
        key=key,
        num_rows="dynamic",
        hide_index=True,
        height="stretch",
        disabled=[name for name in table.COLUMNS if name not in table.EDITABLE],
        column_config={
            "id": None,
            "expires": st.column_config.TextColumn(help="A date, such as 2027-01-31"),
        },
    )
    draft.content = [
        {str(k): str(v) for k, v in row.items()}
        for row in edited.fillna("").to_dict("records")
    ]


def _save(workspace: Workspace, kept: EditorState, view: View, key: str) -> None:
    draft = kept.drafts[view]
    # The click can be heard before the last edit is.
    if isinstance(typed := state.widget(key), str):
        draft.content = typed
    try:
        _saved(workspace, kept, view, *draft.save(workspace.store))
    except LabError as error:
        draft.error = error


def _saved(
    workspace: Workspace,
    kept: EditorState,
    view: View,
    changes: list[tuple[str, str]],
    tidied: tuple[str, ...],
) -> None:
    words = "Saved. The next request uses it." if changes else "Nothing changed."
    words += f" Tidied: {', '.join(tidied)}." if tidied else ""
    _report(workspace, kept, words, changes)
    _drop(kept, view)


def _drop(kept: EditorState, view: View) -> None:
    kept.drafts.pop(view, None)


def _report(
    workspace: Workspace, kept: EditorState, words: str, changes: list[tuple[str, str]]
) -> None:
    more = [("kept", f"and {len(changes) - 5:,} more")] if changes[5:] else []
    kept.report = message(words) + difference(changes[:5] + more)
    kept.reported_on = (
        workspace.store.load(),
        workspace.chat.conversation.next_turn_id,
    )


def _undo(workspace: Workspace, kept: EditorState) -> None:
    try:
        before = workspace.store.load()
        workspace.store.undo()
        _report(
            workspace,
            kept,
            "Undone.",
            editing.differences(before, workspace.store.load()),
        )
    except LabError as error:
        workspace.chat.error = str(error)


def _file_menu(workspace: Workspace, kept: EditorState) -> None:
    where = (
        "the class's server"
        if workspace.config.class_mode
        else workspace.store.place.where
    )
    show(tag("hint", "Your facts live in:"), tag("raw", text(where), name="pre"))
    st.download_button(
        "Download",
        lambda: workspace.store.raw() or b"{}",
        "memory.json",
        "application/json",
        on_click="ignore",
    )
    key = f"upload_{kept.uploads}"
    st.file_uploader(
        "Replace your facts with a file's (you can undo it)",
        key=key,
        max_upload_size=MAX_BYTES // 1_000_000,
        on_change=lambda: _upload(workspace, kept, state.widget(key).getvalue()),
    )


def _upload(workspace: Workspace, kept: EditorState, data: bytes) -> None:
    kept.uploads += 1  # A new key empties the widget.
    view: View = (
        "Records" if state.recall("editor_view", "") == "Records" else "Profile"
    )
    state.remember("editor_view", view)
    fresh = open_draft(workspace.store, view)
    try:
        reading = read_facts(data)
        _saved(
            workspace,
            kept,
            view,
            fresh.save_reading(workspace.store, reading),
            reading.tidied,
        )
    except LabError as error:
        # Open it in the editor, where it can be put right.
        if isinstance(error, JsonError):
            with suppress(LabError):
                fresh.content = decode(data)[0]
        fresh.error, kept.drafts[view] = error, fresh


def _refusal(error: LabError) -> str:
    pointer = (
        tag("raw pointer", text(error.pointer), name="pre")
        if isinstance(error, JsonError)
        else ""
    )
    return message(f"{error} The file is unchanged.", "error") + pointer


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
