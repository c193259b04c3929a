"""Messages that did not become turns. Each stays until it is sent or discarded."""

from functools import partial

import streamlit as st

from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.short_term.strategies import strategy_of
from pages.panels.markup import alert, caution, hint, show, tag, text
from pages.shell import state
from pages.shell.frame import Page, attempt
from pages.shell.layout import optional, toolbar

SHOWN_CHARACTERS = 2000


def trouble(page: Page, lanes: Lanes, worker: Worker, key: str) -> None:
    """Why the lane's last message or refresh failed. The first lane shows the outbox."""
    has_summary = strategy_of(worker.settings).has_summary
    show(caution(worker.history.warning if has_summary else ""), alert(worker.error))
    if slot := optional(lanes.is_behind(worker) and not worker.busy):
        slot.button("Catch up", key=f"catch_up_{key}", on_click=lanes.catch_up)
    if slot := optional(worker is lanes.workers[0] and lanes.unsent):
        with slot:
            _outbox(lanes, page.sends_facts)


def _outbox(lanes: Lanes, facts: bool) -> None:
    """Each button acts on the messages that it was drawn for, and on no later one."""
    listed = lanes.unsent
    items = [tag("unsent", text(each.text[:SHOWN_CHARACTERS])) for each in listed]
    show(hint("Not sent:"), tag("unsent-list", *items))

    def edit() -> None:
        for typed in lanes.discard(listed[:1]):
            state.put("message", typed)

    labels = ("Try again", "Edit it", "Discard")
    if (count := len(listed)) > 1:
        labels = (f"Send all {count}", "Edit the first", f"Discard all {count}")
    with toolbar("failed_outbox"):
        send = partial(lanes.send_again, listed, facts)
        st.button(labels[0], key="retry_outbox", type="primary", on_click=send)
        st.button(labels[1], key="edit_outbox", on_click=edit)
        discard = attempt(lanes.discard, listed)
        st.button(labels[2], key="discard_outbox", on_click=discard)
