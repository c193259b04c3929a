"""Whose browser this is.

Its pass is kept in a cookie; in a class, the join code comes first.
"""

import streamlit as st

from memory.errors import LabError
from memory.runtime.classroom import joining
from memory.runtime.classroom.identity import Passes
from memory.runtime.workspaces import Workspaces
from pages.panels.markup import heading, message, show
from pages.shell import state


def identify(workspaces: Workspaces) -> str:
    """The user's id.

    For someone who has not joined the class yet, this asks for the code and stops the
    page.
    """
    passes = Passes.of(workspaces.storage)
    code = joining.join_code(workspaces.config, workspaces.storage)
    held = state.held_pass() or str(st.context.cookies.get(passes.cookie_name))
    user = passes.user_of(held)
    if code and not passes.has_joined(held, code):
        _join_form(passes, code, user or "")
    if user is None:
        return identify_as(workspaces, "")
    state.hold_pass(held)
    return user


def is_current(workspaces: Workspaces) -> bool:
    return Passes.of(workspaces.storage).user_of(state.held_pass()) is not None


def identify_as(workspaces: Workspaces, user: str) -> str:
    passes = Passes.of(workspaces.storage)
    state.hold_pass(
        issued := passes.issue(
            user, joining.join_code(workspaces.config, workspaces.storage)
        )
    )
    return issued.split(".")[0]


def keep_cookie(workspaces: Workspaces) -> None:
    # Streamlit can read cookies but not set them, so the browser is asked to. Once a
    # tab is enough.
    cookie = (
        f"{Passes.of(workspaces.storage).cookie_name}={state.held_pass()}; "
        "Max-Age=31536000; Path=/; SameSite=Lax"
    )
    secure = "(location.protocol === 'https:' ? '; Secure' : '')"
    script = (
        f"if (window.labPass !== '{cookie}') document.cookie = (window.labPass = "
        f"'{cookie}') + {secure}"
    )
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def address() -> str:
    return str(st.context.ip_address)


def _join_form(passes: Passes, code: str, user: str) -> None:
    with st.container(horizontal_alignment="center"), st.form("join", width=420):
        show(
            heading("Join the class"),
            "Type the join code that your instructor gave you.",
        )
        typed = st.text_input(
            "Join code", placeholder="XXXX-XXXX", max_chars=80, autocomplete="off"
        )
        if st.form_submit_button("Join", type="primary") and typed.strip():
            try:
                state.hold_pass(joining.admit(passes, typed, code, user, address()))
                st.rerun()
            except LabError as error:
                show(message(str(error), "error"))
    st.stop()
