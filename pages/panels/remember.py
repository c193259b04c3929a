"""A button for each guess about the last message, so that the user can overrule it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from memory.errors import LabError
from memory.long_term import overruling
from memory.long_term.extraction import policy
from memory.long_term.facts import Facts
from memory.long_term.learning import Declined, Edit, Learned
from memory.runtime.workspace import Workspace
from pages.panels.markup import hint, show
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar

MOST_BUTTONS = 3


class Offer(NamedTuple):
    label: str
    about: str
    accept: Callable[[], None]


def offers(workspace: Workspace, learned: Sequence[Learned]) -> list[Offer]:
    try:
        return [offer for each in learned for offer in _offers(workspace, each)]
    except LabError:  # The store's own panel says what is wrong with it.
        return []


def buttons(workspace: Workspace, learned: Sequence[Learned]) -> None:
    if slot := optional(found := offers(workspace, learned)):
        for i, offer in enumerate(found[:MOST_BUTTONS]):
            with slot, toolbar(key := f"remember_{i}"):
                st.button(offer.label, key=key, on_click=attempt(offer.accept))
                show(hint(offer.about))


def _offers(workspace: Workspace, learned: Learned) -> Iterator[Offer]:
    """Only those that would still change something."""
    facts, now = workspace.store.load(), workspace.chat.conversation.clock()

    def choose(change: Callable[[Edit, Facts], Facts], edit: Edit, notice: str) -> None:
        workspace.store.update(partial(change, edit))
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
    for declined in learned.declined:
        if overruling.can_remember(declined, facts, now):
            about = f"“{declined.words}”"
            yield Offer("Remember this", about, partial(_remember, workspace, declined))


def _remember(workspace: Workspace, declined: Declined) -> None:
    now = workspace.chat.conversation.clock()
    overruling.remember_anyway(declined, workspace.store, now)
    notice = f"Remembered after all: “{declined.words}”"
    if declined.reason in (policy.SECRET, policy.PRIVATE):
        notice += " It is now unencrypted in the store, and will be sent to the model."
    workspace.chat.notice = notice
