"""How every page begins and ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.errors import LabError
from memory.workbench.lab import Lab
from memory.worker import Worker
from pages.panels import crowd, head_start, identity, markup, state
from pages.panels.navigation import arrive

STYLE = (Path(__file__).parent / "style.css").read_text("utf-8") + "".join(
    f".lab .{source} {{ --source: {colour}; }}" for source, colour in markup.COLOURS.items()
)
KEYBOARD = (Path(__file__).parent / "keyboard.js").read_text("utf-8")


@dataclass
class Page:
    lab: Lab
    drawn_from: list[object]
    helpers: dict[int, tuple[Worker, object]] = field(default_factory=dict)
    moving: list[tuple[DeltaGenerator, Callable[[], str], str]] = field(default_factory=list)

    def watch(self, worker: Worker) -> Worker:
        """Also follow a worker that is not the lab's own, such as a lesson's."""
        self.helpers[id(worker)] = (worker, _stage(worker))
        return worker

    def live(self, draw: Callable[[], str]) -> None:
        """Markup that is redrawn for as long as something is going on, such as a reply that is streaming."""
        slot = markup.show(html := draw())
        head_start.offer("reply", [slot], lambda: [draw()])
        self.moving.append((slot, draw, html))

    def finish(self) -> None:
        """Watch the workers. Touching a control stops this script, which costs them nothing."""
        drawn_at = time.monotonic()
        while True:
            # Reading session state is also what gives Streamlit its chance to stop us.
            busy = [w for w in (*state.lab().workers, *(w for w, _ in self.helpers.values())) if w.busy]
            moved_on = any(_stage(worker) != drawn for worker, drawn in self.helpers.values())
            stale = moved_on or _signature(self.lab) != self.drawn_from
            others = crowd.others_active(state.own_lab())
            if stale and (not busy or time.monotonic() - drawn_at >= 0.25 * others):
                st.rerun()
            if not busy:
                return
            for i, (slot, draw, shown) in enumerate(self.moving):
                if not stale and shown != (html := draw()):
                    self.moving[i] = (slot, draw, html)
                    slot.html(markup.tag("lab", html))
            busy[0].wait(0.05 + 0.02 * others)


def begin() -> Page:
    arrive()
    with st.container(key="unseen"):
        st.html(f"<style>{STYLE}</style>")
        st.html(f"<script>{KEYBOARD}</script>", unsafe_allow_javascript=True)
        cookie = st.empty()
    try:
        state.enter(identity.identify(state.campus())).saving.catch_up()
        with cookie:
            identity.keep_cookie(state.campus())
    except LabError as error:
        markup.show(markup.message(f"{error} Then reload this page.", "error"))
        st.stop()
    head_start.withdraw()
    if state.lab().busy:  # In a crowd, a quick reply is drawn once, and not before and after.
        deadline = time.monotonic() + min(1.0, 0.1 * crowd.others_active(state.own_lab()))
        for worker in state.lab().workers:
            worker.wait(max(0, deadline - time.monotonic()))
    return Page(state.lab(), _signature(state.lab()))


@contextmanager
def panel(key: str) -> Iterator[None]:
    """A bordered box. The style sheet gives it a height that fits the screen."""
    with st.container(border=True, key=f"panel_{key}", gap="xsmall"):
        yield


@contextmanager
def scrolling(key: str, *, from_end: bool = False) -> Iterator[None]:
    """The part of a panel that takes the room that is left."""
    with st.container(key=f"{'tail' if from_end else 'scroll'}_{key}"), st.container(gap="xsmall"):
        yield


def start_at_top(content: int) -> None:
    """Scroll to the top whenever `content` changes. Streamlit would stay where the reader was."""
    script = "document.querySelector('[data-testid=stMain]').scrollTop = 0"
    with st.container(key="unseen_scroll"):
        st.html(f"<script>/* {content} */ {script}</script>", unsafe_allow_javascript=True)


def toolbar(key: str, width: Literal["stretch", "content"] = "stretch") -> DeltaGenerator:
    return st.container(
        horizontal=True, width=width, vertical_alignment="center", gap="xsmall", key=f"bar_{key}"
    )


def labelled(words: str, help: str | None = None) -> DeltaGenerator:
    """Controls after a short label. On a narrow screen they move to the next line together."""
    group = st.container(
        horizontal=True, wrap=False, width="content", vertical_alignment="center", gap="xsmall"
    )
    group.markdown(words, width="content", help=help)
    return group


def secondary(key: str) -> DeltaGenerator:
    """Controls that the presenter switch hides."""
    return st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key=f"secondary_{key}"
    )


def optional(shown: object) -> DeltaGenerator | None:
    """A place for something that comes and goes.

    Streamlit removes leftover elements only when a script ends, and ours keeps running while a reply
    streams. An empty slot that is always there removes them at once.
    """
    if shown:
        return st.container(gap="xsmall")
    st.empty()
    return None


def attempt(action: Callable[[], object]) -> Callable[[], None]:
    """For a callback: a refusal becomes a message in the chat, not a crash."""

    def run() -> None:
        try:
            action()
        except LabError as error:
            state.lab().chat.error = str(error)

    return run


def _signature(lab: Lab) -> list[object]:
    """Changes whenever there is more to redraw than the streaming text."""
    preparing = lab.chat.conversation.responder.preparing
    return [
        *map(_stage, lab.workers),
        lab.forgotten,
        len(lab.held),
        preparing,
        state.own_lab().saving.problem,
    ]


def _stage(worker: Worker) -> object:
    history, settings = worker.conversation.history, worker.conversation.settings
    progress = (
        len(history.exchanges),
        len(history.summaries),
        worker.replying,
        history.warning,
        history.task,
    )
    return (*progress, settings, worker.busy, bool(worker.answering), worker.error, worker.notice)
