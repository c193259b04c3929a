"""How every page begins and ends."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.drawing import COLOURS
from memory.errors import LabError
from memory.models.local import local_of
from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from pages.panels import markup
from pages.shell import identity, state, timers
from pages.shell.navigation import arrive

T = TypeVar("T")
HERE = Path(__file__).parent
SHEETS = (HERE / "style.css", HERE.parent / "panels" / "overview" / "picture.css")
STYLE = "".join(path.read_text("utf-8") for path in SHEETS) + "".join(
    f".lab .{source} {{ --source: {colour}; }}" for source, colour in COLOURS.items()
)
STYLE = " ".join(STYLE.split())  # Streamlit goes through every line, on every run.
SCRIPT = "".join(path.read_text("utf-8") for path in sorted(HERE.glob("*.js")))


# How often a page looks for news, in seconds. A class shares one server.
WHILE_BUSY, WHILE_LOCAL, WHILE_CROWDED, WHILE_IDLE = 0.1, 0.5, 1.5, 2
CROWD, CROWD_WAIT = 3, 3  # Users with a reply on its way, and seconds.
FIRST_WORD_WAIT = 0.4  # Seconds. After that, the first word waits for the timer.


@dataclass
class Page:
    workspace: Workspace
    drawn_from: list[object]
    helpers: list[Worker] = field(default_factory=list)
    followed: list[tuple[Callable[[], object], object]] = field(default_factory=list)
    idle_pace: float = WHILE_IDLE
    sends_facts: bool = True  # Short-term has a switch of its own.
    moving: list[tuple[DeltaGenerator, Callable[[], str]]] = field(default_factory=list)

    @property
    def busy(self) -> bool:
        return self.workspace.busy or any(worker.busy for worker in self.helpers)

    def say(self, text: str, lanes: Lanes | None = None) -> None:
        self.workspace.say(text, lanes, facts=self.sends_facts)

    def watch(self, worker: Worker) -> Worker:
        """Also follow a worker that is not the workspace's own, such as a lesson's."""
        self.helpers.append(worker)
        self.follow(lambda: _stage(worker))
        return worker

    def follow(self, read: Callable[[], T]) -> T | None:
        """What `read` gives, or None if it fails. A change draws the page again."""

        def safely() -> T | None:
            with suppress(LabError):
                return read()
            return None

        self.followed.append((safely, value := safely()))
        return value

    def live(self, draw: Callable[[], str]) -> None:
        """Markup that is redrawn while work goes on, such as a streaming reply."""
        place = st.container(gap=None)
        if self.busy:
            self.moving.append((place, draw))
        else:
            with place:
                markup.show(draw())

    def finish(self) -> None:
        """A fragment on a timer follows the workers, and what other tabs do."""
        busy = self.busy
        # The browser would take the processor from a model on the same computer.
        pace = WHILE_LOCAL if local_of(self.workspace.responder) else WHILE_BUSY
        pace = WHILE_CROWDED if busy and _is_crowded() else pace

        @st.fragment(run_every=pace if busy else self.idle_pace)
        def follow() -> None:
            if not busy:  # Another server or the terminal may have carried it on.
                state.own_workspace().saving.catch_up()
            moved_on = any(read() != drawn for read, drawn in self.followed)
            if moved_on or _signature(self.workspace) != self.drawn_from:
                st.rerun()
            slots = [(place.empty(), draw) for place, draw in self.moving]
            _draw(slots)
            silent = list(filter(_is_about_to_speak, self.workspace.workers))
            if silent and pace == WHILE_BUSY:
                while all(map(_is_about_to_speak, silent)):
                    time.sleep(0.01)
                _draw(slots)

        with st.container(key="unseen_follow"):
            # From the time, reconnect.js knows that the page has been drawn again.
            mood = "busy" if busy else "idle"
            st.html(f"<i class='{mood}-page' data-drawn='{time.time()}'></i>")
            follow()


def begin() -> Page:
    arrive()
    timers.skip_ticks_that_carry_an_action()
    with st.container(key="unseen"):
        st.html(f"<style>{STYLE}</style>")
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
        cookie = st.empty()
    with st.container(key="brand"):
        markup.show("Memory Lab")
    try:
        state.enter(identity.identify(state.workspaces())).saving.catch_up()
        with cookie:
            identity.keep_cookie(state.workspaces())
    except LabError as error:
        markup.show(markup.alert(f"{error} Then reload this page."))
        st.stop()
    workspace = state.workspace()
    _wait_for_quick_replies(workspace)
    return Page(workspace, _signature(workspace))


def _draw(slots: list[tuple[DeltaGenerator, Callable[[], str]]]) -> None:
    for slot, draw in slots:
        with slot:
            markup.show(draw())


def _is_about_to_speak(worker: Worker) -> bool:
    live = worker.live
    is_silent = bool(live and live.question and not live.reply)
    return is_silent and worker.seconds_on_job < FIRST_WORD_WAIT


def _is_crowded() -> bool:
    return state.workspaces().busy_users > CROWD


def _wait_for_quick_replies(workspace: Workspace) -> None:
    """So that they are drawn once, and not before and after.

    Drawing is most of what a message costs, so a crowded server waits longer.
    """
    is_crowded = workspace.busy and _is_crowded()
    for worker in workspace.workers:
        worker.wait(0.02)
        while is_crowded and worker.replying and worker.seconds_on_job < CROWD_WAIT:
            worker.wait(0.05)
            state.workspace()  # Lets Streamlit stop this run for the next click.


def attempt(action: Callable[..., object], *first: Any) -> Callable[..., None]:
    """For a callback: a refusal is shown until it is closed, and is not a crash."""

    def run(*rest: Any) -> None:
        try:
            action(*first, *rest)
        except LabError as error:
            words = markup.label(str(error))
            st.toast(words, icon=":material/error:", duration="infinite")

    return run


def _signature(workspace: Workspace) -> list[object]:
    """Changes whenever there is more to redraw than the streaming text."""
    return [
        *map(_stage, workspace.workers),
        workspace.fact_review.forgotten,
        len(workspace.fact_review.held),
        workspace.responder.preparing,
        (workspace.erasures, workspace.fresh_starts),
        workspace.store.revision,
        [(len(lanes.unsent), lanes.run) for lanes in workspace.lanes.values()],
        state.own_workspace().saving.problem,
    ]


def _stage(worker: Worker) -> object:
    history = worker.history
    sizes = (len(history.exchanges), len(history.summaries), len(history.handoff))
    learned = [id(exchange.learned) for exchange in history.exchanges[-1:]]
    doing = (worker.busy, worker.replying, bool(worker.answering))
    told = (worker.error, worker.notice, history.warning)
    latest = (history.last_turn, history.task, worker.settings)
    return (sizes, learned, doing, told, latest)
