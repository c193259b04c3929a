"""The list of pages. A page's URL is its file name."""

from pathlib import Path

import streamlit as st

PAGES = {  # Each page's file, and the sentence that it opens with.
    "overview": "A model remembers nothing. The app chooses what to send.",
    "lessons": "Predict what will be sent, run it, and read the code that decided.",
    "short_term": "Chat, and change the strategy at any moment. "
    "The box holds all that the model is sent.",
    "long_term": "Saved facts last longer than a chat. "
    "Edit them, and watch them go into the request.",
    "compare": "Send the same messages under different strategies, "
    "and see why the replies differ.",
    "sessions": "See what is kept when a chat is saved, left idle, handed over or closed.",
    "room": "Lead a class: ask the room, and see how far everyone has got.",
    "compaction": "An agent reads more than fits in a request. "
    "See what it keeps when it has to summarize.",
    "replay": "Open a chat log of your own, "
    "and find which strategy would have kept what its questions need.",
}
TITLES = {name: name.capitalize().replace("_", "-") for name in PAGES}
ON_TOP = 5  # The rest are in one menu, with the two labs last.
FOLDER = Path(__file__).parent.parent


def run_page() -> None:
    st.set_page_config(page_title="Memory Lab", page_icon="🧠", layout="wide")
    pages = {name: st.Page(FOLDER / f"{name}.py", title=TITLES[name]) for name in PAGES}
    listed = list(pages.values())
    chosen = st.navigation(
        {"": listed[:ON_TOP], "Explore": listed[ON_TOP:]}, position="top"
    )
    if name := st.session_state.pop("going_to", None):  # A callback cannot change page.
        st.switch_page(pages[name])
    st.session_state["page"] = chosen.url_path or next(iter(PAGES))
    chosen.run()
