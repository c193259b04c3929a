"""Questions for the student: approve this fact? Erase the copies of that one too?"""

import streamlit as st

from memory.errors import LabError
from memory.runtime.workspace import Workspace
from pages.panels.markup import bold, bullets, chip, show, tag, text
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar


def prompts(workspace: Workspace, page_name: str = "") -> None:
    """With a `page_name`, the audit shows only if that page holds a copy."""
    if slot := optional(workspace.fact_review.held):
        with slot:
            _review(workspace)
    forgotten = workspace.fact_review.forgotten
    try:
        places = workspace.survivors() if forgotten else []
    except LabError as error:
        places = [str(error)]
    is_here = any(place.startswith(page_name) for place in places)
    if slot := optional(is_here if page_name else forgotten):
        with slot:
            _forget_audit(workspace, forgotten, places)


def _review(workspace: Workspace) -> None:
    edit, *others = workspace.fact_review.held
    retracts = edit.proposal.retracts
    question = "Mark this as no longer true? " if retracts else "Store this fact? "
    more = f" ({len(others)} more)" if others else ""
    show(tag("message notice", question, chip(edit.fact.line, "facts"), more))
    with toolbar("review"):
        approve = attempt(lambda: workspace.fact_review.decide(edit, approve=True))
        st.button("Approve", type="primary", on_click=approve)
        st.button(
            "Discard",
            on_click=lambda: workspace.fact_review.decide(edit, approve=False),
        )


def _forget_audit(
    workspace: Workspace, shown: tuple[str, ...], places: list[str]
) -> None:
    def erase() -> None:
        """Only what the button was drawn for, and is still forgotten."""
        if phrases := tuple(x for x in workspace.fact_review.forgotten if x in shown):
            workspace.erase_everywhere(phrases)

    values = ", ".join(f"“{value}”" for value in shown[:4])
    values += " and more" if shown[4:] else ""
    verdict = "but copies survive here:" if places else "and no copy survives."
    words = text(f" {values} left the store, {verdict}")
    show(tag("message warning", bold("Forget audit."), words, bullets(places)))
    with toolbar("audit"):
        st.button(
            "Erase these too",
            type="primary",
            on_click=attempt(erase),
            disabled=not places,
        )
        close = workspace.fact_review.close_audit
        st.button(
            "Leave them" if places else "Close", key="audit_close", on_click=close
        )
