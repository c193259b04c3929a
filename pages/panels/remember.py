"""A button for each statement that was not kept, so that the user can overrule us."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.long_term.learning import Declined, Learned
from memory.long_term.policy import is_secret
from memory.long_term.second_thoughts import can_remember, remember_anyway
from memory.workbench.lab import Lab
from pages.panels.frame import attempt, optional, toolbar
from pages.panels.markup import show, tag, text

MOST_BUTTONS = 8


def buttons(lab: Lab, learned: Sequence[Learned]) -> None:
    chat = lab.chat.conversation
    try:
        declined = [
            d for each in learned for d in each.declined if can_remember(d, lab.store.load(), chat.clock())
        ]
    except LabError:  # The store's own panel says what is wrong with it.
        declined = []

    def remember(statement: Declined) -> None:
        remember_anyway(statement, lab.store, chat.clock())
        lab.chat.notice = f"Remembered after all: “{statement.words}”."
        if is_secret(statement.words):
            lab.chat.notice += " It is now unencrypted in the store, and will be sent to the model."

    if slot := optional(declined):
        for i, statement in enumerate(declined[:MOST_BUTTONS]):
            with slot, toolbar(f"remember_{i}"):
                st.button(
                    "Remember this", key=f"remember_{i}", on_click=attempt(partial(remember, statement))
                )
                show(tag("hint", text(f"“{statement.words}”")) if declined[1:] else "")
