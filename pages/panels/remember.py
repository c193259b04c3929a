"""A button for each statement that was not kept, so that the user can overrule us."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.long_term.extraction.policy import is_secret
from memory.long_term.learning import Declined, Learned
from memory.long_term.second_thoughts import can_remember, remember_anyway
from memory.runtime.workspace import Workspace
from pages.panels.markup import show, tag, text
from pages.shell.frame import attempt, optional, toolbar

MOST_BUTTONS = 8


def buttons(workspace: Workspace, learned: Sequence[Learned]) -> None:
    chat = workspace.chat.conversation
    try:
        declined = [
            d
            for each in learned
            for d in each.declined
            if can_remember(d, workspace.store.load(), chat.clock())
        ]
    except LabError:  # The store's own panel says what is wrong with it.
        declined = []

    def remember(statement: Declined) -> None:
        remember_anyway(statement, workspace.store, chat.clock())
        workspace.chat.notice = f"Remembered after all: “{statement.words}”."
        if is_secret(statement.words):
            workspace.chat.notice += (
                " It is now unencrypted in the store, and will be sent to the model."
            )

    if slot := optional(declined):
        for i, statement in enumerate(declined[:MOST_BUTTONS]):
            with slot, toolbar(f"remember_{i}"):
                st.button(
                    "Remember this",
                    key=f"remember_{i}",
                    on_click=attempt(partial(remember, statement)),
                )
                show(tag("hint", text(f"“{statement.words}”")) if declined[1:] else "")
