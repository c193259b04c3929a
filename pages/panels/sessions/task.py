"""The editor for working memory: the structured state, and the scratchpad."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from memory.conversation import Conversation
from memory.runtime.worker import Job, Live, Worker
from memory.short_term.task import Task
from pages.panels.markup import show, tag
from pages.shell import state
from pages.shell.frame import scrolling


def task_editor(worker: Worker) -> None:
    task = worker.conversation.history.task

    def field(
        name: str, value: str, changed: Callable[[Task, str], Task]
    ) -> dict[str, Any]:
        def submit(typed: str) -> None:
            def change(chat: Conversation, live: Live) -> None:
                chat.set_task(
                    changed(chat.history.task, typed.strip()), live.set_status
                )

            worker.submit(Job(change))
            # Unless a reply is ahead of it, the page is then drawn with the new value.
            worker.wait(0.5)

        return state.bind(f"task_{name}", value, submit) | {"max_chars": 5000}

    with scrolling("task"):
        show(
            tag(
                "hint",
                "Working memory: what you write here is sent with every request, "
                "whatever the window.",
            )
        )
        left, right = st.columns(2, gap="xsmall")
        left.text_input(
            "Who", **field("who", task.who, lambda t, new: replace(t, who=new))
        )
        right.text_input(
            "Phase", **field("phase", task.phase, lambda t, new: replace(t, phase=new))
        )
        st.text_input(
            "Active task. Moving to another clears all but Who.",
            **field("name", task.name, Task.switched_to),
        )
        for name, label in (
            ("parameters", "Parameters, as in policy: HX-2291"),
            ("scratchpad", "Scratchpad"),
        ):
            lines = "\n".join(getattr(task, name))
            st.text_area(
                label,
                height=100,
                placeholder="One a line",
                **field(name, lines, _lines_into(name)),
            )


def _lines_into(name: str) -> Callable[[Task, str], Task]:
    def changed(task: Task, typed: str) -> Task:
        values: dict[str, Any] = {
            name: tuple(filter(None, map(str.strip, typed.split("\n"))))
        }
        return replace(task, **values)

    return changed
