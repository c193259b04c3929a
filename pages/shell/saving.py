"""What every page says about saving: that it has failed, or that the last session has
timed out.
"""

from datetime import timedelta

import streamlit as st

from memory.runtime.workspace import Workspace
from memory.text.words import counted
from pages.panels.markup import message, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt, optional, toolbar


def banner(workspace: Workspace) -> None:
    if not (slot := optional(workspace.saving.problem or workspace.saving.ended)):
        return
    with slot, toolbar("saving"):
        if workspace.saving.problem:
            show(
                message(
                    f"Not being saved. {workspace.saving.problem} What was saved "
                    "before is safe.",
                    "error",
                )
            )
            export_button(
                workspace, workspace.saving.session.info.id, "Export this chat"
            )
            _until_it_is_back(workspace)
        elif ended := workspace.saving.ended:
            idle = span(workspace.saving.session_store.lifetime.idle)
            show(
                text(
                    f"Your last session ended, after {idle} with no change. This is a "
                    "new one."
                )
            )
            st.button(
                "Resume it", on_click=attempt(lambda: workspace.saving.resume(ended.id))
            )
            st.button(
                "Dismiss", on_click=setattr, args=(workspace.saving, "ended", None)
            )


@st.fragment(run_every=2)
def _until_it_is_back(workspace: Workspace) -> None:
    workspace.saving.catch_up()
    if not workspace.saving.problem:
        st.rerun()


def export_button(workspace: Workspace, id: str, label: str) -> None:
    name = f"session-{id if id.isalnum() else 'export'}.json"
    st.download_button(
        label,
        lambda: workspace.saving.export(id),
        name,
        "application/json",
        key=label + id,
        on_click="ignore",
    )


def status() -> str:
    workspace = state.own_workspace()
    if workspace.saving.problem or state.visiting():
        return tag("", "· not saved", name="span")
    return tag(
        "",
        f"· saved for {span(workspace.saving.session_store.lifetime.retention)}",
        name="span",
        title=promise(workspace),
    )


def promise(workspace: Workspace) -> str:
    """Where the chat is saved, and for how long."""
    lifetime = workspace.saving.session_store.lifetime
    return (
        f"Saved in {workspace.saving.session_store.storage.where}. With no change, a "
        f"session ends after {span(lifetime.idle)} and is deleted after "
        f"{span(lifetime.retention)}."
    )


def span(time: timedelta) -> str:
    """In the largest unit that it has two of, or exactly one of."""
    seconds = max(0, round(time.total_seconds()))
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size or (
            seconds >= size and (unit == "minute" or seconds - size < 60)
        ):
            return counted(seconds // size, unit)
    return "a moment"
