"""Memory Lab. Start it with `python run.py`, or with `streamlit run app.py`."""

import streamlit as st

from pages.shell import live_socket, navigation, v1


def main() -> None:
    navigation.run_page()


app = st.App(main, routes=[live_socket.route(), v1.route()])
