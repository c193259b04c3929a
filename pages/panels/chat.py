"""The box to type in, and the buttons beside it."""

from functools import partial

import streamlit as st

from pages.panels.markup import button, tag
from pages.shell import identity, responder, state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar
from pages.shell.page import Page


def message_box(page: Page, placeholder: str) -> None:
    # The box measures its line once, so Presenter's larger type needs a new box.
    key = "message_large" if state.get("presenter") else "message_usual"

    def submit() -> None:
        """message_box.js sends most messages, and leaves a very long one to this."""
        if identity.is_current(state.workspaces()):  # The class may have been wiped.
            page.say(state.get(key))

    page.on("stop", lambda _: page.workspace.stop())
    # Inside a container the box stays where it is put, and the page does not jump to
    # its end.
    with toolbar("message"):
        st.chat_input(placeholder, key=key, on_submit=attempt(submit))
        page.live(partial(_recovery, page), width="content")
        responder.picker(page)


def _recovery(page: Page) -> str:
    has_a_message = page.chat.first.history.transcript or page.workspace.chat.unsent
    is_off = page.workspace.busy or not has_a_message
    buttons = [
        button("Take back", "say", "/undo", kind="take-back", disabled=is_off),
        button("Ask again", "say", "/again", disabled=is_off),
        button("Stop", "stop") if page.workspace.busy else "",
    ]
    return tag("buttons", *buttons)
