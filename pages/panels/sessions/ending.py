"""The end of a session: a summary for a person, and the choice of what to keep."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory.conversation import Conversation
from memory.history import Candidate
from memory.runtime import turns
from memory.runtime.jobs import Job, Live, until_ready
from memory.runtime.lane_handle import LaneHandle
from memory.runtime.saying import NOTHING_TO_KEEP
from memory.runtime.workspace import Workspace
from memory.saving import handoff
from pages.panels import facts, widgets
from pages.panels.markup import (
    bold,
    caution,
    chip,
    hint,
    said,
    show,
    tag,
    text,
)
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import scrolling, toolbar

MAX_LISTED = 100


def ending(workspace: Workspace) -> None:
    worker, history = workspace.chat, workspace.chat.history
    if history.handoff:
        _offer(workspace, history.handoff)
        return

    def start(write: Callable[[Conversation], object]) -> None:
        def job(chat: Conversation, live: Live) -> None:
            until_ready(chat, live)
            write(chat)

        turns.resume_learning(worker)
        worker.submit(Job(job))

    with scrolling("ending"):
        if history.escalation:
            note = tag("words", text(history.escalation))
            show(said("For the person who takes over"), note)
        else:
            person = "a person who takes the chat over"
            show(bold("Escalate"), f" writes a summary for {person}.")
            safe = "Nothing is discarded until you have chosen."
            show(bold("Close"), f" offers what is worth keeping. {safe}")
            show(hint(NOTHING_TO_KEEP if worker.play else ""))
            facts.learn_when(LaneHandle(worker))
    with toolbar("ending"):
        has_nothing = not (history.transcript or workspace.store.ledger.changes)
        close = partial(start, handoff.offer)
        is_off = worker.busy or has_nothing or bool(worker.play)
        st.button("Close…", type="primary", on_click=close, disabled=is_off)
        is_off = worker.busy or not history.transcript
        st.button("Escalate", on_click=start, args=(handoff.escalate,), disabled=is_off)
        if history.escalation:
            widgets.download("Download", history.escalation, "handover.txt")


def _offer(workspace: Workspace, offered: tuple[Candidate, ...]) -> None:
    worker, last = workspace.chat, len(offered) - 1

    def amend(place: int, name: str, new: Any) -> None:
        worker.submit(Job(lambda chat, _: handoff.amend(chat, place, **{name: new})))
        worker.wait(0.5)

    with scrolling("offer"):
        rest = "The rest is erased, with the transcript, its lanes and its checkpoints."
        show(hint(f"Choose what to keep. {rest} {handoff.UNKEPT}"))
        if (unlisted := last - MAX_LISTED) > 0:
            show(caution(f"{unlisted:,} more are not listed, and will be kept."))
        for i, candidate in enumerate(offered):
            if MAX_LISTED <= i < last:
                continue
            with st.container(horizontal=True, gap="xsmall", key=f"candidate_{i}"):
                on_tick = partial(amend, i, "ticked")
                tick = state.bind(f"keep_{i}", candidate.ticked, on_tick)
                st.checkbox(f"Keep item {i + 1}", label_visibility="collapsed", **tick)
                title = "The outcome" if i == last else handoff.describe(candidate.edit)
                stored = chip("already stored", "facts") if candidate.stored else ""
                source = tag("hint", stored, text(f" From {candidate.source}"))
                show(said(title), source, caution(candidate.doubt))
    # It stays in view, so that nobody keeps a line which they have not seen.
    outcome = str(offered[last].edit.fact.value)
    st.text_area(
        "The outcome, in one line",
        height=90,
        max_chars=handoff.MAX_OUTCOME_CHARACTERS,
        **state.bind("outcome", outcome, partial(amend, last, "line")),
    )
    # Cancel is where Close was, so a double click discards nothing.
    with toolbar("offer_buttons"):
        cancel = Job(lambda chat, _: chat.restore(replace(chat.history, handoff=())))
        st.button("Cancel", on_click=worker.submit, args=(cancel,))
        st.space("stretch")
        close = attempt(workspace.close)
        st.button("Keep these and close", type="primary", on_click=close)
