"""One browser tab, as both its script runs and its socket see it."""

import logging
import threading
from collections import deque
from contextlib import suppress
from secrets import token_urlsafe
from typing import Any
from weakref import WeakValueDictionary

from memory.errors import LabError
from memory.news import News
from memory.runtime.workspace import Workspace
from memory.runtime.workspaces import Workspaces
from pages.shell.page import Page

# Streamlit's session state holds each tab, so it goes when that does.
OPEN_TABS = WeakValueDictionary[str, "Tab"]()
CLOCK_SECONDS = 1  # While work goes on, the page shows how long it has waited.
HEARTBEAT_SECONDS = 30  # The room counts who is here by this.


class Tab:
    def __init__(self, workspaces: Workspaces, own: Workspace) -> None:
        self.id, self.workspaces, self.own = token_urlsafe(16), workspaces, own
        self.user = own.saving.session_store.user
        self.page: Page | None = None  # From the last script run that finished.
        self.news = News()  # A run has finished, or an action has been carried out.
        # What other processes write, with the versions that have been seen.
        self._elsewhere: dict[News, int] = {}
        self._facts_elsewhere = workspaces.storage.news.from_elsewhere(
            f"facts:{self.user}"
        )
        self._facts_seen = self._facts_elsewhere.version
        self.socket = 0  # The number of the newest.
        self._drawing = threading.Lock()
        self._is_being_run = False
        self._acted = deque[str](maxlen=50)
        OPEN_TABS[self.id] = self

    # A script run.

    def begin_run(self) -> None:
        self._is_being_run = True

    def finish_run(self, page: Page) -> None:
        session, news = self.own.saving.session.info.id, self.workspaces.storage.news
        heard = map(news.from_elsewhere, (f"user:{self.user}", f"session:{session}"))
        # A session that is new to this tab may have changed before we listened.
        self._elsewhere = {x: self._elsewhere.get(x, -1) for x in heard}
        self.page, self._is_being_run = page, False
        self.news.report_progress()

    # The socket.

    @property
    def sources(self) -> list[News]:
        """All that can have news for this tab."""
        elsewhere = [self._facts_elsewhere, *self._elsewhere]
        return [self.news, *elsewhere, *(self.page.sources if self.page else ())]

    @property
    def patience(self) -> float:
        """The seconds until the page must be looked at, even with no news."""
        if self.page and self.page.busy:
            return CLOCK_SECONDS
        saving = self.own.saving
        left = saving.session_store.lifetime.idle.total_seconds()
        left -= saving.session_store.unused_for(saving.session.info).total_seconds()
        return min(left, HEARTBEAT_SECONDS) if left > 0 else HEARTBEAT_SECONDS

    def connect(self) -> int:
        """A new socket takes over, and gets a number. It is sent everything again."""
        with self._drawing:
            if page := self.page:
                for region in page.regions.values():
                    region.html = None
            self._is_being_run = False
            self.socket += 1
            self.news.publish()
            return self.socket

    def updates(self, socket: int = 0, *, is_timer: bool = False) -> dict[str, Any]:
        """What the browser lacks: regions, and whether to run the script again."""
        with self._drawing:
            if (page := self.page) and socket == self.socket:
                return self._updates_of(page, is_timer)
        return {}

    def _updates_of(self, page: Page, is_timer: bool) -> dict[str, Any]:
        is_heartbeat = is_timer and not page.busy
        seen, self._elsewhere = self._elsewhere, {x: x.version for x in self._elsewhere}
        if is_heartbeat or seen != self._elsewhere:
            self.own.saving.catch_up()
        if self._facts_seen != self._facts_elsewhere.version:
            self._facts_seen = self._facts_elsewhere.version
            self.own.news.publish()

        has_news, message = page.has_news(), dict[str, Any]()
        try:
            if regions := page.redraw(has_news=has_news):
                message = {"run": page.run, "regions": regions}
            is_outdated = (has_news or is_heartbeat) and page.is_outdated()
        except Exception:  # The script shows an error where the user can see it.
            logging.getLogger(__name__).exception("A page could not be pushed")
            is_outdated = True
        if is_outdated and not self._is_being_run and page is self.page:
            self._is_being_run, message["wake"] = True, page.run
        return message

    def act(self, name: str, value: str, id: str) -> None:
        """The browser sends an action again if it did not hear that it was done."""
        if not (page := self.page) or id in self._acted:
            return
        self._acted.append(id)
        try:
            if name == "say":
                page.say(value, id)
            elif handle := page.actions.get(name):
                with suppress(ValueError):  # No control of ours has such a value.
                    handle(value)
        except LabError as error:
            page.workspace.chat.error = str(error)
        self.news.publish()
        page.workspace.saving.save()
