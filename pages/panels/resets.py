"""Three different ways to start again, each saying what survives it."""

import streamlit as st

from memory.workbench.lab import Lab
from pages.panels import state
from pages.panels.frame import attempt


def resets(lab: Lab) -> None:
    choices = {
        "Clear the chat": (
            lab.chat.reset,
            "The turns and the summary go. Your settings and stored facts stay.",
        ),
        "Start a new session": (
            lab.saving.new_session,
            "Chat, lanes and settings start afresh. Stored facts stay, and Sessions keeps the old one.",
        ),
        "Erase long-term memory": (lab.erase_store, "Every stored fact goes, with no undo. The chat stays."),
    }

    def choose(name: str) -> None:
        attempt(choices[name][0])()
        state.set_widget("resets", False)

    with st.popover("Reset", type="tertiary", key="resets", on_change="rerun"):
        for name, (_, survives) in choices.items():
            st.button(name, on_click=choose, args=(name,), width="stretch")
            st.caption(survives)
