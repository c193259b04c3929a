"""Changing a lesson's step: its lines, its phrase, its store and its settings."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from memory.activities.course.cells import Step
from memory.activities.course.workbook import Workbook
from memory.conversation import Conversation
from memory.more_settings import Extractor, FactChoice
from pages.panels import controls, widgets
from pages.panels.lessons import predicting
from pages.shell import state

_RARE = {
    "max_tokens": "Token budget",
    "refresh_every": "Refresh every",
    "max_summary_tokens": "The summary's cap",
    "guard": "Guard exact values",
    "extractor": "How facts are found",
    "send_facts": "Which facts are sent",
    "keep_secrets": "Store secrets too",
    "review": "Hold new facts for approval",
}
_CHOICES = {"extractor": get_args(Extractor), "send_facts": get_args(FactChoice)}


def step_editor(book: Workbook, i: int, step: Step, start: Conversation) -> None:
    def bind(name: str, value: Any, change: Any) -> dict[str, Any]:
        return state.bind(f"{book.lesson.name}.{i}.{name}", value, change)

    def setting(name: str) -> dict[str, Any]:
        change = partial(book.edit_setting, i, name)
        return bind(name, getattr(start.settings, name), change)

    def set_lines(typed: str) -> None:
        book.edit(i, say=tuple(typed.split("\n")))

    def set_phrase(typed: str) -> None:
        old, new = book.cell(i), typed.strip()
        if new and isinstance(old, Step):
            replaced = tuple(line.replace(old.trace, new) for line in old.say)
            book.edit(i, trace=new, say=replaced if old.script else old.say)

    with widgets.menu("Edit", 860, key=f"edit_{i}"):
        offered = controls.offered(start.settings.strategy)
        widgets.segments("Strategy", offered, show_label=True, **setting("strategy"))
        left, right = st.columns(2)
        with left:
            lines = bind("say", "\n".join(step.say), set_lines)
            st.text_area("Lines to say", height=130, **lines)
            st.text_input("Phrase to follow", **bind("trace", step.trace, set_phrase))
            memory = predicting.field(book, i, "memory")
            st.text_area("Set the store to this JSON", height=68, **memory)
            for name in _RARE:
                if name in step.settings:  # Only in a step that is about it.
                    _rare(name, setting(name))
        with right:
            unit = "turns" if start.settings.max_messages is None else "messages"
            with st.container(horizontal=True, vertical_alignment="bottom"):
                size = setting(f"max_{unit}")
                st.number_input(f"Window, in {unit}", 0, width=160, **size)
                st.toggle("Long-term", **setting("long_term"))
            st.text_area("Instructions", height=100, **setting("instructions"))
            st.text_input("Welcome notice", **setting("welcome"))


def _rare(name: str, binding: dict[str, Any]) -> None:
    if name in _CHOICES:
        widgets.segments(_RARE[name], _CHOICES[name], show_label=True, **binding)
    elif isinstance(binding["value"], bool):
        st.toggle(_RARE[name], **binding)
    else:
        least = 40 if name == "max_summary_tokens" else 1
        st.number_input(_RARE[name], least, **binding)
