"""The controls for a conversation's settings. A change takes effect at once."""

from dataclasses import replace
from typing import Any

import streamlit as st

from memory.settings import STRATEGIES
from memory.worker import Worker
from pages.panels import state, widgets

UNITS = {"turns": "max_turns", "messages": "max_messages", "tokens": "max_tokens"}
STRATEGY_HELP = (
    "**None** sends no past turns. **Full** sends them all. **Trim** sends only the window. "
    "**Summarize** sends the window, and notes on what came before."
)


def setting(worker: Worker, name: str, prefix: str = "chat") -> dict[str, Any]:
    """Arguments that tie a widget to one setting."""
    value = getattr(worker.conversation.settings, name)
    return state.bind(f"{prefix}_{name}", value, lambda new: change(worker, **{name: new}))


def change(worker: Worker, **values: Any) -> None:
    worker.change(replace(worker.conversation.settings, **values))


def strategy(worker: Worker) -> None:
    widgets.segments(
        "Strategy",
        STRATEGIES,
        required=True,
        format_func=str.capitalize,
        label_visibility="collapsed",
        **setting(worker, "strategy"),
    )


def window(worker: Worker, prefix: str = "chat") -> None:
    settings = worker.conversation.settings
    unit = unit_of(worker)
    size = getattr(settings, UNITS[unit])

    def change_unit(new: str) -> None:
        turns = size if unit == "turns" else size // 2 if unit == "messages" else 2
        sizes = {"turns": turns, "messages": 2 * turns, "tokens": settings.max_tokens or 200}
        change(worker, **{UNITS[unit]: None, UNITS[new]: sizes[new]})

    st.markdown("Keep", width="content")
    st.number_input(
        "Window size",
        min_value=int(unit == "tokens"),
        step=50 if unit == "tokens" else 1,
        width=130,
        label_visibility="collapsed",
        **setting(worker, UNITS[unit], prefix),
    )
    widgets.select(
        "Window unit",
        UNITS,
        width=125,
        label_visibility="collapsed",
        **state.bind(f"{prefix}_unit", unit, change_unit),
    )


def refresh_interval(worker: Worker, prefix: str = "chat") -> None:
    st.markdown("Refresh every", width="content")
    st.number_input(
        "Turns between refreshes of the summary",
        min_value=1,
        width=130,
        label_visibility="collapsed",
        disabled=worker.conversation.settings.strategy != "summarize",
        **setting(worker, "refresh_every", prefix),
    )


def rare(worker: Worker, prefix: str = "chat") -> None:
    st.text_area(
        "Instructions, sent with every request", height=120, **setting(worker, "instructions", prefix)
    )
    settings = worker.conversation.settings
    st.text_input("Welcome notice, shown to the user and not sent", **setting(worker, "welcome", prefix))
    by_tokens = unit_of(worker) == "tokens"
    st.number_input(
        "Token budget for the whole request (0 for none)",
        min_value=0,
        step=50,
        disabled=by_tokens,
        **state.bind(
            f"{prefix}_budget", settings.max_tokens or 0, lambda n: change(worker, max_tokens=n or None)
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
        unit for unit, name in UNITS.items() if getattr(worker.conversation.settings, name) is not None
    )


def describe_window(worker: Worker) -> str:
    unit = unit_of(worker)
    size = getattr(worker.conversation.settings, UNITS[unit])
    return f"{size:,} {unit.removesuffix('s') if size == 1 else unit}"
