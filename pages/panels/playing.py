"""Play a script, or save a chat as a demo. The lines are real input to the engine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime import demos, playing
from memory.runtime.script import Script
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from pages.panels import widgets
from pages.panels.markup import alert, heading, hint, message, said, show
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page


def script_buttons(
    page: Page, script: Script, play: Callable[[int], None], label: str
) -> None:
    """`play` takes a number of lines."""
    chat, icon = page.workspace.chat, ":material/play_arrow:"
    st.button(label, type="primary", icon=icon, on_click=attempt(play, demos.MAX_LINES))
    is_over = page.follow(lambda: playing.place(chat, script) == len(script.lines))
    step = attempt(play, 1)
    st.button("Next line", key="forward_line", on_click=step, disabled=bool(is_over))
    if slot := optional(chat.play, width="content"):
        with slot:
            back_button(page.workspace)


def back_button(workspace: Workspace) -> None:
    leave, icon = attempt(workspace.leave_script), ":material/undo:"
    tip = "This script has a session and a scratch store of its own."
    st.button("Back to my chat", icon=icon, on_click=leave, help=tip)


def tomorrow_button(page: Page) -> None:
    sleep = attempt(playing.come_back_tomorrow, page.workspace, page.view)
    is_empty = bool(page.follow(lambda: not page.chat.said))
    icon = ":material/bedtime:"
    st.button("Come back tomorrow", icon=icon, on_click=sleep, disabled=is_empty)


def demo_in_play(workspace: Workspace) -> Script | None:
    if not (play := workspace.chat.play):
        return None
    saved = demos.saved(state.own_workspace().work).values()
    return next((demo for demo in saved if demo.id == play.script), None)


def demo_player(page: Page, demo: Script) -> None:
    chat, lines = page.workspace.chat, demo.lines
    done = playing.place(chat, demo)
    coming = f"Next: {lines[done][:120]}" if lines[done:] else "The end."
    with toolbar("demo"):
        step = attempt(playing.play_step, chat, demo, page.view)
        button = partial(st.button, type="primary", disabled=done == len(lines))
        button("Next line", key="forward_demo", on_click=step)
        st.button("Start again", on_click=attempt(_start, page.workspace, demo))
        show(hint(f"{done} of {len(lines)} lines. {coming}"))
        back_button(page.workspace)


def demos_menu(workspace: Workspace) -> None:
    chat, work = workspace.chat, state.own_workspace().work

    def record() -> Script:
        title, trace = state.recall("demo_title", ""), state.recall("demo_trace", "")
        return demos.record(chat.states()[0], title, trace)

    def save(make: Callable[..., Script], *data: bytes) -> None:
        try:
            report = message(f"Saved as “{demos.save(work, make(*data)).title}”.")
        except LabError as error:
            report = alert(error)
        state.remember("demo_report", report)

    # Play starts a new session, and the menu is then a new one, which is closed.
    if not (
        inside := widgets.open_menu("Demos", 560, f"demos_{workspace.fresh_starts}")
    ):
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
        for id, demo in demos.saved(work).items():
            with toolbar(f"judge_demo_{id}"):
                show(said(demo.title))
                st.button(
                    "Play", key=f"play_{id}", on_click=attempt(_start, workspace, demo)
                )
                file = demos.to_file(demo)
                widgets.download("Download", file, "demo.toml", key=f"download_{id}")
                delete = attempt(work.put, f"demo/{id}", None)
                st.button("Delete", key=f"delete_{id}", on_click=delete)
        load = partial(save, demos.from_file)
        widgets.upload("Load a demo from a file", "demo_upload", 1, load)


def _start(workspace: Workspace, demo: Script) -> None:
    playing.start(workspace, demo, [demo.pin(Settings())])
