"""The chat's picture, as regions that the server keeps up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from memory.runtime import story
from memory.runtime.jobs import ALL_LANES
from memory.runtime.script import Script
from memory.runtime.snapshot import Lane
from memory.short_term.chosen import ALL_STRATEGIES
from memory.text.words import counted
from pages.panels import controls, deciding, draft_box
from pages.panels.markup import button, hint, message, tag
from pages.panels.picturing import asking_why, lane_controls, last_message, phrase
from pages.panels.picturing.facts import FactsInPlace
from pages.panels.picturing.inspecting import Inspector
from pages.panels.trouble import trouble
from pages.picture.outcome import Outcome
from pages.picture.shown import Shown
from pages.picture.whole import Picture
from pages.shell import layout, saving
from pages.shell.page import Page


@dataclass(eq=False)
class LivePicture:
    page: Page
    script: Script | None = None  # An empty chat shows its first line, ready to send.
    suggestions: Script | Sequence[str] = ()
    remark: Callable[[], str] = str  # It goes above the first turn.
    beside: Callable[[Shown], str] = lambda first: (
        ""
    )  # More for the left column's foot.
    question: str = ""  # For a request that is only shown, and not sent.
    turn_id: int = 0  # An earlier turn to show, until there is a new one.
    has_facts: bool = True
    has_menus: bool = True
    offers_next: bool = False  # It has a switch from the last request to the next.

    def draw(self, key: str = "picture") -> None:
        page = self.page
        self._turns_at_first, self._saved = len(page.chat.said), saving.status()
        self._inspector = Inspector(page, lambda: page.chat.lanes)
        self._facts = FactsInPlace(page) if self.has_facts else None
        lane_controls.connect(page, self.lanes)
        asking_why.connect(page)
        phrase.connect(page)
        last_message.connect(page, self.suggestions)
        page.on("next", self._show_next)

        with layout.panel(key):
            with st.container(key="fill_picture"):
                script = draft_box.SCRIPT if self.has_facts else ""
                page.live(
                    self._body, kind="picture body", height="stretch", script=script
                )
            page.live(self._foot, kind="picture", streams=True)
            with st.container(key="under_picture", gap="xsmall"):
                page.live(lambda: message(page.chat.notice))
                trouble(page)
                deciding.prompts(page)

    def lanes(self) -> Sequence[Shown]:
        return self.page.once(self._picture).lanes

    # What is shown.

    def _picture(self) -> Picture:
        page = self.page
        in_use = [lane.settings.strategy for lane in page.chat.lanes]
        strategies = controls.offered(
            *(ALL_STRATEGIES if page.view == ALL_LANES else in_use)
        )
        return Picture(
            [self._shown(lane) for lane in page.chat.lanes],
            phrase.followed(page, self.script),
            self.remark() or page.chat.first.settings.welcome,
            status=counted(len(page.chat.first.history.transcript), "turn")
            + self._saved,
            has_controls=True,
            strategies=strategies if self.has_menus else {},
            form=self._inspector.form,
        )

    def _shown(self, lane: Lane) -> Shown:
        now = self.page.chat
        unsent = [each.text for each in self.page.workspace.chat.unsent if now.error]
        if not lane.is_replying and (unsent or self.question or self._shows_next):
            coming = Shown.coming(
                lane.conversation, "".join(unsent[-1:]) or self.question
            )
            return replace(coming, live=lane.live)
        turn_id = self.turn_id if len(now.said) == self._turns_at_first else 0
        return Shown.of(lane, self._ready, sends_facts=now.sends_facts, turn_id=turn_id)

    @property
    def _ready(self) -> str:
        """The line that comes first, in a chat that has not been asked anything."""
        if step := story.step_of(self.page.workspace.chat):
            return step.question
        return self.script.lines[0] if self.script else ""

    @property
    def _shows_next(self) -> bool:
        """A new reply brings the picture back to its request."""
        return self.page.memory.recall("next after", "") == self._last_call != ""

    @property
    def _last_call(self) -> str:
        return "".join(x.call.id for x in self.page.chat.first.history.exchanges[-1:])

    def _show_next(self, is_on: str) -> None:
        self.page.memory.remember("next after", self._last_call if is_on else "")

    # The two regions.

    def _body(self) -> str:
        picture = self.page.once(self._picture)
        if call := self._inspector.open_call(picture.followed.phrase):
            return call
        corner = self._facts.draw(picture) if self._facts else ""
        return picture.body(corner, self._inspector.tools() if picture.form else "")

    def _foot(self) -> str:
        if self._inspector.is_open:
            return ""
        picture, once = self.page.once(self._picture), self.page.once
        return picture.foot(once(self._aside) + self._queue(), once(self._outcomes))

    def _outcomes(self) -> list[Outcome]:
        picture = self.page.once(self._picture)
        return [
            Outcome.of(
                shown,
                picture.followed,
                can_ask=True,
                asked=asking_why.place_in(self.page, shown),
            )
            for shown in picture.lanes
        ]

    def _aside(self) -> str:
        page, picture = self.page, self.page.once(self._picture)
        if why := asking_why.panel(page, picture.lanes):
            return why
        tools = []
        if page.chat.said:
            tools = [self._inspector.switch(), self._next_switch()]
            tools.append(phrase.box(picture.followed))
        notes = last_message.notes(page, self.suggestions) + self.beside(
            picture.lanes[0]
        )
        return tag("tools", *tools) + tag("scrolls", notes)

    def _next_switch(self) -> str:
        if not self.offers_next:
            return ""
        value, is_on = "" if self._shows_next else "on", str(self._shows_next).lower()
        return button("Next request", "next", value, aria_pressed=is_on)

    def _queue(self) -> str:
        if not (waiting := self.page.chat.waiting):
            return ""
        more = f" (+{len(waiting) - 1})" if waiting[1:] else ""
        return tag("queue", hint(f"Next: {waiting[0][:80]}{more}"))
