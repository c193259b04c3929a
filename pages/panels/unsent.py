"""Messages that did not become turns. Each stays until it is sent or discarded."""

from collections.abc import Callable

import streamlit as st

from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.short_term.strategies import strategy_of
from pages.panels.markup import alert, caution, hint, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar

SHOWN_CHARACTERS = 2000


def trouble(worker: Worker, key: str, lanes: Lanes | None = None) -> None:
    """Why the last message or refresh failed.

    In lanes, the buttons act on all of them.
    """
    chat = worker.conversation
    warning = chat.history.warning if strategy_of(chat.settings).has_summary else ""
    texts = [job.text for job in worker.unsent]
    show(caution(warning), _listed(texts), alert(worker.error))
    if slot := optional(texts):
        owner = lanes or worker
        with slot:
            _buttons(key, "Try again", owner.retry, owner.withdraw)


def set_aside(workspace: Workspace, lanes: Lanes | None = None) -> None:
    """Those from before another message, a new session or a restart."""
    texts = workspace.loose_ends.unsent[workspace.box_of(lanes)]
    if not (slot := optional(texts)):
        return
    first = texts[0]

    def withdraw() -> str:
        if texts[:1] != [first]:  # The second half of a double click.
            return ""
        return texts.pop(0)

    def send() -> None:
        if typed := withdraw():
            workspace.say(typed, lanes)

    with slot:
        more = f" (and {len(texts) - 1} more)" if texts[1:] else ""
        show(hint(f"Not sent earlier{more}:"), _listed([first]))
        _buttons("earlier", "Send it", send, withdraw)


def _listed(texts: list[str]) -> str:
    items = [tag("unsent", text(each[:SHOWN_CHARACTERS])) for each in texts]
    return tag("unsent-list", *items) if items else ""


def _buttons(
    key: str, send_label: str, send: Callable[[], None], withdraw: Callable[[], str]
) -> None:
    def edit() -> None:
        if typed := withdraw():
            state.set_widget("message", typed)

    with toolbar(f"failed_{key}"):
        st.button(
            send_label, key=f"retry_{key}", type="primary", on_click=attempt(send)
        )
        st.button("Edit it", key=f"edit_{key}", on_click=edit)
        st.button("Discard", key=f"discard_{key}", on_click=attempt(withdraw))
