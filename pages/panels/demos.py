"""Save a chat as a demo, and play one line by line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime import demos
from memory.runtime.script import Script
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.panels.markup import alert, heading, hint, message, said, show
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar


@dataclass
class _Playing:
    demo: Script | None = None
    done: int = 0


def playing() -> Script | None:
    return _playing().demo


def player(workspace: Workspace) -> None:
    now = _playing()
    lines = now.demo.lines if now.demo else ()
    typed = workspace.chat.pending  # First, because each goes on to become a turn.
    typed += [turn.question for turn in workspace.chat.history.transcript]
    now.done = demos.still_played(lines[: now.done], typed)

    def next_line() -> None:
        for line in lines[now.done : now.done + 1]:
            now.done += 1
            workspace.say(line)

    coming = f"Next: {lines[now.done][:120]}" if lines[now.done :] else "The end."
    show(hint(f"{now.done} of {len(lines)} lines. {coming}"))
    with toolbar("demo"):
        st.button(
            "Next line",
            key="forward_demo",
            type="primary",
            disabled=now.done == len(lines),
            on_click=attempt(next_line),
        )
        st.button("Start again", on_click=_play, args=(now.demo,))


def menu(workspace: Workspace) -> None:
    course = state.own_workspace().course

    def record() -> Script:
        title, trace = state.recall("demo_title", ""), state.recall("demo_trace", "")
        return demos.record(workspace.chat.history, title, trace)

    def save(make: Callable[..., Script], *data: bytes) -> None:
        try:
            report = message(f"Saved as “{demos.save(course, make(*data)).title}”.")
        except LabError as error:
            report = alert(error)
        state.remember("demo_report", report)

    inside = widgets.open_menu("Demos", 560, "demos", type="tertiary")
    if not inside:
        state.forget("demo_report")
        return
    with inside, st.container(gap="xsmall"):
        show(heading("Save this chat as a demo"))
        with toolbar("demo_save"):
            for key, words in (("title", "Title"), ("trace", "Phrase to follow")):
                _, binding = state.remembered(f"demo_{key}", "")
                widgets.line(words, max_chars=80, **binding)
            st.button("Save demo", on_click=save, args=(record,))
        show(state.recall("demo_report", ""))
        for id, demo in demos.saved(course).items():
            with toolbar(f"judge_demo_{id}"):
                show(said(demo.title))
                st.button("Play", key=f"play_{id}", on_click=_play, args=(demo,))
                file = demos.to_file(demo)
                widgets.download("Download", file, "demo.toml", key=f"download_{id}")
                delete = attempt(course.put, f"demo/{id}", None)
                st.button("Delete", key=f"delete_{id}", on_click=delete)
        load = partial(save, demos.from_file)
        widgets.upload("Load a demo from a file", "demo_upload", 1, load)


def _play(demo: Script) -> None:
    """It gets a chat and a store of its own, so it is the same each time."""
    guest = state.visit(demo.title, "short_term", back_to="")
    guest.chat.change(demos.settings_of(demo))
    _playing().demo = demo
    state.set_widget("demos", False)


def _playing() -> _Playing:
    return state.scratch("demo", _Playing)
