"""Streamlit's widgets, as every page uses them.

A choice takes `value` as the other widgets do, so that `state.bind` fits them all. If
its options are a dict, the values are their names on screen. Its label is only for
screen readers, unless it has `show_label`.
"""

import mimetypes
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.errors import LabError
from memory.text.decoding import as_utf8
from pages.panels.markup import caution, show
from pages.shell import state


def select(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    listed = list(options)
    if (on_change := more.get("on_change")) and not more.get("accept_new_options"):
        # When its options change under it, Streamlit reports the old option's label.
        more["on_change"] = lambda: state.get(more["key"]) in listed and on_change()
    index = listed.index(value) if value in listed else None
    st.selectbox(label, listed, index=index, **_usual(options, **more))


def pick(label: str, options: Iterable[Any], **more: Any) -> Any:
    """Unlike `select`, it keeps the choice itself, and returns it."""
    return st.selectbox(label, list(options), **_usual(options, **more))


def segments(label: str, options: Iterable[Any], *, value: Any, **more: Any) -> None:
    more = {"required": True} | _usual(options, **more)
    st.segmented_control(label, list(options), default=value, **more)


def radio(
    label: str, options: Mapping[str, tuple[str, str]], *, value: str, **more: Any
) -> None:
    """Each option has a name and a caption."""
    names = {option: name for option, (name, _) in options.items()}
    captions = [caption for _, caption in options.values()]
    index = list(options).index(value)
    st.radio(label, list(options), index, names.__getitem__, captions=captions, **more)


def number(label: str, least: int, step: int, pixels: int, **more: Any) -> None:
    """A small one, for a toolbar."""
    # Presenter's type is larger, and Streamlit drops the − and + of a narrow box.
    width = pixels * 6 // 5 if state.get("presenter") else pixels
    st.number_input(label, least, step=step, width=width, **_usual(**more))


def line(label: str, **more: Any) -> None:
    """A line of text, with its label inside it until something is typed."""
    more.setdefault("placeholder", label)
    st.text_input(label, **_usual(**more))


def download(label: str, data: Any, file_name: str, **more: Any) -> None:
    mime = mimetypes.guess_type(file_name)[0]
    st.download_button(label, data, file_name, mime, on_click="ignore", **more)


def upload(label: str, name: str, max_mb: int, take: Callable[[bytes], object]) -> None:
    """It lets go of each file once that is taken, because it then has a new key.

    A file whose letters may be misread waits until the user has checked a line of it.
    """
    unchecked = f"{name} unchecked"

    def present_key() -> str:
        return f"{name}_{state.recall(name, 0)}_{state.workspace().fresh_starts}"

    def changed() -> None:
        if key == present_key():  # A slow browser may report the last file again.
            state.remember(name, state.recall(name, 0) + 1)
            data = state.get(key).getvalue()
            if doubt := _doubt_about(data):
                state.remember(unchecked, (doubt, data))
            else:
                accept(data)

    def accept(data: bytes) -> None:
        state.forget(unchecked)
        take(data)

    key = present_key()
    st.file_uploader(label, key=key, max_upload_size=max_mb, on_change=changed)
    doubt, data = state.recall(unchecked, ("", b""))
    if doubt:
        show(caution(doubt))
        with st.container(horizontal=True):
            words = "That is right: use it"
            st.button(words, key=f"{name}_accept", on_click=accept, args=(data,))
            cancel = partial(state.forget, unchecked)
            st.button("Cancel", key=f"{name}_cancel", on_click=cancel)


def _doubt_about(data: bytes) -> str:
    with suppress(LabError):  # It is a zip, or its reader will refuse it.
        return as_utf8(data)[1]
    return ""


def menu(label: str, pixels: int, **more: Any) -> DeltaGenerator:
    return st.popover(label, **more).container(width=pixels)


def open_menu(label: str, pixels: int, key: str) -> DeltaGenerator | None:
    """The inside of a menu, or None while it is closed.

    Every element slows every click, so a large menu is drawn only when it is opened.
    """
    popover = st.popover(label, key=key, on_change="rerun", type="tertiary")
    return popover.container(width=pixels) if popover.open else None


def figures_switch() -> None:
    """The header tells the style sheet, which hides them unless this is on."""
    st.toggle("Cache and timing figures", key="figures", persist_state="session")


def _usual(
    options: object = (), show_label: bool = False, **more: Any
) -> dict[str, Any]:
    if isinstance(options, Mapping):
        more.setdefault("format_func", options.__getitem__)
    return more | {"label_visibility": "visible" if show_label else "collapsed"}
