"""Save a chat as a demo, and play one line by line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime import demos
from memory.runtime.script import Script
from memory.runtime.workspace import Workspace
from pages.panels.markup import heading, message, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt, toolbar


@dataclass
class _Playing:
    demo: Script | None = None
    done: int = 0


def playing() -> Script | None:
    return _playing().demo


def player(workspace: Workspace) -> None:
    now = _playing()
    lines = now.demo.lines if now.demo else ()

    def next_line() -> None:
        for line in lines[now.done : now.done + 1]:
            now.done += 1
            workspace.say(line)

    coming = f"Next: {lines[now.done][:120]}" if lines[now.done :] else "The end."
    show(tag("hint", text(f"{now.done} of {len(lines)} lines. {coming}")))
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
    upload = f"demo_upload_{state.recall('demo_uploads', 0)}"

    def record() -> Script:
        title, trace = state.widget("demo_title"), state.widget("demo_trace")
        return demos.record(workspace.chat.conversation.history, title, trace)

    def load() -> Script:
        state.remember("demo_uploads", state.recall("demo_uploads", 0) + 1)
        return demos.from_file(state.widget(upload).getvalue())

    def save(make: Callable[[], Script]) -> None:
        try:
            report = message(f"Saved as “{demos.save(course, make()).title}”.")
        except LabError as error:
            report = message(str(error), "error")
        state.remember("demo_report", report)

    popover = st.popover("Demos", type="tertiary", key="demos", on_change="rerun")
    if not popover.open:
        state.forget("demo_report")
        return
    with popover, st.container(width=560, gap="xsmall"):
        show(heading("Save this chat as a demo"))
        with st.form("demo", border=False), toolbar("demo_save"):
            for name, words in (("title", "Title"), ("trace", "Phrase to follow")):
                st.text_input(
                    words,
                    key=f"demo_{name}",
                    placeholder=words,
                    max_chars=80,
                    label_visibility="collapsed",
                )
            st.form_submit_button("Save demo", on_click=save, args=(record,))
        show(state.recall("demo_report", ""))
        for id, demo in demos.saved(course).items():
            with toolbar(f"judge_demo_{id}"):
                show(tag("said", text(demo.title)))
                st.button("Play", key=f"play_{id}", on_click=_play, args=(demo,))
                st.download_button(
                    "Download",
                    demos.to_file(demo),
                    "demo.toml",
                    key=f"download_{id}",
                    on_click="ignore",
                )
                delete = attempt(partial(course.put, f"demo/{id}", None))
                st.button("Delete", key=f"delete_{id}", on_click=delete)
        st.file_uploader(
            "Load a demo from a file",
            key=upload,
            max_upload_size=1,
            on_change=save,
            args=(load,),
        )


def _play(demo: Script) -> None:
    """It gets a chat and a store of its own, so it is the same each time."""
    guest = state.visit(demo.title, "short_term", back_to="")
    guest.chat.change(demos.settings_of(demo))
    _playing().demo = demo
    state.set_widget("demos", False)


def _playing() -> _Playing:
    return state.scratch("demo", _Playing)
