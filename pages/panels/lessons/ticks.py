"""Tick the messages that will be sent, and see the real request laid over the ticks."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from memory.activities.course import ticking
from pages.panels.markup import chip, good_or_bad, label, table, text
from pages.shell import state

_TONES = {"sent": "window", "in the summary": "summary"}


def boxes(
    key: str, messages: Sequence[str], guess: str, choose: Callable[[str], object]
) -> None:
    """`guess` is "" until something is ticked."""
    now = [guess]  # Two ticks can arrive before the page is drawn again.

    def tick(number: int, is_on: bool) -> None:
        numbers = ticking.numbers_in(now[0])
        numbers = numbers | {number} if is_on else numbers - {number}
        now[0] = ticking.as_answer(numbers) if numbers else ""
        choose(now[0])

    def tick_none(is_on: bool) -> None:
        now[0] = ticking.NONE if is_on else ""
        choose(now[0])

    with st.container(gap=None, key=f"ticks_{key}"):
        for number, message in enumerate(messages, 1):
            is_on = number in ticking.numbers_in(guess)
            binding = state.bind(f"{key}.{number}", is_on, partial(tick, number))
            st.checkbox(label(f"{number}. {message[:200]}"), **binding)
        binding = state.bind(f"{key}.none", guess == ticking.NONE, tick_none)
        st.checkbox("None of them", **binding)


def overlay(messages: Sequence[str], guess: str, fates: Sequence[str]) -> str:
    ticked, rows = ticking.numbers_in(guess), []
    for number, (message, fate) in enumerate(zip(messages, fates, strict=False), 1):
        box = "☑" if number in ticked else "☐"
        mark = good_or_bad((number in ticked) == (fate == "sent"), "✓", "✗")
        line = text(f"{box} {number}. {message}")
        rows.append([line, chip(fate, _TONES.get(fate, "plain")), mark])
    return table(("Your choice", "In the real request", ""), rows)
