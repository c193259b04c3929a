"""What every page says about saving: that it failed, or that a session timed out."""

from datetime import timedelta

import streamlit as st

from memory.runtime.workspace import Workspace
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.markup import alert, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page


def banner(page: Page, workspace: Workspace) -> None:
    saving = workspace.saving
    page.follow(lambda: (saving.problem, saving.ended, saving.gone))
    if not (slot := optional(saving.problem or saving.ended or saving.gone)):
        return
    with slot, toolbar("saving"):
        if saving.problem:
            safe = "What was saved before is safe."
            show(alert(f"Not being saved. {saving.problem} {safe}"))
            export_button(workspace, saving.session.info.id, "Export this chat")
        elif ended := saving.ended:
            idle = f"after {span(saving.session_store.lifetime.idle)} with no change"
            show(text(f"Your last session ended, {idle}. This is a new one."))
            st.button("Resume it", on_click=attempt(saving.resume, ended.id))
            st.button("Dismiss", on_click=saving.dismiss)
        else:
            show(text(f"{saving.gone} This is a new one."))
            st.button("Dismiss", on_click=saving.dismiss)


def export_button(workspace: Workspace, id: str, label: str) -> None:
    name = f"session-{id if id.isalnum() else 'export'}.json"
    widgets.download(label, lambda: workspace.saving.export(id), name, key=label + id)


def status() -> str:
    workspace = state.own_workspace()
    if workspace.saving.problem or state.visiting():
        return tag("", " · not saved", name="span")
    if workspace.chat.play:
        return tag("", " · a script's session", name="span")
    kept = span(workspace.saving.session_store.lifetime.retention)
    return tag("", f" · saved for {kept}", name="span", title=promise(workspace))


def promise(workspace: Workspace) -> str:
    """Where the chat is saved, and for how long."""
    store = workspace.saving.session_store
    idle, kept = span(store.lifetime.idle), span(store.lifetime.retention)
    ends = f"a session ends after {idle} and is deleted after {kept}"
    return f"Saved in {store.storage.where}. With no change, {ends}."


def span(time: timedelta) -> str:
    """In the largest unit that it has two of, or exactly one of."""
    seconds = max(0, round(time.total_seconds()))
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size or size <= seconds < size + 60:
            return counted(seconds // size, unit)
    return "a moment"
