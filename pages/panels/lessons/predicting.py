"""What the cells that ask for a prediction share: the choice, and their buttons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from memory.activities.course.notebook import Notebook
from pages.panels import widgets
from pages.panels.markup import good_or_bad, said, show
from pages.shell import state

PREDICT_FIRST = "Predict first"
ON_QUOTE = "This runs on Quote, which is not a language model, so that it is instant."


def answer(book: Notebook, key: str) -> dict[str, Any]:
    """Binds a widget to one of the student's answers."""
    name, value = f"{book.lesson.name}.{key}", book.answers.get(key)
    return state.bind(name, value, lambda new: book.answers.update({key: new}))


def field(book: Notebook, i: int, name: str) -> dict[str, Any]:
    """Binds a widget to one field of a cell."""
    key, value = f"{book.lesson.name}.{i}.{name}", getattr(book.cell(i), name)
    return state.bind(key, value, lambda new: book.edit(i, **{name: new}))


def predict(
    book: Notebook, i: int, question: str, *, locked: bool, choices: Any = ("Yes", "No")
) -> None:
    show(said(f"Predict: {question}"))
    binding = answer(book, str(i))
    widgets.segments(
        "Your prediction", choices, required=False, disabled=locked, **binding
    )


def run_button(
    i: int, why_not: str, run: Callable[[], None], words: str = "Run"
) -> None:
    """When it is disabled, it says why."""
    words += f" ({why_not.lower()})" if why_not else ""
    st.button(
        words, key=f"run_{i}", type="primary", disabled=bool(why_not), on_click=run
    )


def reset_button(book: Notebook, i: int) -> None:
    st.button("Reset", key=f"reset_{i}", on_click=partial(book.reset, i))


def lab_button(i: int, go: Callable[[], None], is_ready: object = True) -> None:
    st.button("Continue in the lab", key=f"lab_{i}", disabled=not is_ready, on_click=go)


def verdict_chip(holds: bool, guess: str | None) -> str:
    result = "Yes" if holds else "No"
    right, wrong = f"✓ {result}, as you predicted", f"{result}. You predicted {guess}"
    return good_or_bad(guess == result, right, wrong)
