"""One lane: the exact request for a turn, its reply, and where a phrase was in it."""

from dataclasses import replace

from memory.activities.insight.tracer import (
    PLACES,
    asks_about,
    finder,
    from_the_store,
    place_in,
    verdict,
)
from memory.activities.insight.what_if import rewind
from memory.context import Context
from memory.history import Exchange
from memory.runtime.script import Script
from memory.runtime.snapshot import Lane
from pages.panels.chosen import preview
from pages.panels.in_flight import in_flight
from pages.panels.markup import (
    caution,
    chip,
    good_or_bad,
    heading,
    hint,
    remark,
    said,
    turn_box,
)
from pages.panels.request import blocks, hits, receipt, size_of
from pages.panels.tracer import verdict_line
from pages.panels.turns import borrowed, compacted, replies
from pages.shell.page import Page

NOT_ANSWERED = "This lane did not answer this turn. This is what it would send:"


class LanePanel:
    """Each of its public methods draws one region."""

    def __init__(
        self, page: Page, number: int, turn_id: int, phrase: str, script: Script
    ) -> None:
        self._page, self._number = page, number
        self._turn_id, self._phrase, self._script = turn_id, phrase, script
        self._turns_at_first = len(self._lane.history.transcript)

    def status(self) -> str:
        """The request's size, and whether the phrase is in it."""
        request, phrase, mark = self._page.once(self._request), self._phrase, ""
        if self._is_borrowed:
            mark = chip("would be sent")
        elif request.question and phrase:
            has_it = finder(self._lane.history, phrase, request.question)
            place = place_in(request, phrase, has_it)
            mark = good_or_bad(place, f"✓ {PLACES[place or 'gone']}", "✗ not sent")
            mark = chip(f"? {PLACES[place]}") if place == "sealed" else mark
        return heading("", size_of(request) + mark)

    def request(self) -> str:
        request = self._page.once(self._request)
        about = hint(NOT_ANSWERED) if self._is_borrowed else ""
        return about + blocks(request, self._phrase) + hits(request, self._phrase)

    def reply(self) -> str:
        lane, exchange = self._lane, self._exchange
        moving = in_flight(lane, self._page.chat.waiting)
        if not exchange or lane.is_replying:
            return moving
        body = [said(exchange.turn.question), *replies(exchange, self._phrase)]
        for fact in from_the_store(exchange):
            body.append(remark(chip(f"From a saved fact · {fact.line}", "facts")))
        body += compacted(lane.history, exchange.turn.id)
        body.append(caution(exchange.call.answer.warning))
        body.append(borrowed(exchange) + moving or receipt(exchange.call))
        return turn_box("question", exchange.turn.id, *body)

    def verdict(self) -> str:
        """A script ends on its question. Any other turn must be seen to ask for it."""
        exchange, phrase, script = self._exchange, self._phrase, self._script
        if not (exchange and phrase) or exchange.borrowed or self._lane.is_replying:
            return ""
        history, turn = self._lane.history, exchange.turn
        ends_script = turn.question == script.lines[-1] and phrase == script.trace
        if ends_script or asks_about(history, turn.id, phrase):
            return verdict_line(verdict(history, turn.id, phrase), phrase)
        return ""

    @property
    def _lane(self) -> Lane:
        """Another tab may have removed it, and then this page is about to be run again."""
        lanes = self._page.chat.lanes
        return lanes[min(self._number, len(lanes) - 1)]

    @property
    def _exchange(self) -> Exchange | None:
        """The turn that was chosen, until there is a newer one."""
        exchanges = self._lane.history.exchanges
        if len(exchanges) == self._turns_at_first:
            exchanges = exchanges[: self._turn_id]
        return exchanges[-1] if exchanges else None

    @property
    def _is_borrowed(self) -> bool:
        exchange = self._exchange
        return bool(exchange and exchange.borrowed and not self._lane.is_replying)

    def _request(self) -> Context:
        """The one that the reply below it answers, or with no turn yet, the next one."""
        lane, exchange = self._lane, self._exchange
        if lane.answering:
            return lane.answering
        if lane.question or not exchange:
            return preview(lane.conversation, lane.question)[0]
        if not exchange.borrowed:
            return exchange.call.context
        then = replace(
            rewind(lane.conversation, exchange.turn.id), settings=lane.settings
        )
        return preview(then, exchange.turn.question)[0]
