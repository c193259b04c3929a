"""Play a script, or save a chat as a demo. The lines are real input to the engine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.activities.insight.asked_for import asked_for
from memory.errors import LabError
from memory.runtime import demos, playing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from memory.short_term.guard.statements import most_code_like
from pages.panels import widgets
from pages.panels.markup import alert, heading, hint, message, said, show
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar


def script_buttons(
    lanes: Lanes, script: Script, play: Callable[[int], None], label: str
) -> None:
    """`play` takes a number of lines."""
    whole = partial(play, demos.MAX_LINES)
    st.button(label, type="primary", icon=":material/play_arrow:", on_click=whole)
    is_over = playing.place(lanes, script) == len(script.lines)
    step = partial(play, 1)
    st.button("Next line", key="forward_line", on_click=step, disabled=is_over)
    if lanes.before:
        words = "Bring back my lines"
        st.button(words, icon=":material/undo:", on_click=lanes.bring_back)


def phrase_to_trace(lanes: Lanes, script: Script) -> str:
    """What the last question asks for, or else the newest value that was said."""
    history = lanes.workers[0].history
    wanted = asked_for(history, len(history.transcript)) if history.transcript else ""
    if wanted and history.transcript[-1].question == "".join(lanes.said[-1:]):
        return wanted
    for line in reversed(lanes.said):
        if line == script.lines[0]:
            return script.trace
        if line not in script.lines and (value := most_code_like(line)):
            return value
    return "" if lanes.said else script.trace


def demo_player(workspace: Workspace, demo: Script) -> None:
    lanes, lines = workspace.single, demo.lines
    done = playing.place(lanes, demo)
    coming = f"Next: {lines[done][:120]}" if lines[done:] else "The end."
    show(hint(f"{done} of {len(lines)} lines. {coming}"))
    with toolbar("demo"):
        step = attempt(playing.play_line, lanes, demo)
        button = partial(st.button, type="primary", disabled=done == len(lines))
        button("Next line", key="forward_demo", on_click=step)
        st.button("Start again", on_click=_play, args=(demo,))


def demos_menu(workspace: Workspace) -> None:
    chat, work = workspace.chat, state.own_workspace().work

    def record() -> Script:
        title, trace = state.recall("demo_title", ""), state.recall("demo_trace", "")
        return demos.record(chat.history, chat.settings, title, trace)

    def save(make: Callable[..., Script], *data: bytes) -> None:
        try:
            report = message(f"Saved as “{demos.save(work, make(*data)).title}”.")
        except LabError as error:
            report = alert(error)
        state.remember("demo_report", report)

    if not (inside := widgets.open_menu("Demos", 560, "demos")):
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
                st.button("Play", key=f"play_{id}", on_click=_play, args=(demo,))
                file = demos.to_file(demo)
                widgets.download("Download", file, "demo.toml", key=f"download_{id}")
                delete = attempt(work.put, f"demo/{id}", None)
                st.button("Delete", key=f"delete_{id}", on_click=delete)
        load = partial(save, demos.from_file)
        widgets.upload("Load a demo from a file", "demo_upload", 1, load)


def _play(demo: Script) -> None:
    """It gets a chat and a store of its own, so it is the same each time."""
    visit = state.visit(demo.title, "short_term", back_to="")
    visit.demo = demo
    visit.guest.chat.change(demo.pin(Settings()))
    state.put("demos", False)
