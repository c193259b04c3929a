"""The controls for a conversation's settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from memory.runtime.lane_handle import LaneHandle
from memory.runtime.overrides import override
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES, strategy_of
from memory.short_term.further import RETRIEVE_TOKENS
from pages.panels import widgets
from pages.panels.markup import segments
from pages.shell import state
from pages.shell.layout import labelled, toolbar
from pages.shell.page import Page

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


def setting(lane: LaneHandle, name: str, prefix: str = "chat") -> dict[str, Any]:
    """Arguments that tie a widget to one setting."""
    key, value = f"{prefix}_{name}", getattr(lane.settings, name)
    return state.bind(key, value, lambda new: lane.change(**{name: new}))


def offered(*in_use: str) -> dict[str, str]:
    """Hosted is for a lane of Compare, so elsewhere it is listed only while in use."""
    names = (name for name in ALL_STRATEGIES if name != "hosted" or name in in_use)
    return {name: name.capitalize() for name in names}


def strategy(binding: dict[str, Any]) -> None:
    widgets.segments("Strategy", offered(binding["value"]), **binding)


def live_strategy(page: Page) -> None:
    """The same for the chat, as a region, so that a click needs no script run."""

    def draw() -> str:
        chosen = page.chat.first.settings.strategy
        return segments("Strategy", "strategy", offered(chosen), chosen)

    def choose(name: str) -> None:
        page.workspace.chat.change(override(page.lane.settings, {"strategy": name}))

    page.on("strategy", choose)
    page.live(draw, width="content")


def window(lane: LaneHandle, prefix: str = "chat") -> None:
    unit = unit_of(lane.settings)
    least, step = (1, 50) if unit == "tokens" else (0, 1)
    unused = {"disabled": not strategy_of(lane.settings).has_window}
    with labelled("Keep"):
        binding = setting(lane, UNITS[unit], prefix) | unused
        widgets.number("Window size", least, step, 121, **binding)
        st.markdown(unit, width="content")


def _window_unit(lane: LaneHandle, prefix: str) -> None:
    settings, unit = lane.settings, unit_of(lane.settings)

    def change_unit(new: str) -> None:
        size = getattr(settings, UNITS[unit])
        turns = {"turns": size, "messages": size // 2}.get(unit, 2)
        tokens = settings.max_tokens or 200
        sizes = {"turns": turns, "messages": 2 * turns, "tokens": tokens}
        lane.change(**{UNITS[unit]: None, UNITS[new]: sizes[new]})

    binding = state.bind(f"{prefix}_unit", unit, change_unit)
    widgets.select("Measure the window in", list(UNITS), show_label=True, **binding)


def strategy_options(lane: LaneHandle, prefix: str = "chat") -> None:
    """What only this strategy has: the summary's trigger, or retrieval's budget."""
    settings = lane.settings
    with toolbar(f"{prefix}_{settings.strategy}", width="content"):
        if strategy_of(settings).has_summary:
            st.markdown(_BEFORE_SIZE[settings.trigger], width="content")
            trigger_size(settings.trigger, lambda name: setting(lane, name, prefix))
        elif settings.strategy == "retrieve" and unit_of(settings) != "tokens":
            st.markdown("Budget", width="content")
            binding = _budget(lane, f"{prefix}_retrieve_budget", RETRIEVE_TOKENS)
            widgets.number("Token budget", 1, 100, 140, **binding)


def trigger_size(kind: str, binding: Callable[[str], dict[str, Any]]) -> None:
    """The trigger's number, for those that have one."""
    if kind in _SIZES:
        name, words, step = _SIZES[kind]
        widgets.number(words, 1, step, 121, **binding(name))
    else:
        st.empty()


def rare(lane: LaneHandle, prefix: str = "chat") -> None:
    own = partial(setting, lane, prefix=prefix)
    words = "Instructions, sent with every request"
    st.text_area(words, height=120, **own("instructions"))
    _window_unit(lane, prefix)
    when = "When to refresh the summary"
    widgets.select(when, TRIGGERS, show_label=True, **own("trigger"))
    st.text_input("Welcome notice, shown to the user and not sent", **own("welcome"))
    words = "Token budget for the whole request (0 for none)"
    budget = _budget(lane, f"{prefix}_budget", 0)
    sizes_the_window = unit_of(lane.settings) == "tokens"
    st.number_input(words, 0, step=50, disabled=sizes_the_window, **budget)


def _budget(lane: LaneHandle, name: str, unset: int) -> dict[str, Any]:
    tokens = lane.settings.max_tokens or unset
    return state.bind(name, tokens, lambda new: lane.change(max_tokens=new or None))


def unit_of(settings: Settings) -> str:
    return next(unit for unit in UNITS if getattr(settings, UNITS[unit]) is not None)
