"""The editor for working memory: the structured state, and the scratchpad."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory.conversation import Conversation
from memory.errors import LabError
from memory.runtime.drafts import Draft, merge_lines
from memory.runtime.worker import Job, Live, Worker
from memory.short_term.task import Task
from pages.panels.draft_box import draft_box, latest
from pages.panels.markup import message, show, tag, text
from pages.shell import state
from pages.shell.frame import scrolling, toolbar

LISTS = {
    "parameters": "Parameters, one a line, as in policy: HX-2291",
    "scratchpad": "Scratchpad",
}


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
        for name, label in LISTS.items():
            lines = getattr(task, name)
            box = state.in_this_session(name)
            draft = state.drafts().open(box, lines, "\n".join(lines))
            show(
                text(label),
                message(draft.remark, "warning"),
                message(str(draft.error or ""), "error"),
            )
            draft_box(box, draft, label, height=80)
    with toolbar("task"):
        st.button("Save these lists", on_click=_save_lists, args=(worker,))


def _save_lists(worker: Worker) -> None:
    drafts = state.drafts()

    def save(chat: Conversation, live: Live, name: str, box: str, draft: Draft) -> str:
        task = chat.history.task
        typed = [
            line.strip() for line in str(draft.content).split("\n") if line.strip()
        ]
        merged, conflicts = merge_lines(draft.base, typed, getattr(task, name))
        changes: dict[str, Any] = {name: tuple(merged)}
        try:
            chat.set_task(replace(task, **changes), live.set_status)
            drafts.replace(box)
        except LabError as error:
            draft.error = error
        return " ".join(conflicts)

    for name in LISTS:
        box = state.in_this_session(name)
        if (draft := latest(box)) and draft.changed:
            worker.submit(Job(partial(save, name=name, box=box, draft=draft)))
