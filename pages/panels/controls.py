"""The controls for a conversation's settings. A change takes effect at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from memory.runtime.worker import Worker
from memory.short_term.strategies import RETRIEVE_TOKENS, STRATEGIES, strategy_of
from memory.text.words import counted
from pages.panels import widgets
from pages.shell import state
from pages.shell.frame import labelled, toolbar

UNITS = {"turns": "max_turns", "messages": "max_messages", "tokens": "max_tokens"}
TRIGGERS = {
    "turns": "every K turns",
    "auto": "at % of limit",
    "tokens": "at N tokens",
    "phase": "at each phase",
}
_BEFORE_SIZE = {
    "turns": "Summarize every",
    "auto": "Summarize at % full",
    "tokens": "Summarize at tokens",
    "phase": "Summarize at `/set phase NAME`",
}
_SIZES = {
    "turns": ("refresh_every", "Turns between refreshes of the summary", 1),
    "auto": ("trigger_percent", "Percent of the limit", 5),
    "tokens": ("trigger_tokens", "Tokens in the next request", 50),
}


def setting(worker: Worker, name: str, prefix: str = "chat") -> dict[str, Any]:
    """Arguments that tie a widget to one setting."""
    value = getattr(worker.conversation.settings, name)
    return state.bind(
        f"{prefix}_{name}", value, lambda new: change(worker, **{name: new})
    )


def change(worker: Worker, **values: Any) -> None:
    worker.change(replace(worker.conversation.settings, **values))


def offered(chosen: str = "") -> list[str]:
    """Hosted is for a lane of Compare, so elsewhere it is listed only while in use."""
    return [name for name in STRATEGIES if name != "hosted" or name == chosen]


def strategy(binding: dict[str, Any]) -> None:
    widgets.segments(
        "Strategy",
        offered(binding["value"]),
        required=True,
        format_func=str.capitalize,
        label_visibility="collapsed",
        **binding,
    )


def window(worker: Worker, prefix: str = "chat") -> None:
    settings = worker.conversation.settings
    unit = unit_of(worker)
    size = getattr(settings, UNITS[unit])

    def change_unit(new: str) -> None:
        turns = size if unit == "turns" else size // 2 if unit == "messages" else 2
        sizes = {
            "turns": turns,
            "messages": 2 * turns,
            "tokens": settings.max_tokens or 200,
        }
        change(worker, **{UNITS[unit]: None, UNITS[new]: sizes[new]})

    unused = not strategy_of(settings).has_window
    with labelled("Keep"):
        st.number_input(
            "Window size",
            min_value=int(unit == "tokens"),
            step=50 if unit == "tokens" else 1,
            width=widgets.width(121),
            disabled=unused,
            label_visibility="collapsed",
            **setting(worker, UNITS[unit], prefix),
        )
        widgets.select(
            "Window unit",
            UNITS,
            width=widgets.width(115),
            disabled=unused,
            label_visibility="collapsed",
            **state.bind(f"{prefix}_unit", unit, change_unit),
        )


def strategy_options(worker: Worker, prefix: str = "chat") -> None:
    """What only this strategy has: the summary's trigger, or retrieval's budget."""
    settings = worker.conversation.settings
    with toolbar(f"{prefix}_{settings.strategy}", width="content"):
        if strategy_of(settings).has_summary:
            st.markdown(_BEFORE_SIZE[settings.trigger], width="content")
            trigger_size(settings.trigger, lambda name: setting(worker, name, prefix))
        elif settings.strategy == "retrieve" and unit_of(worker) != "tokens":
            st.markdown("Budget", width="content")
            tokens = settings.max_tokens or RETRIEVE_TOKENS
            binding = state.bind(
                f"{prefix}_retrieve_budget",
                tokens,
                lambda new: change(worker, max_tokens=new),
            )
            st.number_input(
                "Token budget",
                1,
                step=100,
                width=widgets.width(140),
                label_visibility="collapsed",
                **binding,
            )


def trigger(worker: Worker, prefix: str = "chat") -> None:
    widgets.select(
        "When to refresh the summary",
        TRIGGERS,
        format_func=TRIGGERS.__getitem__,
        **setting(worker, "trigger", prefix),
    )


def trigger_size(kind: str, binding: Callable[[str], dict[str, Any]]) -> None:
    """The trigger's number, for those that have one."""
    if kind not in _SIZES:
        st.empty()
        return
    name, words, step = _SIZES[kind]
    st.number_input(
        words,
        1,
        step=step,
        width=widgets.width(121),
        label_visibility="collapsed",
        **binding(name),
    )


def rare(worker: Worker, prefix: str = "chat") -> None:
    st.text_area(
        "Instructions, sent with every request",
        height=120,
        **setting(worker, "instructions", prefix),
    )
    settings = worker.conversation.settings
    trigger(worker, prefix)
    st.text_input(
        "Welcome notice, shown to the user and not sent",
        **setting(worker, "welcome", prefix),
    )
    by_tokens = unit_of(worker) == "tokens"
    st.number_input(
        "Token budget for the whole request (0 for none)",
        min_value=0,
        step=50,
        disabled=by_tokens,
        **state.bind(
            f"{prefix}_budget",
            settings.max_tokens or 0,
            lambda n: change(worker, max_tokens=n or None),
        ),
    )
    st.toggle(
        "Send stored facts",
        **state.bind(
            f"{prefix}_sends_facts",
            settings.send_facts != "none",
            lambda on: change(worker, send_facts="auto" if on else "none"),
        ),
    )


def unit_of(worker: Worker) -> str:
    return next(
        unit
        for unit, name in UNITS.items()
        if getattr(worker.conversation.settings, name) is not None
    )


def describe_window(worker: Worker) -> str:
    unit = unit_of(worker)
    size = getattr(worker.conversation.settings, UNITS[unit])
    return counted(size, unit.removesuffix("s"))
