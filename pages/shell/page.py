"""What one run of a page's script has drawn, and how to keep it up to date.

A page has two kinds of part. A region is HTML that the server redraws and pushes, with
no script run, and its controls come back as actions. Anything else is a Streamlit
widget. The page says what those were drawn from, and is run again when that changes.

A region's function runs in the socket's thread, so it must not call Streamlit.
"""

import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import streamlit as st
from markupsafe import Markup

from memory.errors import LabError
from memory.news import News
from memory.runtime import saying
from memory.runtime.jobs import FIRST_LANE, View
from memory.runtime.lane_handle import LaneHandle
from memory.runtime.snapshot import ChatSnapshot
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from pages.panels.markup import joined
from pages.shell.state import TabMemory

T = TypeVar("T")
Size = Literal["stretch", "content"]
HERE = Path(__file__).parent
BUSY = Markup("<i class='busy-page'></i>")
REGION_SCRIPT = "".join(
    (HERE / x).read_text("utf-8") for x in ("morph.js", "region.js")
)
# From the clock, so that no number means another run after a restart.
_runs = itertools.count(time.time_ns())


@dataclass
class Region:
    draw: Callable[[], str]
    streams: bool  # It is redrawn as work moves on, and not only for a new version.
    html: str | None = None  # What the browser has.


@dataclass(eq=False)
class Page:
    workspace: Workspace
    memory: TabMemory
    view: View = FIRST_LANE
    on_finish: Callable[["Page"], None] = lambda page: None
    run: str = field(default_factory=lambda: str(next(_runs)))

    # For a page that hears very many changes: the least time between two looks at it.
    pause_seconds: float = 0
    regions: dict[str, Region] = field(default_factory=dict)
    actions: dict[str, Callable[[str], object]] = field(default_factory=dict)
    followed: list[tuple[Callable[[], object], object]] = field(default_factory=list)
    sources: dict[News, int] = field(default_factory=dict)  # With the version seen.
    helpers: list[Worker] = field(default_factory=list)
    _worked_out: dict[Callable[[], object], object] = field(default_factory=dict)

    # The chat.

    @property
    def chat(self) -> ChatSnapshot:
        """With the lanes that this page shows. All regions are drawn from the same one."""
        return self.once(self._take_snapshot)

    def _take_snapshot(self) -> ChatSnapshot:
        return self.workspace.chat.snapshot.seen_in(self.view)

    @property
    def lane(self) -> LaneHandle:
        """For the controls of a page that has only one lane."""
        return LaneHandle(self.workspace.chat)

    @property
    def busy(self) -> bool:
        return self.workspace.busy or any(worker.busy for worker in self.helpers)

    def say(self, text: str, id: str = "") -> None:
        saying.say(self.workspace, text, self.view, id)

    def once(self, work_out: Callable[[], T]) -> T:
        """For what several regions need. It is worked out once for each version."""
        if work_out not in (known := self._worked_out):
            known[work_out] = work_out()
        return cast(T, known[work_out])

    # Regions.

    def live(
        self,
        draw: Callable[[], str],
        *,
        streams: bool = False,
        kind: str = "",
        width: Size = "stretch",
        height: Size = "content",
        script: str = "",
    ) -> None:
        """Place a region here.

        `kind` is a class for the style sheets. A region with a draft box in it needs
        that box's `script`.
        """
        name = f"live_{kind.replace(' ', '_')}{len(self.regions)}"
        region = self.regions[name] = Region(lambda: joined([draw()]), streams)
        region.html = region.draw()
        data = {"name": name, "kind": kind, "run": self.run, "html": region.html}
        place = st.components.v2.component(
            "editing_region" if script else "region",
            js=script + REGION_SCRIPT,
            isolate_styles=False,
        )
        place(key=name, data=data, width=width, height=height)

    def on(self, action: str, handle: Callable[[str], object]) -> None:
        """`handle` gets the value of a control whose `data-do` is `action`."""
        self.actions[action] = handle

    # Widgets.

    def listen(self, news: News) -> None:
        self.sources.setdefault(news, news.version)

    def follow(self, read: Callable[[], T]) -> T | None:
        """What `read` gives, or None if it fails. A change runs the script again.

        It is read again whenever something that the page listens to has news.
        """
        safely = partial(_unless_it_fails, read)
        self.followed.append((safely, value := safely()))
        return value

    def follow_the_chat(self) -> None:
        """For a page with many widgets about the chat. They wait until it is at rest."""
        self.follow(lambda: self.workspace.chat.version_at_rest)

    def watch(self, worker: Worker) -> Worker:
        """Also follow a worker that is not the chat's own, such as a lesson's.

        Call it before you read or start the worker's work. A job that ended in between
        would be news that the page never hears.
        """
        self.helpers.append(worker)
        self.listen(worker.news)
        self.follow(lambda: worker.news.version)
        return worker

    def finish(self) -> None:
        """The last line of every page."""
        with st.container(key="unseen_mood"):
            self.live(lambda: BUSY if self.busy else "")
        self.on_finish(self)

    # For the socket.

    def has_news(self) -> bool:
        seen, self.sources = self.sources, {x: x.version for x in self.sources}
        return seen != self.sources

    def is_outdated(self) -> bool:
        """Whether a widget was drawn from something that has changed."""
        return any(read() != drawn for read, drawn in self.followed)

    def redraw(self, *, has_news: bool) -> dict[str, Any]:
        """The regions that have changed, by name."""
        if has_news:
            self._worked_out = {}
        changed = {}
        for name, region in self.regions.items():
            if (has_news or region.streams) and (html := region.draw()) != region.html:
                changed[name] = region.html = html
        return changed


def _unless_it_fails(read: Callable[[], T]) -> T | None:
    with suppress(LabError):
        return read()
    return None
