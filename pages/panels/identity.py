"""Whose browser this is. Its pass is kept in a cookie; in a class, the join code comes first."""

import streamlit as st

from memory.classroom import door
from memory.errors import LabError
from memory.sessions.identity import Passes
from memory.workbench.campus import Campus
from pages.panels import state
from pages.panels.markup import heading, message, show


def identify(campus: Campus) -> str:
    """The user's id. For someone who has not joined the class yet, this draws the door and stops the page."""
    passes, code = Passes.of(campus.storage), door.join_code(campus.config, campus.storage)
    held = state.held_pass() or str(st.context.cookies.get(passes.cookie_name))
    user = passes.user_of(held)
    if code and not passes.has_joined(held, code):
        _door(passes, code, user or "")
    if user is None:
        return identify_as(campus, "")
    state.hold_pass(held)
    return user


def is_current(campus: Campus) -> bool:
    return Passes.of(campus.storage).user_of(state.held_pass()) is not None


def identify_as(campus: Campus, user: str) -> str:
    passes = Passes.of(campus.storage)
    state.hold_pass(issued := passes.issue(user, door.join_code(campus.config, campus.storage)))
    return issued.split(".")[0]


def keep_cookie(campus: Campus) -> None:
    # Streamlit can read cookies but not set them, so the browser is asked to. Once a tab is enough.
    cookie = (
        f"{Passes.of(campus.storage).cookie_name}={state.held_pass()}; Max-Age=31536000; Path=/; SameSite=Lax"
    )
    secure = "(location.protocol === 'https:' ? '; Secure' : '')"
    script = f"if (window.labPass !== '{cookie}') document.cookie = (window.labPass = '{cookie}') + {secure}"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def address() -> str:
    return str(st.context.ip_address)


def _door(passes: Passes, code: str, user: str) -> None:
    with st.container(horizontal_alignment="center"), st.form("door", width=420):
        show(heading("Join the class"), "Type the join code that your instructor gave you.")
        typed = st.text_input("Join code", placeholder="XXXX-XXXX", max_chars=80, autocomplete="off")
        if st.form_submit_button("Join", type="primary") and typed.strip():
            try:
                state.hold_pass(door.admit(passes, typed, code, user, address()))
                st.rerun()
            except LabError as error:
                show(message(str(error), "error"))
    st.stop()
