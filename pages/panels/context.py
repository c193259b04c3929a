"""The context panel: exactly what the model will see, or did see."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from memory.context import Context
from memory.history import Charge, History
from memory.limits import max_request_tokens
from memory.long_term.records import dump
from memory.models.responder import Call, raw_request
from memory.worker import Worker
from pages.panels import head_start, retrieval, state, widgets
from pages.panels.chat import next_context, shows_last_request
from pages.panels.frame import scrolling, secondary, toolbar
from pages.panels.markup import heading, message, show, tag, text
from pages.panels.request import answered, blocks, fullness, meter, size_of

NEXT = -1
_PURPOSES = {
    "reply": "Sent for turn",
    "summary": "Summarizer call after turn",
    "extraction": "Extractor call for turn",
    "judgement": "Judging call for turn",
}


def context_panel(
    worker: Worker,
    draft: str = "",
    preface: Callable[[], str] = str,
    key: str = "context",
    latest: bool = False,
) -> None:
    def choice() -> tuple[int, dict[str, Any]]:
        on_last = latest or (shows_last_request(worker) and not draft)
        return _chosen_call(worker.conversation.history, key, on_last)

    def draw() -> tuple[str, str]:
        if (chosen := choice()[0]) == NEXT:
            return _next_request(worker, draft, preface())
        return _past_request(worker, worker.conversation.history.charges[chosen].call)

    top, body = draw()
    slots = [show(top)]
    with scrolling("context"):
        slots.append(show(body))
    head_start.offer("request", slots, draw)
    with toolbar("context"):
        call_picker(worker.conversation.history, "Next request", choice()[1])
        with secondary("raw"):
            st.toggle("Raw JSON", **state.remembered("context_raw", False)[1])


def _next_request(worker: Worker, draft: str, preface: str) -> tuple[str, str]:
    """The panel's top, and the part that scrolls."""
    chat = worker.conversation
    context, error = next_context(worker, draft)
    limit = max_request_tokens(chat.settings, chat.responder)
    notes = message(error, "error") + message(fullness(context, limit), "warning") + preface
    notes += retrieval.hits(context) or _to_be_retrieved(worker)
    return _top("What the model will see", context, limit), notes + _body(
        context, chat.responder.options(context)
    )


def _past_request(worker: Worker, call: Call) -> tuple[str, str]:
    limit = max_request_tokens(worker.conversation.settings, worker.conversation.responder)
    body = retrieval.hits(call.context) + _body(call.context, call.options) + answered(call)
    return _top("What the model saw", call.context, limit), body


def _top(title: str, context: Context, limit: int) -> str:
    return heading(title, size_of(context, limit)) + meter(context, limit)


def _body(context: Context, options: dict[str, Any]) -> str:
    if state.recall("context_raw", False):
        return tag("raw", text(dump(raw_request(context, options))), name="pre")
    return blocks(context)


def _chosen_call(history: History, key: str, latest: bool) -> tuple[int, dict[str, Any]]:
    """With `latest`, each new turn brings the choice back to what was sent for it."""
    key, usual = f"{key}_call", NEXT
    if latest and history.exchanges:
        places = reversed(range(len(history.charges)))
        usual = next((i for i in places if history.charges[i].call == history.exchanges[-1].call), NEXT)
        key += f"_{usual}"
    if state.recall(key, NEXT) >= len(history.charges):
        state.forget(key)
    return state.remembered(key, usual)


def call_picker(history: History, first: str, binding: dict[str, Any]) -> None:
    names = {NEXT: first} | call_names(history)
    widgets.select(
        "Which request", names, format_func=names.__getitem__, label_visibility="collapsed", **binding
    )


def call_names(history: History) -> dict[int, str]:
    """Newest first. Streamlit tells options apart by their names, so no two may be the same."""
    names: dict[int, str] = {}
    taken: dict[str, int] = {}
    for i, charge in enumerate(history.charges):
        name = _name(charge)
        taken[name] = taken.get(name, 0) + 1
        names[i] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return dict(reversed(names.items()))


def _to_be_retrieved(worker: Worker) -> str:
    retrieves = worker.conversation.settings.strategy == "retrieve"
    return tag("hint", "Older messages are added once there is a question to match." if retrieves else "")


def _name(charge: Charge) -> str:
    return (
        f"{_PURPOSES[charge.call.context.purpose]} {charge.turn_id}{', failed' if charge.call.error else ''}"
    )
