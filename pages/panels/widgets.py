"""Streamlit's choice widgets, taking `value` as its other widgets do, so that
`state.bind` fits them all.
"""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from pages.shell import state


def select(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    listed = list(options)
    if (on_change := more.get("on_change")) and not more.get("accept_new_options"):
        # When its options change under it, Streamlit reports the old option's label.
        more["on_change"] = lambda: state.widget(more["key"]) in listed and on_change()
    st.selectbox(
        label, listed, index=listed.index(value) if value in listed else None, **more
    )


def radio(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    listed = list(options)
    st.radio(label, listed, index=listed.index(value), **more)


def segments(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    st.segmented_control(label, list(options), default=value, **more)


def width(pixels: int) -> int:
    """Presenter's type is larger, and Streamlit drops the − and + of a number that it
    finds too narrow.
    """
    return pixels * 6 // 5 if state.preference("presenter") else pixels
