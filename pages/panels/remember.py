"""A button for each statement that was not kept, so that the user can overrule us."""

from collections.abc import Sequence

import streamlit as st

from memory.errors import LabError
from memory.long_term.extraction.policy import is_secret
from memory.long_term.learning import Declined, Learned
from memory.long_term.second_thoughts import can_remember, remember_anyway
from memory.runtime.workspace import Workspace
from pages.panels.markup import hint, show
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar

MOST_BUTTONS = 8


def buttons(workspace: Workspace, learned: Sequence[Learned]) -> None:
    store, clock = workspace.store, workspace.chat.conversation.clock
    declined = [statement for each in learned for statement in each.declined]
    try:
        declined = [d for d in declined if can_remember(d, store.load(), clock())]
    except LabError:  # The store's own panel says what is wrong with it.
        declined = []

    def remember(statement: Declined) -> None:
        remember_anyway(statement, store, clock())
        notice = f"Remembered after all: “{statement.words}”."
        if is_secret(statement.words):
            notice += (
                " It is now unencrypted in the store, and will be sent to the model."
            )
        workspace.chat.notice = notice

    if slot := optional(declined):
        for i, statement in enumerate(declined[:MOST_BUTTONS]):
            with slot, toolbar(key := f"remember_{i}"):
                st.button(
                    "Remember this", key=key, on_click=attempt(remember, statement)
                )
                show(hint(f"“{statement.words}”" if declined[1:] else ""))
