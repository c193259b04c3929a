"""The context panel: exactly what the model saw, or what it will see next."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.caching import repeated_tokens
from memory.activities.insight.what_if import only_in
from memory.context import Context
from memory.conversation import Conversation
from memory.history import History
from memory.long_term.file.records import dump
from memory.models.responder import raw_request
from memory.settings import Settings
from memory.short_term.limits import max_request_tokens
from memory.short_term.strategies import strategy_of
from pages.panels import widgets
from pages.panels.chosen import LAST, NEXT, Chosen, preview
from pages.panels.markup import (
    alert,
    bold,
    caution,
    chip,
    hint,
    raw,
    segments,
    tag,
    text,
)
from pages.panels.request import answered, blocks, hits, meter, size_of, tokens
from pages.shell import state
from pages.shell.layout import scrolling, secondary, toolbar
from pages.shell.page import Page
from pages.shell.state import TabMemory

NEARLY_FULL = 0.7
_PURPOSES = {
    "reply": "Sent for turn",
    "summary": "Summarizer call after turn",
    "compaction": "Compaction call after turn",
    "extraction": "Learning call for turn",
    "judgement": "Judging call for turn",
}


def context_panel(
    page: Page,
    chosen: Callable[[], Chosen],
    preface: Callable[[], str] = str,
    highlight: str = "",
) -> None:
    key, is_presenting = chosen().key, state.get("presenter")
    is_raw, raw_binding = state.remembered("context_raw", False)
    has_tokens, tokens_binding = state.remembered("context_tokens", False)

    def which() -> str:
        shown = chosen()
        saw = "What the model sees" if shown.is_on_its_way else "What the model saw"
        names = {LAST: saw, NEXT: "What it will see next"}
        is_empty = not (shown.chat.history.exchanges or shown.is_on_its_way)
        choices = segments("Which request", key, names, shown.which, disabled=is_empty)
        changed = _last_change(shown.chat, shown.draft, page.memory, f"{key} switch")
        size = meter(shown.request, *_limit_and_repeat(shown))
        return choices + size + (changed if shown.which == NEXT else "")

    def whole() -> str:
        shown, marked = chosen(), highlight
        chat, request, history = shown.chat, shown.request, shown.chat.history
        if is_presenting and history.exchanges:
            marked = highlight or asked_for(history, len(history.exchanges))
        call = shown.logged and shown.logged.call
        if is_raw:
            options = call.options if call else chat.responder.options(request)
            body = raw(dump(raw_request(request, options)))
        elif has_tokens and request.counter.pieces:
            body = tokens(request)
        else:
            body = blocks(request, marked)
        about = _about(shown, _limit_and_repeat(shown)[0])
        reply = answered(call, marked) if call else ""
        return about + preface() + hits(request) + body + reply

    def total() -> str:
        shown = chosen()
        return tag("total", text(size_of(shown.request, _limit_and_repeat(shown)[0])))

    page.on(key, lambda which: page.memory.remember(key, int(which)))
    page.live(which, kind="which")
    with scrolling("context"):
        page.live(whole)
    with toolbar("context"):
        page.live(total)
        if chosen().chat.responder.counter.pieces:
            st.toggle("Show tokens", **tokens_binding)
        with secondary("details"), widgets.menu("Details", 360, type="tertiary"):
            call = page.follow(lambda: chosen().which if chosen().which >= 0 else None)
            binding = state.bind(f"{key}_call", call, partial(state.remember, key))
            words, names = (
                "Any call to the model in this chat",
                call_names(chosen().chat.history),
            )
            widgets.select(words, names, show_label=True, **binding)
            st.toggle("Raw JSON", **raw_binding)
            widgets.figures_switch()


def _about(shown: Chosen, limit: int) -> str:
    if shown.which >= 0:
        return hint(f"{call_names(shown.chat.history)[shown.which]}:")
    if shown.which == LAST:
        return ""
    about = strategy_of(shown.chat.settings).about
    warning = alert(shown.error) + caution(_fullness(shown.request, limit))
    return warning + tag("hint about", text(about))


def _fullness(context: Context, limit: int) -> str:
    share = context.tokens / limit
    if share > 1:
        return "This is over the limit. It will be refused unless it is made smaller."
    if share >= NEARLY_FULL:
        return f"This request fills {share:.0%} of its limit."
    return ""


def _limit_and_repeat(shown: Chosen) -> tuple[int, int]:
    """A reply's request is measured against the budget that it was sent under."""
    chat, earlier = shown.chat, shown.chat.history.exchanges
    limit = max_request_tokens(chat.settings, chat.responder)
    if logged := shown.logged:
        own = earlier[logged.turn_id - 1 : logged.turn_id]
        if not (own and own[0].call.id == logged.call.id):
            return chat.responder.room, 0
        earlier = earlier[: logged.turn_id - 1]
        limit = max_request_tokens(own[0].settings, chat.responder)
    if not earlier:
        return limit, 0
    return limit, repeated_tokens(earlier[-1].call.context, shown.request)


def call_names(history: History) -> dict[int, str]:
    """Newest first. Streamlit tells options apart by name, so no two are the same."""
    names, taken = {}, Counter[str]()
    for i, logged in enumerate(history.calls):
        name = f"{_PURPOSES[logged.call.context.purpose]} {logged.turn_id}"
        name += ", not used" if logged.call.error else ""
        taken[name] += 1
        names[i] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return dict(reversed(names.items()))


def _last_change(chat: Conversation, question: str, memory: TabMemory, key: str) -> str:
    """What the last change of settings did to the next request.

    The notice stays until the next turn. `key` says whose chat this is.
    """
    turns, settings = len(chat.history.exchanges), chat.settings
    turns_then, before, last_seen = memory.recall(key, (turns, settings, settings))
    if turns != turns_then:
        before = settings
    elif settings != last_seen:
        before = last_seen
    memory.remember(key, (turns, before, settings))
    # Short-term's switch is plain to see, and is not the engine's to preview.
    before = replace(before, facts_on_short_term=settings.facts_on_short_term)
    if before == settings or not turns:
        return ""
    # What some strategies send depends on the question, which has not been typed yet.
    asked = question or chat.history.transcript[-1].question
    was, now = (_request(chat, each, question) for each in (before, settings))
    was_asked, now_asked = (_request(chat, each, asked) for each in (before, settings))
    depends = only_in(was_asked, was) + only_in(was, was_asked)
    depends += only_in(now_asked, now) + only_in(now, now_asked)
    if depends:
        was, now = was_asked, now_asked
    names = dict.fromkeys(each.strategy.capitalize() for each in (before, settings))
    chips = [chip(f"− {name}: no longer sent", "removed") for name in only_in(was, now)]
    chips += [chip(f"+ {name}: now sent", "added") for name in only_in(now, was)]
    sizes = f"{was.tokens:,} → {now.tokens:,} tokens ({now.tokens - was.tokens:+,})"
    same = tag("", "The same parts are sent.", name="span")
    about = tag("", "For your last question:" if depends else "", name="span")
    parts = [about, "".join(chips) or same, tag("", sizes, name="span")]
    return tag("switch", bold(" → ".join(names)), *parts)


def _request(chat: Conversation, settings: Settings, question: str) -> Context:
    return preview(replace(chat, settings=settings), question)[0]
