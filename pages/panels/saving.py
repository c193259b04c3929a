"""What every page says about saving: that it has failed, or that the last session has timed out."""

from datetime import timedelta

import streamlit as st

from memory.words import counted
from memory.workbench.lab import Lab
from pages.panels import state
from pages.panels.frame import attempt, optional, toolbar
from pages.panels.markup import message, show, tag, text


def banner(lab: Lab) -> None:
    if not (slot := optional(lab.saving.problem or lab.saving.ended)):
        return
    with slot, toolbar("saving"):
        if lab.saving.problem:
            show(message(f"Not being saved. {lab.saving.problem} What was saved before is safe.", "error"))
            export_button(lab, lab.saving.session.head.id, "Export this chat")
            _until_it_is_back(lab)
        elif ended := lab.saving.ended:
            idle = span(lab.saving.shelf.lifetime.idle)
            show(text(f"Your last session ended, after {idle} with no change. This is a new one."))
            st.button("Resume it", on_click=attempt(lambda: lab.saving.resume(ended.id)))
            st.button("Dismiss", on_click=setattr, args=(lab.saving, "ended", None))


@st.fragment(run_every=2)
def _until_it_is_back(lab: Lab) -> None:
    lab.saving.catch_up()
    if not lab.saving.problem:
        st.rerun()


def export_button(lab: Lab, id: str, label: str) -> None:
    name = f"session-{id if id.isalnum() else 'export'}.json"
    st.download_button(
        label, lambda: lab.saving.export(id), name, "application/json", key=label + id, on_click="ignore"
    )


def status() -> str:
    lab = state.own_lab()
    if lab.saving.problem or state.visiting():
        return tag("", "· not saved", name="span")
    return tag(
        "", f"· saved for {span(lab.saving.shelf.lifetime.retention)}", name="span", title=promise(lab)
    )


def promise(lab: Lab) -> str:
    """Where the chat is saved, and for how long."""
    lifetime = lab.saving.shelf.lifetime
    return (
        f"Saved in {lab.saving.shelf.storage.where}. With no change, a session ends after {span(lifetime.idle)} "
        f"and is deleted after {span(lifetime.retention)}."
    )


def span(time: timedelta) -> str:
    """In the largest unit that it has two of, or exactly one of."""
    seconds = max(0, round(time.total_seconds()))
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size or (seconds >= size and (unit == "minute" or seconds - size < 60)):
            return counted(seconds // size, unit)
    return "a moment"
