"""The context panel: exactly what the model will see, or did see."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any

import streamlit as st

from memory.context import Block, Context
from memory.history import Charge, History
from memory.limits import max_request_tokens
from memory.long_term.records import dump
from memory.models.responder import Call, raw_request
from memory.transcript import name_turns
from memory.worker import Worker
from pages.panels import retrieval, state, widgets
from pages.panels.chat import next_context, receipt, shows_last_request
from pages.panels.frame import scrolling, secondary, toolbar
from pages.panels.markup import heading, message, show, tag, text

NEXT = -1
NEARLY_FULL = 0.7
SEPARATE_MESSAGES = 40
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
    chat, history = worker.conversation, worker.conversation.history
    chosen, binding = _chosen_call(history, key, latest or (shows_last_request(worker) and not draft))
    call = None if chosen == NEXT else history.charges[chosen].call
    context, error = (call.context, "") if call else next_context(worker, draft)
    limit = max_request_tokens(chat.settings, chat.responder)
    size = f"{context.tokens:,} of {limit:,} tokens ({context.counter.accuracy})"
    show(
        heading("What the model saw" if call else "What the model will see", text(size)),
        meter(context, limit),
    )

    raw, raw_binding = state.remembered("context_raw", False)
    with scrolling("context"):
        options = call.options if call else chat.responder.options(context)
        body = tag("raw", text(dump(raw_request(context, options))), name="pre") if raw else blocks(context)
        warning = "" if call else fullness(context, limit)
        show(
            message(error, "error"),
            message(warning, "warning"),
            "" if call else preface(),
            retrieval.hits(context) or ("" if call else _to_be_retrieved(worker)),
            body,
            answer(call) if call else "",
        )
    with toolbar("context"):
        call_picker(history, "Next request", binding)
        with secondary("raw"):
            st.toggle("Raw JSON", **raw_binding)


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


def meter(context: Context, limit: int) -> str:
    """The request's parts side by side, and under them the whole request against its limit."""
    parts = context.tokens_by_source()
    bar = "".join(f'<i class="{source}" style="flex-grow:{tokens}"></i>' for source, tokens in parts.items())
    used = f'<i style="width:{min(100, 100 * sum(parts.values()) / limit):.1f}%"></i>'
    legend = [tag(source, text(f"{source} {tokens:,}"), name="span") for source, tokens in parts.items()]
    return tag(
        "meter", tag("parts", bar), tag("used", used, title="Share of the limit"), tag("legend", *legend)
    )


def fullness(context: Context, limit: int) -> str:
    if (share := context.tokens / limit) > 1:
        return "This is over the limit. It will be refused unless it can be made smaller."
    return f"This request fills {share:.0%} of its limit." if share >= NEARLY_FULL else ""


def blocks(context: Context, highlight: str = "") -> str:
    """Every character is drawn. In a long request, older messages share a box, because boxes are slow."""
    whole, drawn = context.blocks(), []
    for source, alike in groupby(whole, lambda block: block.source):
        group = list(alike)
        older = group[:-SEPARATE_MESSAGES] if source in ("window", "waiting") else []
        merged = (_merged(older[i : i + 40]) for i in range(0, len(older), 40))
        drawn += [tag("merged", _block(block, context.summarized, highlight)) for block in merged]
        drawn += [_block(block, context.summarized, highlight) for block in group[len(older) :]]
    return tag("request", *drawn)


def answer(call: Call, highlight: str = "") -> str:
    said = message(call.error, "error") or tag("reply", text(call.answer.text, highlight))
    return tag("answer", tag("hint", "It answered:"), said, receipt(call))


def _to_be_retrieved(worker: Worker) -> str:
    retrieves = worker.conversation.settings.strategy == "retrieve"
    return tag("hint", "Older messages are added once there is a question to match." if retrieves else "")


def _merged(blocks: list[Block]) -> Block:
    said = "\n".join(f"{block.role}: {block.text}" for block in blocks)
    label = name_turns(blocks[0].turn_id or 0, blocks[-1].turn_id or 0)
    return replace(blocks[0], label=label, text=said, tokens=sum(block.tokens for block in blocks))


def _block(block: Block, summarized: int, highlight: str) -> str:
    name = f"{block.label}, waiting" if block.source == "waiting" else block.label
    overlap = " · also in summary" if block.turn_id and block.turn_id <= summarized else ""
    words = text(block.text, highlight)
    if block.source == "question" and not block.text:
        words = tag("hint", "Your next message goes here.", name="span")
    label = tag(
        "label", tag("role", block.role, name="span"), " ", tag("name", text(name + overlap), name="span")
    )
    size = tag("size", f"{block.tokens:,}", title="Tokens")
    return tag(f"block {block.source}", label, tag("words", words), size, title=block.why)


def _name(charge: Charge) -> str:
    return (
        f"{_PURPOSES[charge.call.context.purpose]} {charge.turn_id}{', failed' if charge.call.error else ''}"
    )
