"""How every page begins: its style, its user, and its link to the server."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from memory.drawing import COLOURS
from memory.errors import LabError
from memory.runtime.classroom.identity import Passes
from memory.runtime.jobs import FIRST_LANE, View
from memory.runtime.workspace import Workspace
from pages.panels import markup
from pages.shell import identity, state
from pages.shell.page import Page
from pages.shell.tab import Tab

HERE = Path(__file__).parent
PICTURE = HERE.parent / "picture" / "picture"


def _joined(*paths: Path) -> str:
    return "".join(path.read_text("utf-8") for path in paths)


STYLE = _joined(HERE / "style.css", PICTURE.with_suffix(".css")) + "".join(
    f".lab .{source} {{ --source: {colour}; }}" for source, colour in COLOURS.items()
)
STYLE = " ".join(STYLE.split())  # Streamlit goes through every line, on every run.
SCRIPT = _joined(
    *(HERE / name for name in ("download.js", "keyboard.js", "message_box.js")),
    PICTURE.with_suffix(".js"),
)
LIVE_SCRIPT = _joined(HERE / "live.js")


def begin(view: View = FIRST_LANE) -> Page:
    with st.container(key="unseen"):
        st.html(f"<style>{STYLE}</style>")
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
        link = st.container()
    with st.container(key="brand"):
        markup.show("Memory Lab")
    try:
        own = state.enter(identity.identify(state.workspaces()))
        tab = _tab_of(own)
        own.saving.catch_up()
        with link:
            _connect(tab)
    except LabError as error:
        markup.show(markup.alert(f"{error} Then reload this page."))
        st.stop()

    workspace = state.workspace()
    page = Page(workspace, state.memory(), view, tab.finish_run)
    for news in (tab.news, own.news, workspace.news):
        page.listen(news)
    # Either of these outdates whatever the tab remembers.
    page.follow(lambda: [(x.fresh_starts, x.erasures) for x in (own, workspace)])
    return page


def _tab_of(own: Workspace) -> Tab:
    tab: Tab | None = state.get("tab")
    if not (tab and tab.own is own):
        state.put("tab", tab := Tab(state.workspaces(), own))
    tab.begin_run()
    return tab


def _connect(tab: Tab) -> None:
    identity.keep_cookie(tab.workspaces)
    data = {
        "tab": tab.id,
        "page": state.get("page", ""),
        "cookie": Passes.of(tab.workspaces.storage).cookie_name,
        "pass": state.get("pass", ""),
    }
    live = st.components.v2.component("live", js=LIVE_SCRIPT)
    live(key="live", data=data, on_wake_change=lambda: None)


def attempt(action: Callable[..., object], *first: Any) -> Callable[..., None]:
    """For a callback: a refusal is shown until it is closed, and is not a crash."""

    def run(*rest: Any) -> None:
        try:
            action(*first, *rest)
        except LabError as error:
            words = markup.label(str(error))
            st.toast(words, icon=":material/error:", duration="infinite")

    return run
