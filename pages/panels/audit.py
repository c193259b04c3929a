"""Questions for the student: approve this fact? Erase the copies of that one too?"""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime.workspace import Workspace
from pages.panels.markup import chip, show, tag, text
from pages.shell.frame import attempt, optional, toolbar


def prompts(workspace: Workspace, page_name: str = "") -> None:
    """With a `page_name`, the audit shows only if that page holds a copy."""
    if slot := optional(workspace.loose_ends.held):
        with slot:
            _review(workspace)
    try:
        places = workspace.survivors() if workspace.loose_ends.forgotten else []
    except LabError as error:
        places = [str(error)]
    if slot := optional(
        any(place.startswith(page_name) for place in places)
        if page_name
        else workspace.loose_ends.forgotten
    ):
        with slot:
            _forget_audit(workspace, places)


def _review(workspace: Workspace) -> None:
    edit, more = workspace.loose_ends.held[0], len(workspace.loose_ends.held) - 1
    question = (
        "Mark this as no longer true?" if edit.proposal.retracts else "Store this fact?"
    )
    show(
        tag(
            "message notice",
            text(f"{question} "),
            chip(edit.fact.line, "facts"),
            f" ({more} more)" if more else "",
        )
    )
    with toolbar("review"):
        st.button(
            "Approve",
            type="primary",
            on_click=attempt(partial(workspace.review, edit, approve=True)),
        )
        st.button("Discard", on_click=partial(workspace.review, edit, approve=False))


def _forget_audit(workspace: Workspace, places: list[str]) -> None:
    values = ", ".join(f"“{value}”" for value in workspace.loose_ends.forgotten[:4]) + (
        " and more" if workspace.loose_ends.forgotten[4:] else ""
    )
    verdict = "but it survives here:" if places else "and no copy survives."
    items = "".join(f"<li>{text(place)}</li>" for place in places)
    show(
        tag(
            "message warning",
            "<b>Forget audit.</b> ",
            text(f"{values} left the store, {verdict}"),
            f"<ul>{items}</ul>",
        )
    )
    with toolbar("audit"):
        erase = attempt(partial(_erase, workspace, workspace.loose_ends.forgotten))
        st.button(
            "Erase these too", type="primary", on_click=erase, disabled=not places
        )
        st.button(
            "Leave them" if places else "Close",
            key="audit_close",
            on_click=workspace.loose_ends.close_audit,
        )


def _erase(workspace: Workspace, shown: tuple[str, ...]) -> None:
    """Only what the button was drawn for, and is still forgotten."""
    if phrases := tuple(
        each for each in workspace.loose_ends.forgotten if each in shown
    ):
        workspace.erase_everywhere(phrases)
