"""The student's say over facts: overrule a guess, approve a fact, erase its copies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from memory.errors import LabError
from memory.long_term import overruling
from memory.long_term.extraction import policy
from memory.long_term.facts import Facts
from memory.long_term.learning import Declined, Edit, Learned
from memory.runtime.fact_review import FactReview
from memory.runtime.reach import WholeWorkspace
from memory.runtime.workspace import Workspace
from memory.saving import copies
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from pages.panels import widgets
from pages.panels.markup import bold, bullets, caution, chip, label, show, tag
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page

MOST_BUTTONS = 3
REOPEN = "Type /audit to open the audit again."


class Offer(NamedTuple):
    label: str
    about: str
    accept: Callable[[], None]


def offers(workspace: Workspace, learned: Sequence[Learned]) -> list[Offer]:
    try:
        return [offer for each in learned for offer in _offers(workspace, each)]
    except LabError:  # The store's own panel says what is wrong with it.
        return []


def _offers(workspace: Workspace, learned: Learned) -> Iterator[Offer]:
    """Only those that would still change something."""
    facts, now = workspace.store.load(), workspace.chat.conversation.clock()

    def choose(change: Callable[[Edit, Facts], Facts], edit: Edit, notice: str) -> None:
        workspace.store.update(partial(change, edit), learned.id)
        workspace.chat.notice = notice

    for edit in learned.edits:
        if edit.before and overruling.keep_both(edit, facts) != facts:
            old = f"“{edit.before.line}”"
            accept = partial(choose, overruling.keep_both, edit, f"{old} is back.")
            yield Offer("Keep both", f"If {old} is still true.", accept)
        if edit.proposal.may_replace and overruling.replace_it(edit, facts) != facts:
            old = f"“{edit.proposal.may_replace.line}”"
            done = f"{old} moved to the new fact's history."
            accept = partial(choose, overruling.replace_it, edit, done)
            yield Offer("Replace it", f"If {old} is no longer true.", accept)
        if edit.is_as_typed and overruling.remove(edit, facts) != facts:
            accept = partial(choose, overruling.remove, edit, "The note is removed.")
            yield Offer("Remove it", "If this note is private.", accept)
    for declined in learned.declined:
        if overruling.can_remember(declined, facts, now):
            accept = partial(_remember, workspace, declined, learned.id)
            yield Offer("Remember this", _offered(declined), accept)


def _offered(declined: Declined) -> str:
    fact = overruling.on_offer(declined)
    if fact.own_words:
        return f"“{fact.value}”"
    return f"“{fact.key.replace('_', ' ')}: {fact.value}”"


def _remember(workspace: Workspace, declined: Declined, cause: str) -> None:
    now = workspace.chat.conversation.clock()
    overruling.remember_anyway(declined, cause, workspace.store, now)
    notice = f"Remembered after all: {_offered(declined)}"
    if declined.reason in (policy.SECRET, policy.PRIVATE):
        notice += " It is now unencrypted in the store, and will be sent to the model."
    workspace.chat.notice = notice


def prompts(page: Page) -> None:
    workspace, review = page.workspace, page.workspace.fact_review
    if slot := optional(page.follow(lambda: list(review.held))):
        with slot:
            _review(workspace)
    if not (slot := optional(forgotten := page.follow(lambda: review.forgotten))):
        return
    if page.follow(lambda: review.is_audit_folded):
        with slot:
            _folded_audit(review)
        return
    page.follow_the_chat()
    suggested = list(review.suggested(workspace.chat.history.transcript))
    chosen, binding = state.remembered("audited", suggested, about=forgotten)
    found = WholeWorkspace(workspace).audit(Eraser(chosen)) if chosen else []
    with slot:
        _audit(workspace, chosen, found, binding)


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


def _folded_audit(review: FactReview) -> None:
    with toolbar("folded_audit"):
        show(caution("What you asked to forget may still have copies."))
        st.button(
            "Open the audit", on_click=partial(review.fold_audit, is_folded=False)
        )
        st.button("Leave them", on_click=review.close_audit, help=REOPEN)


def _audit(
    workspace: Workspace, shown: list[str], found: list[Copy], binding: dict[str, Any]
) -> None:
    """`shown` are the phrases that the user has left ticked."""

    def erase() -> None:
        """Only what the button was drawn for, and is still forgotten."""
        if phrases := tuple(x for x in workspace.fact_review.forgotten if x in shown):
            workspace.chat.notice = WholeWorkspace(workspace).erase(Eraser(phrases))
            workspace.fact_review.close_audit()  # They chose to leave the rest.

    places = copies.places(copy for copy in found if copy.erase)
    blocked = not places
    left = copies.places(copy for copy in found if not copy.erase)
    places += [f"{place} (this button cannot erase it)" for place in left]
    values = ", ".join(f"“{value}”" for value in shown[:4])
    values += " and more" if shown[4:] else ""
    if not places:
        verdict = "and no copy survives."
    elif len(shown) == 1:
        verdict = "but copies survive here:"
    else:
        verdict = "but copies of one or more of them survive here:"
    words = f" {values} left the store, {verdict}"
    words = words if shown else " Choose what to look for."
    show(tag("message warning", bold("Forget audit."), words, bullets(places)))
    if len(forgotten := workspace.fact_review.forgotten) > 1:
        names = {phrase: label(phrase[:60]) for phrase in forgotten}
        several = {"selection_mode": "multi", "required": False, "show_label": True}
        widgets.segments("Choose the values to erase", names, **several, **binding)
    with toolbar("audit"):
        run = attempt(erase)
        st.button("Erase these too", type="primary", on_click=run, disabled=blocked)
        close = workspace.fact_review.close_audit
        words = "Leave them" if places else "Close"
        st.button(words, key="audit_close", on_click=close, help=REOPEN)
