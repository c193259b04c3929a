"""The box that every editor types in: plain text, JSON, Python or a table.

Streamlit's own boxes tell us nothing until they lose the focus, and are wiped when we
change their value. This one says what was typed over which version, and keeps it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal
from uuid import uuid4

import streamlit as st
from pydantic import BaseModel, ValidationError

from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.responder import ignore
from memory.runtime.drafts import Content, Draft
from memory.runtime.jobs import Job, Live
from memory.runtime.lane_handle import LaneHandle
from pages.panels.markup import alert, caution, show, text
from pages.shell import state

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
SERVER = uuid4().hex  # By this the browser can tell that we have restarted.


class _Typed(BaseModel):
    serial: int
    content: Content
    version: int
    erases: int


def draft_box(
    name: str,
    draft: Draft,
    label: str,
    *,
    language: Literal["text", "json", "python"] = "text",
    height: int | Literal["stretch"] = "stretch",
    columns: Sequence[str] = (),
    faulty_line: int = 0,
    new_lines: Sequence[int] = (),
) -> None:
    """`columns` are those of a table that can be edited."""
    box = st.components.v2.component("draft_box", js=SCRIPT, isolate_styles=False)
    marks = dict.fromkeys(map(str, new_lines), "new") | {str(faulty_line): "faulty"}
    box(
        key=_key(name),
        data={
            "serial": draft.serial,
            "server": SERVER,
            "owner": state.drafts().serial,
            "resets": state.drafts().resets(name),
            "erases": len(state.drafts().erasers),
            "version": draft.version,
            "content": draft.content,
            "changed": draft.changed,
            "label": label,
            "language": language,
            "columns": list(columns),
            "marks": marks,
        },
        height=height,
        on_typed_change=lambda: ignore(latest(name)),
    )


def lines_box(name: str, lines: Sequence[str], label: str, height: int) -> None:
    """A list as text, one item a line, under its label and any word on the draft."""
    draft = state.drafts().open(name, lines, "\n".join(lines))
    show(text(label), caution(draft.remark), alert(draft.error))
    draft_box(name, draft, label, height=height)


def latest(name: str) -> Draft | None:
    """For a callback. A click on Save can arrive before the last keystroke does."""
    with suppress(ValidationError):
        typed = _Typed.model_validate((state.get(_key(name)) or {}).get("typed"))
        state.drafts().receive(name, **dict(typed))
    return state.drafts().get(name)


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
