"""The editor for working memory: the structured state, and the scratchpad."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory.conversation import Conversation
from memory.runtime.commands import set_task
from memory.runtime.drafts import Draft, merge_lines
from memory.runtime.jobs import Job, Live
from memory.runtime.lane_handle import LaneHandle
from pages.panels.draft_box import lines_box, save_draft
from pages.panels.markup import hint, show
from pages.shell import state
from pages.shell.layout import scrolling, toolbar

LISTS = {
    "parameters": "Parameters, one a line, as in policy: HX-2291",
    "scratchpad": "Scratchpad",
}


def task_editor(lane: LaneHandle) -> None:
    task = lane.history.task

    def submit(name: str, typed: str) -> None:
        def change(chat: Conversation, live: Live) -> None:
            old, new = chat.history.task, dict[str, Any]({name: typed.strip()})
            task = old.switched_to(new[name]) if name == "name" else replace(old, **new)
            set_task(chat, task)

        lane.submit(Job(change))
        lane.chat.wait(0.5)  # Unless a reply is ahead of it, the page then has it.

    def field(name: str) -> dict[str, Any]:
        binding = state.bind(f"task_{name}", getattr(task, name), partial(submit, name))
        return binding | {"max_chars": 5000}

    with scrolling("task"):
        sent = "is sent with every request, whatever the window"
        show(hint(f"Working memory: what you write here {sent}."))
        left, right = st.columns(2, gap="xsmall")
        left.text_input("Who", **field("who"))
        right.text_input("Phase", **field("phase"))
        words = "Active task. Moving to another clears all but Who."
        st.text_input(words, **field("name"))
        for name, label in LISTS.items():
            lines_box(state.in_this_session(name), getattr(task, name), label, 80)
    with toolbar("task"):
        st.button("Save these lists", on_click=_save_lists, args=(lane,))


def _save_lists(lane: LaneHandle) -> None:
    def save(name: str, draft: Draft, chat: Conversation, live: Live) -> str:
        task = chat.history.task
        typed = list(filter(None, map(str.strip, str(draft.content).split("\n"))))
        merged, conflicts = merge_lines(draft.base, typed, getattr(task, name))
        changes: dict[str, Any] = {name: tuple(merged)}
        set_task(chat, replace(task, **changes))
        return " ".join(conflicts)

    for name in LISTS:
        save_draft(lane, state.in_this_session(name), partial(save, name))
