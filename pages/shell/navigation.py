"""The list of pages. A page's URL is its file name."""

from pathlib import Path

import streamlit as st

PAGES = {
    "overview": "Overview",
    "short_term": "Short-term",
    "long_term": "Long-term",
    "sessions": "Sessions",
    "compare": "Compare",
    "compaction": "Compaction",
    "replay": "Replay",
    "lessons": "Lessons",
}
FOLDER = Path(__file__).parent.parent


def navigation() -> st.Page:
    st.set_page_config(page_title="Memory Lab", page_icon="🧠", layout="wide")
    st.session_state["navigated"] = True
    pages = [
        st.Page(FOLDER / f"{name}.py", title=title) for name, title in PAGES.items()
    ]
    return st.navigation(pages, position="top")


def arrive() -> None:
    """Make sure that this page was reached through `navigation`.

    When a fresh server's first request is a link to a page, Streamlit sees the `pages`
    folder and runs that file without app.py. One call of st.navigation turns that habit
    off for good.
    """
    if not st.session_state.pop("navigated", False):
        navigation()
        st.rerun()
    if name := st.session_state.pop("going_to", None):
        st.switch_page(FOLDER / f"{name}.py")
