"""The boxes and rows that pages are made of. style.css knows them by their keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


@contextmanager
def panel(key: str) -> Iterator[None]:
    """A bordered box. The style sheet gives it a height that fits the screen."""
    with st.container(border=True, key=f"panel_{key}", gap="xsmall"):
        yield


@contextmanager
def scrolling(key: str, *, from_end: bool = False) -> Iterator[None]:
    """The part of a panel that takes the room that is left."""
    with (
        st.container(key=f"{'tail' if from_end else 'scroll'}_{key}"),
        st.container(gap="xsmall"),
    ):
        yield


def start_at_top(content: int) -> None:
    """Scroll to the top whenever `content` changes. Streamlit would stay put."""
    script = "document.querySelector('[data-testid=stMain]').scrollTop = 0"
    _run_script("scroll", f"/* {content} */ {script}")


def bring_into_view(key: str, moment: int | None) -> None:
    """Scroll just far enough to show the container `key`, once for each `moment`."""
    _run_script(key, f"bringIntoView('.st-key-{key}', {moment})" if moment else "")


def _run_script(key: str, script: str) -> None:
    with st.container(key=f"unseen_{key}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def toolbar(
    key: str, width: Literal["stretch", "content"] = "stretch"
) -> DeltaGenerator:
    return _row(width=width, key=f"bar_{key}")


def labelled(words: str, help: str | None = None) -> DeltaGenerator:
    """Controls after a short label. On a narrow screen they wrap together."""
    group = _row(width="content", wrap=False)
    group.markdown(words, width="content", help=help)
    return group


def secondary(key: str) -> DeltaGenerator:
    """Controls that the presenter switch hides."""
    return _row(width="content", key=f"secondary_{key}")


def _row(**more: Any) -> DeltaGenerator:
    return st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", **more
    )


def optional(shown: object) -> DeltaGenerator | None:
    """A place for something that comes and goes.

    Without it the widgets below would move, and the browser would lose what is half
    typed in them.
    """
    if shown:
        return st.container(gap="xsmall")
    st.empty()
    return None
