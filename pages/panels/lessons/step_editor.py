"""Changing a lesson's step: its lines, its phrase, its store and its settings."""

from typing import Any, get_args

import streamlit as st

from memory.activities.course.cells import Step
from memory.activities.course.notebook import Notebook
from memory.conversation import Conversation
from memory.settings import Extractor, FactChoice
from pages.panels import controls, widgets
from pages.panels.markup import label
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


def step_editor(book: Notebook, i: int, step: Step, start: Conversation) -> None:
    def field(name: str, value: Any, change: Any) -> dict[str, Any]:
        return state.bind(f"{book.lesson.name}.{i}.{name}", value, change)

    def setting(name: str) -> dict[str, Any]:
        return field(
            name, getattr(start.settings, name), lambda new: set_settings({name: new})
        )

    def set_settings(values: dict[str, Any]) -> None:
        book.edit(i, settings=now().settings | values)

    def now() -> Step:
        cell = book.cell(i)
        return cell if isinstance(cell, Step) else step

    def set_phrase(new: str) -> None:
        old = now()
        if new := new.strip():
            lines = (
                tuple(line.replace(old.trace, new) for line in old.say)
                if old.script
                else old.say
            )
            book.edit(i, trace=new, say=lines)

    unit = "max_messages" if start.settings.max_messages is not None else "max_turns"
    with st.popover("Edit", key=f"edit_{i}"), st.container(width=860):
        widgets.segments(
            "Strategy",
            controls.offered(start.settings.strategy),
            required=True,
            format_func=str.capitalize,
            **setting("strategy"),
        )
        left, right = st.columns(2)
        with left:
            lines = field(
                "say",
                "\n".join(step.say),
                lambda new: book.edit(i, say=tuple(new.split("\n"))),
            )
            st.text_area("Lines to say", height=130, **lines)
            st.text_input("Phrase to follow", **field("trace", step.trace, set_phrase))
            st.text_area(
                "Set the store to this JSON",
                height=68,
                **field("memory", step.memory, lambda new: book.edit(i, memory=new)),
            )
            # The rarer settings appear only in a step that is about them.
            for name in (name for name in _RARE if name in step.settings):
                if name in _CHOICES:
                    widgets.segments(
                        _RARE[name], _CHOICES[name], required=True, **setting(name)
                    )
                elif name in ("guard", "keep_secrets", "review"):
                    st.toggle(_RARE[name], **setting(name))
                else:
                    st.number_input(
                        _RARE[name],
                        40 if name == "max_summary_tokens" else 1,
                        **setting(name),
                    )
        with right:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.number_input(
                    f"Window, in {label(unit[4:])}", 0, width=160, **setting(unit)
                )
                st.toggle("Long-term", **setting("long_term"))
            st.text_area("Instructions", height=100, **setting("instructions"))
            st.text_input("Welcome notice", **setting("welcome"))
