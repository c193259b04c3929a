"""Looking closer: a request's exact text, and any call that the chat has made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast, get_args

from memory.models.responder import Call
from memory.runtime.snapshot import Lane
from pages.panels.markup import button, segments, tag
from pages.picture import calls
from pages.picture.exact import Form
from pages.shell.page import Page


@dataclass
class Inspector:
    page: Page
    lanes: Callable[[], Sequence[Lane]]

    def __post_init__(self) -> None:
        self.page.on("form", self._choose_form)
        self.page.on("inspect", self._inspect)

    @property
    def form(self) -> Form | None:
        """None while the rows are folded."""
        return cast(Form | None, self.page.memory.recall("form", None))

    @property
    def is_open(self) -> bool:
        return self._chosen() is not None

    def switch(self) -> str:
        value, is_on = "" if self.form else "Messages", str(bool(self.form)).lower()
        return button("Exact text", "form", value, aria_pressed=is_on)

    def tools(self, chosen: str = "", *more: str) -> str:
        counter = self.lanes()[0].conversation.responder.counter
        forms = {x: x for x in get_args(Form) if x != "Tokens" or counter.pieces}
        choices = segments("Show it as", "form", forms, self.form or "Messages")
        return tag("tools", choices, calls.picker(self._calls(), chosen), *more)

    def open_call(self, phrase: str) -> str:
        if not (call := self._chosen()):
            return ""
        close = button("Back to the picture", "inspect", kind="primary")
        return self._whole(call, phrase, close)

    def latest_call(self) -> str:
        """For a page that has calls and no chat to draw."""
        replies = (x for x in self._calls().values() if x.context.purpose == "reply")
        call = self._chosen() or next(replies, None)
        return self._whole(call, "") if call else ""

    def _whole(self, call: Call, phrase: str, *more: str) -> str:
        summaries = (each for lane in self.lanes() for each in lane.history.summaries)
        made = next((x for x in summaries if x.call and x.call.id == call.id), None)
        whole = calls.whole_call(
            call, self._limit_of(call), self.form or "Messages", phrase, made
        )
        return self.tools(call.id, *more) + whole

    def _limit_of(self, call: Call) -> int:
        """A reply's request is measured against the budget that it was sent under."""
        room = self.lanes()[0].conversation.responder.room
        exchanges = (each for lane in self.lanes() for each in lane.history.exchanges)
        own = next((each for each in exchanges if each.call.id == call.id), None)
        return min(room, (own and own.settings.max_tokens) or room)

    def _calls(self) -> dict[str, Call]:
        lanes = self.lanes()
        return {
            f"Lane {number}: {name}" if lanes[1:] else name: call
            for number, lane in enumerate(lanes, 1)
            for name, call in calls.named(lane.history).items()
        }

    def _chosen(self) -> Call | None:
        """A new message closes it."""
        id, moment = self.page.memory.recall("inspected", ("", 0))
        if not id or moment != self._moment:
            return None
        return next((call for call in self._calls().values() if call.id == id), None)

    @property
    def _moment(self) -> int:
        first = self.lanes()[0]
        return len(first.history.transcript) + first.is_replying

    def _inspect(self, id: str) -> None:
        self.page.memory.remember("inspected", (id, self._moment))

    def _choose_form(self, form: str) -> None:
        self.page.memory.remember("form", form if form in get_args(Form) else None)
