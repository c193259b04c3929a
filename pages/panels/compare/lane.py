"""One lane: the exact request for a turn, its reply, and where a phrase was in it."""

from memory.activities.insight.tracer import PLACES, finder, from_the_store, place_in
from memory.context import Context
from memory.history import History
from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from pages.panels.chat import trouble
from pages.panels.chosen import preview
from pages.panels.in_flight import in_flight
from pages.panels.markup import (
    caution,
    chip,
    good_or_bad,
    message,
    remark,
    said,
    show,
    turn_box,
)
from pages.panels.request import blocks, hits, receipt, size_of
from pages.panels.turns import compacted, replies
from pages.shell.frame import Page
from pages.shell.layout import scrolling


def status(worker: Worker, turn_id: int, phrase: str) -> str:
    """The request's size, and whether the phrase is in it."""
    request = _request(worker, turn_id)
    if not (request.question and phrase):
        return size_of(request)
    place = place_in(request, phrase, finder(worker.history, phrase, request.question))
    if place == "sealed":
        return size_of(request) + chip(f"? {PLACES[place]}")
    mark = good_or_bad(place, f"✓ {PLACES[place or 'gone']}", "✗ not sent")
    return size_of(request) + mark


def request_and_reply(
    page: Page, lanes: Lanes, worker: Worker, key: str, turn_id: int, phrase: str
) -> None:
    history, request = worker.history, _request(worker, turn_id)
    with scrolling(f"request_{key}"):
        show(blocks(request, phrase), hits(request, phrase))
    with scrolling(f"reply_{key}"):
        page.live(lambda: _reply(worker, history, turn_id, phrase))
        show(message(worker.notice))
    trouble(page, lanes, worker, key)


def _request(worker: Worker, turn_id: int) -> Context:
    """The one that the reply below it answers, or with no turn yet, the next one."""
    if answering := worker.answering:
        return answering
    if exchanges := worker.history.exchanges[:turn_id]:
        return exchanges[-1].call.context
    return preview(worker.conversation)[0]


def _reply(worker: Worker, history: History, turn_id: int, phrase: str) -> str:
    moving = in_flight(worker, history)
    turn_id = min(turn_id, len(history.exchanges))  # Another tab may have undone it.
    if not turn_id or (worker.replying and moving):
        return moving
    exchange = history.exchanges[turn_id - 1]
    body = [said(exchange.turn.question), *replies(exchange, phrase)]
    for fact in from_the_store(exchange):
        body.append(remark(chip(f"From a saved fact · {fact.line}", "facts")))
    body += compacted(history, turn_id)
    body += [caution(exchange.call.answer.warning), moving or receipt(exchange.call)]
    return turn_box("question", turn_id, *body)
