"""The list of pages. A page's URL is its file name."""

from pathlib import Path

import streamlit as st

PAGES = {  # Each page's file, and the sentence that it opens with.
    "overview": "A model remembers nothing. The app chooses what to send.",
    "lessons": "Predict what will be sent, run it, and read the code that decided.",
    "short_term": "Chat, and change the strategy at any moment. "
    "The panel shows what the model is sent.",
    "long_term": "Saved facts last longer than a chat. "
    "Edit them, and watch them go into the request.",
    "compare": "Send the same messages under different strategies, "
    "and see why the replies differ.",
    "sessions": "See what is kept when a chat is saved, left idle, handed over or closed.",
    "compaction": "An agent reads more than fits in a request. "
    "See what it keeps when it has to summarize.",
    "replay": "Open a chat log of your own, "
    "and find which strategy would have kept what its questions need.",
    "room": "Lead a class: ask the room, and see how far everyone has got.",
}
TITLES = {name: name.capitalize().replace("_", "-") for name in PAGES}
ON_TOP = 5  # The rest are in one menu.
FOLDER = Path(__file__).parent.parent


def navigation() -> st.Page:
    st.set_page_config(page_title="Memory Lab", page_icon="🧠", layout="wide")
    st.session_state["navigated"] = True
    pages = [st.Page(FOLDER / f"{name}.py", title=TITLES[name]) for name in PAGES]
    menus = {"": pages[:ON_TOP], "Explore": pages[ON_TOP:]}
    return st.navigation(menus, position="top")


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
