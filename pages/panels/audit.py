"""Questions for the student: approve this fact? Erase the copies of that one too?"""

import streamlit as st

from memory.runtime.workspace import Workspace
from memory.saving import copies
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from pages.panels.markup import bold, bullets, chip, show, tag, text
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar


def prompts(workspace: Workspace, page_name: str = "") -> None:
    """With a `page_name`, the audit shows only if that page holds a copy."""
    if slot := optional(workspace.fact_review.held):
        with slot:
            _review(workspace)
    forgotten = workspace.fact_review.forgotten
    found = workspace.audit(Eraser(forgotten)) if forgotten else []
    is_here = any(copy.place.startswith(page_name) for copy in found)
    if slot := optional(is_here if page_name else forgotten):
        with slot:
            _audit(workspace, forgotten, found)


def _review(workspace: Workspace) -> None:
    review = workspace.fact_review
    edit, *others = review.held
    retracts = edit.proposal.retracts
    question = "Mark this as no longer true? " if retracts else "Store this fact? "
    more = f" ({len(others)} more)" if others else ""
    show(tag("message notice", question, chip(edit.fact.line, "facts"), more))
    with toolbar("review"):
        approve = attempt(lambda: review.decide(edit, approve=True))
        st.button("Approve", type="primary", on_click=approve)
        st.button("Discard", on_click=lambda: review.decide(edit, approve=False))


def _audit(workspace: Workspace, shown: tuple[str, ...], found: list[Copy]) -> None:
    def erase() -> None:
        """Only what the button was drawn for, and is still forgotten."""
        if phrases := tuple(x for x in workspace.fact_review.forgotten if x in shown):
            workspace.chat.notice = workspace.erase(Eraser(phrases))

    places = copies.places(copy for copy in found if copy.erase)
    blocked = not places
    left = copies.places(copy for copy in found if not copy.erase)
    places += [f"{place} (this button cannot erase it)" for place in left]
    values = ", ".join(f"“{value}”" for value in shown[:4])
    values += " and more" if shown[4:] else ""
    verdict = "but copies survive here:" if places else "and no copy survives."
    words = text(f" {values} left the store, {verdict}")
    show(tag("message warning", bold("Forget audit."), words, bullets(places)))
    with toolbar("audit"):
        run = attempt(erase)
        st.button("Erase these too", type="primary", on_click=run, disabled=blocked)
        close, tip = workspace.fact_review.close_audit, "Type /audit to open it again."
        words = "Leave them" if places else "Close"
        st.button(words, key="audit_close", on_click=close, help=tip)
