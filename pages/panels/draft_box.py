"""The box that every editor types in: plain text, JSON, Python or a table.

Streamlit's own boxes tell us nothing until they lose the focus, and are wiped when we
change their value. This one says what was typed over which version, and keeps it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import streamlit as st
from pydantic import BaseModel, ValidationError

from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.caller import ignore
from memory.runtime.drafts import Content, Draft, Drafts
from memory.runtime.jobs import Job, Live
from memory.runtime.lane_handle import LaneHandle
from pages.panels.markup import alert, caution, show, text
from pages.shell import state

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
COMPONENT = f"""{SCRIPT}
export default ({{ parentElement, data, setStateValue }}) =>
  draftBox(parentElement, data, (typed) => setStateValue("typed", typed));"""
SERVER = uuid4().hex  # By this the browser can tell that we have restarted.


class _Typed(BaseModel):
    serial: int
    content: Content
    version: int
    erases: int


@dataclass(frozen=True)
class Box:
    label: str
    language: Literal["text", "json", "python"] = "text"
    columns: Sequence[str] = ()  # Those of a table that can be edited.
    faulty_line: int = 0
    new_lines: Sequence[int] = ()

    def data(self, drafts: Drafts, name: str, draft: Draft) -> dict[str, Any]:
        """What draft_box.js is told."""
        marks = dict.fromkeys(map(str, self.new_lines), "new")
        return {
            "serial": draft.serial,
            "server": SERVER,
            "owner": drafts.serial,
            "resets": drafts.resets(name),
            "erases": len(drafts.erasers),
            "version": draft.version,
            "content": draft.content,
            "changed": draft.changed,
            "label": self.label,
            "language": self.language,
            "columns": list(self.columns),
            "marks": marks | {str(self.faulty_line): "faulty"},
        }


def draft_box(
    name: str,
    draft: Draft,
    box: Box,
    height: int | Literal["stretch"] = "stretch",
    on_typed: Callable[[], None] | None = None,
) -> None:
    place = st.components.v2.component("draft_box", js=COMPONENT, isolate_styles=False)
    place(
        key=_key(name),
        data=box.data(state.drafts(), name, draft),
        height=height,
        on_typed_change=on_typed or (lambda: ignore(latest(name))),
    )


def lines_box(name: str, lines: Sequence[str], label: str, height: int) -> None:
    """A list as text, one item a line, under its label and any word on the draft."""
    draft = state.drafts().open(name, lines, "\n".join(lines))
    show(text(label), caution(draft.remark), alert(draft.error))
    draft_box(name, draft, Box(label), height)


def latest(name: str) -> Draft | None:
    """For a callback. A click on Save can arrive before the last keystroke does."""
    receive(state.drafts(), name, (state.get(_key(name)) or {}).get("typed"))
    return state.drafts().get(name)


def receive(drafts: Drafts, name: str, typed: object) -> None:
    with suppress(ValidationError):
        drafts.receive(name, **dict(_Typed.model_validate(typed)))


def save_draft(
    lane: LaneHandle, name: str, use: Callable[[Draft, Conversation, Live], str]
) -> None:
    """For a callback. `use` returns a notice. If it refuses, the draft stays."""
    drafts = state.drafts()

    def save(draft: Draft, chat: Conversation, live: Live) -> str:
        try:
            notice = use(draft, chat, live)
        except LabError as error:
            draft.error = error
            return ""
        drafts.replace(name)
        return notice

    if (draft := latest(name)) and draft.changed:
        lane.submit(Job(partial(save, draft)))


def _key(name: str) -> str:
    return f"draft_{name}"
