"""The context panel: exactly what the model will see, or did see."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.caching import repeated_tokens
from memory.context import Context
from memory.conversation import Conversation
from memory.history import Exchange, History, LoggedCall
from memory.long_term.file.records import dump
from memory.models.responder import raw_request
from memory.runtime.worker import Worker
from memory.short_term.limits import max_request_tokens
from memory.short_term.strategies import strategy_of
from pages.panels import retrieval, switch, widgets
from pages.panels.chat import preview, shows_last_request
from pages.panels.markup import alert, caution, heading, raw, show, tag, text
from pages.panels.request import answered, blocks, fullness, meter, size_of
from pages.shell import state
from pages.shell.layout import scrolling, secondary, toolbar

NEXT = -1
_PURPOSES = {
    "reply": "Sent for turn",
    "summary": "Summarizer call after turn",
    "compaction": "Compaction call after turn",
    "extraction": "Learning call for turn",
    "judgement": "Judging call for turn",
}


def context_panel(
    worker: Worker,
    draft: str = "",
    preface: Callable[[], str] = str,
    key: str = "context",
    latest: bool = False,
    highlight: str = "",
) -> None:
    chat, answering = worker.conversation, worker.answering
    if state.get("presenter") and chat.history.exchanges:
        highlight = highlight or asked_for(chat.history, len(chat.history.exchanges))
    on_last = latest or (shows_last_request(worker) and not draft)
    usual = _last_reply(chat.history) if on_last and not answering else NEXT
    # The first choice has another name meanwhile, so it takes another widget.
    chosen, binding = _chosen_call(
        chat, f"{key}_answering" if answering else key, usual
    )

    if chosen != NEXT:
        top, body = _past_request(chat, chat.history.calls[chosen], highlight)
    elif answering:
        top, body = _present_request(chat, answering, highlight)
    else:
        top, body = _next_request(chat, draft, preface(), highlight)
    changed = switch.notice(chat, draft, f"switch {id(worker)}")
    show(top, changed if chosen == NEXT and not answering else "")
    with scrolling("context"):
        show(body)
    with toolbar("context"):
        first = "Being answered now" if answering else "Next request"
        names = {NEXT: first} | call_names(chat.history)
        widgets.select("Which request", names, **binding)
        with secondary("raw"):
            st.toggle("Raw JSON", **state.remembered("context_raw", False)[1])


def _next_request(
    chat: Conversation, draft: str, preface: str, highlight: str
) -> tuple[str, str]:
    """The panel's top, and the part that scrolls."""
    context, error = preview(chat, draft)
    limit = max_request_tokens(chat.settings, chat.responder)
    about = strategy_of(chat.settings).about
    if any(note.source == "facts" for note in context.notes):
        about += " Stored facts go with any strategy."
    body = alert(error) + caution(fullness(context, limit)) + preface
    body += retrieval.hits(context) or tag("hint about", text(about))
    body += _body(context, chat.responder.options(context), highlight)
    last = chat.history.exchanges[-1:]
    return _top("What the model will see", context, limit, last), body


def _present_request(
    chat: Conversation, context: Context, highlight: str
) -> tuple[str, str]:
    about = "It is answering this. A change of settings shows in the next request."
    body = tag("hint about", about) + retrieval.hits(context)
    body += _body(context, chat.responder.options(context), highlight)
    last = chat.history.exchanges[-1:]
    return _top("What the model sees", context, chat.responder.room, last), body


def _past_request(
    chat: Conversation, logged: LoggedCall, highlight: str
) -> tuple[str, str]:
    """A reply's request is measured against the budget that it was sent under."""
    call, limit = logged.call, chat.responder.room
    earlier = chat.history.exchanges[:0]
    for exchange in chat.history.exchanges[logged.turn_id - 1 : logged.turn_id]:
        if exchange.call == call:
            earlier = chat.history.exchanges[: logged.turn_id - 1][-1:]
            limit = max_request_tokens(exchange.settings, chat.responder)
    body = retrieval.hits(call.context) + _body(call.context, call.options, highlight)
    top = _top("What the model saw", call.context, limit, earlier)
    return top, body + answered(call, highlight)


def _top(title: str, context: Context, limit: int, last: Sequence[Exchange]) -> str:
    repeated = repeated_tokens(last[0].call.context, context) if last else 0
    return heading(title, size_of(context, limit)) + meter(context, limit, repeated)


def _body(context: Context, options: dict[str, Any], highlight: str) -> str:
    if state.recall("context_raw", False):
        return raw(dump(raw_request(context, options)))
    return blocks(context, highlight)


def _last_reply(history: History) -> int:
    for i in reversed(range(len(history.calls) if history.exchanges else 0)):
        if history.calls[i].call == history.exchanges[-1].call:
            return i
    return NEXT


def _chosen_call(
    chat: Conversation, key: str, usual: int
) -> tuple[int, dict[str, Any]]:
    """A new turn or a new setting ends a look at the past, or the panel would seem to
    ignore it.
    """
    key, moment = f"{key}_call", (len(chat.history.exchanges), chat.settings, usual)
    if state.recall(f"{key}_moment", moment) != moment:
        state.forget(key)
    state.remember(f"{key}_moment", moment)
    return state.remembered(key, usual, among=range(NEXT, len(chat.history.calls)))


def call_names(history: History) -> dict[int, str]:
    """Newest first. Streamlit tells options apart by name, so no two are the same."""
    names, taken = {}, Counter[str]()
    for i, logged in enumerate(history.calls):
        name = f"{_PURPOSES[logged.call.context.purpose]} {logged.turn_id}"
        name += ", failed" if logged.call.error else ""
        taken[name] += 1
        names[i] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return dict(reversed(names.items()))
