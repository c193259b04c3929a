"""The boxes and rows that pages are made of. style.css knows them by their keys."""

import json
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def panel(key: str) -> DeltaGenerator:
    """A bordered box. The style sheet gives it a height that fits the screen."""
    return st.container(border=True, key=f"panel_{key}", gap="xsmall")


def scrolling(key: str, *, from_end: bool = False) -> DeltaGenerator:
    """The part of a panel that takes the room that is left."""
    outer = st.container(key=f"{'tail' if from_end else 'scroll'}_{key}")
    return outer.container(gap="xsmall")


def start_at_top(content: int) -> None:
    """Scroll to the top whenever `content` changes. Streamlit would stay put."""
    script = "document.querySelector('[data-testid=stMain]').scrollTop = 0"
    _run_script("scroll", f"/* {content} */ {script}")


def bring_into_view(key: str, moment: object) -> None:
    """Scroll just far enough to show the container `key`, once for each `moment`."""
    script = f"bringIntoView('.st-key-{key}', {json.dumps(f'{key} {moment}')})"
    _run_script(key, script if moment else "")


def _run_script(key: str, script: str) -> None:
    with st.container(key=f"unseen_{key}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def toolbar(key: str, **more: Any) -> DeltaGenerator:
    return _row(key=f"bar_{key}", **more)


def labelled(words: str) -> DeltaGenerator:
    """Controls after a short label. On a narrow screen they wrap together."""
    group = _row(width="content", wrap=False)
    group.markdown(words, width="content")
    return group


def secondary(key: str) -> DeltaGenerator:
    """Controls that the presenter switch hides."""
    return _row(width="content", key=f"secondary_{key}")


def _row(**more: Any) -> DeltaGenerator:
    return st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", **more
    )


def optional(shown: object, **more: Any) -> DeltaGenerator | None:
    """A place for something that comes and goes.

    Without it the widgets below would move, and the browser would lose what is half
    typed in them.
    """
    if shown:
        return st.container(gap="xsmall", **more)
    st.empty()
    return None
