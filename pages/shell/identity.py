"""Whose browser this is. Its pass is kept in a cookie."""

from contextlib import suppress
from string import Template

import streamlit as st

from memory.config import Config
from memory.errors import LabError, Unavailable
from memory.runtime.classroom.identity import Passes, admit, join_code
from memory.runtime.classroom.roll import MAX_NICKNAME, Roll
from memory.runtime.workspaces import Workspaces
from pages.panels.markup import alert, heading, show, tag
from pages.shell import admission, state

SHARED = (
    "Your instructor sees your nickname, the steps that you finish, your challenge "
    "scores, how many tokens you use, and any code that you offer. Votes and "
    "predictions are shown as totals. Your chats and facts are never shown."
)
_READ_PASS = """export default function ({ data, setStateValue }) {
  let held = "";
  try { held = localStorage.getItem(data) ?? ""; } catch {}
  setStateValue("held", held);
}"""

# Once a tab is enough. In another site's iframe, only a partitioned cookie is kept.
_KEEP_PASS = Template("""if (window.labPass !== "$held") {
  window.labPass = "$held";
  const framed = window.top === window ? "Lax; Secure" : "None; Secure; Partitioned";
  const site = location.protocol === "https:" ? framed : "Lax";
  document.cookie = "$name=$held; Max-Age=31536000; Path=/; SameSite=" + site;
  try { if ($hosted) localStorage.setItem("$name", "$held"); } catch {}
}""")


def identify(workspaces: Workspaces) -> str:
    """The user's id. A newcomer to a class is asked for the join code first."""
    _check_host(workspaces.config)
    passes = Passes.of(workspaces.storage)
    code = join_code(workspaces.config, workspaces.storage)
    held = state.get("pass", "") or str(st.context.cookies.get(passes.cookie_name))
    if workspaces.config.public_url and not passes.user_of(held):
        held = _ask_the_browser(passes.cookie_name)
    user, roll = passes.user_of(held), Roll(workspaces.storage)
    if code and (key := st.query_params.get("key")):
        del st.query_params["key"]  # The address bar is on the projector.
        held = passes.issue(user or "", code)
        roll.admit_instructor(user := held.split(".")[0], key, address())
    if code and not passes.has_joined(held, code):
        _join_form(passes, code, user or "", is_removed=False)
    if code and user and admission.is_removed(roll, user):
        _join_form(passes, code, user, is_removed=True)
    if user is None:
        return identify_as(workspaces, "")
    state.put("pass", held)
    if code:
        _take_role(roll, user)
    return user


def _take_role(roll: Roll, user: str) -> None:
    with suppress(Unavailable):  # They keep the role that they had.
        state.put("role", "instructor" if roll.is_instructor(user) else "student")
        if state.role() == "student":
            roll.see(user)


def _check_host(config: Config) -> None:
    host = st.context.headers.get("Host")
    if isinstance(host, str) and not admission.is_our_host(config, host):
        words = "Memory Lab is not open at this address. Its host can set PUBLIC_URL."
        show(alert(words))
        st.stop()


def _ask_the_browser(name: str) -> str:
    """Behind a host that drops cookies, the pass comes this way."""
    ask = st.components.v2.component("stored_pass", js=_READ_PASS)
    answer = ask(key="stored_pass", data=name, on_held_change=lambda: None).held
    if answer is None:
        st.stop()
    return str(answer)


def is_current(workspaces: Workspaces) -> bool:
    return Passes.of(workspaces.storage).user_of(state.get("pass", "")) is not None


def identify_as(workspaces: Workspaces, user: str) -> str:
    code = join_code(workspaces.config, workspaces.storage)
    issued = Passes.of(workspaces.storage).issue(user, code)
    state.put("pass", issued)
    return issued.split(".")[0]


def keep_cookie(workspaces: Workspaces) -> None:
    """Streamlit can read cookies but not set them, so the browser is asked to."""
    script = _KEEP_PASS.substitute(
        name=Passes.of(workspaces.storage).cookie_name,
        held=state.get("pass", ""),
        hosted=int(bool(workspaces.config.public_url)),
    )
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def address() -> str:
    return str(st.context.ip_address)


def _join_form(passes: Passes, code: str, user: str, is_removed: bool) -> None:
    with st.container(horizontal_alignment="center"), st.form("join", width=420):
        show(heading("Join the class"), "Type the code that your instructor gave you.")
        if is_removed:
            show(alert("Your instructor took you off the list. Your work is kept."))
        typed = st.text_input(
            "Join code", placeholder="XXXX-XXXX", max_chars=80, autocomplete="off"
        )
        nickname = st.text_input("Nickname", max_chars=MAX_NICKNAME, autocomplete="off")
        show(tag("hint", SHARED))
        if st.form_submit_button("Join", type="primary") and typed.strip():
            try:
                issued = admit(passes, typed, code, user, address())
                roll, user = Roll(passes.storage), issued.split(".")[0]
                roll.checked(user, nickname)  # Before a refused name leaves a ghost.
                roll.remove(user, False)
                if nickname.strip():
                    roll.rename(user, nickname)
                state.put("pass", issued)
                st.rerun()
            except LabError as error:
                show(alert(error))
    st.stop()
