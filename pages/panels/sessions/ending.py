"""The end of a session: a summary for a person, and the choice of what to keep."""

from functools import partial
from typing import Any

import streamlit as st

from memory.conversation import Conversation
from memory.history import Candidate
from memory.runtime.worker import Job, Live, until_ready
from memory.runtime.workspace import Workspace
from memory.saving import handoff
from memory.saving.closing import UNKEPT
from pages.panels import facts
from pages.panels.markup import chip, message, show, tag, text
from pages.shell import state
from pages.shell.frame import attempt, scrolling, toolbar


def ending(workspace: Workspace) -> None:
    history = workspace.chat.conversation.history
    if history.handoff:
        _offer(workspace, history.handoff)
        return

    def escalate(chat: Conversation, live: Live) -> None:
        until_ready(chat, live)
        handoff.escalate(chat, live.set_status)

    def close(chat: Conversation, live: Live) -> None:
        until_ready(chat, live)
        handoff.offer(chat, live.set_status)

    with scrolling("ending"):
        if history.escalation:
            show(
                tag("said", "For the person who takes over"),
                tag("words", text(history.escalation)),
            )
        else:
            show(
                "<b>Escalate</b> writes a summary for a person who takes the chat over."
            )
            show(
                "<b>Close</b> offers what is worth keeping. Nothing is discarded "
                "until you have chosen."
            )
            facts.learn_when(workspace.chat)
    with toolbar("ending"):
        blocked = workspace.chat.busy or not history.transcript
        st.button(
            "Close…",
            type="primary",
            disabled=blocked,
            on_click=workspace.chat.submit,
            args=(Job(close),),
        )
        st.button(
            "Escalate",
            disabled=blocked,
            on_click=workspace.chat.submit,
            args=(Job(escalate),),
        )
        if history.escalation:
            st.download_button(
                "Download",
                history.escalation,
                "handover.txt",
                "text/plain",
                on_click="ignore",
            )


def _offer(workspace: Workspace, offered: tuple[Candidate, ...]) -> None:
    def amend(place: int, **change: Any) -> None:
        workspace.chat.submit(
            Job(lambda chat, live: handoff.amend(chat, place, **change))
        )
        workspace.chat.wait(0.5)

    def tick(place: int, ticked: bool) -> None:
        amend(place, ticked=ticked)

    def cancel(chat: Conversation, live: Live) -> None:
        chat.set_handoff(())

    with scrolling("offer"):
        hint = (
            "Tick what to keep. The rest is erased, with the transcript, its lanes "
            f"and its checkpoints. {UNKEPT}"
        )
        show(tag("hint", hint))
        for i, candidate in enumerate(offered):
            with st.container(horizontal=True, gap="xsmall", key=f"candidate_{i}"):
                binding = state.bind(f"keep_{i}", candidate.ticked, partial(tick, i))
                st.checkbox(
                    f"Keep item {i + 1}", label_visibility="collapsed", **binding
                )
                title = (
                    "The outcome"
                    if candidate is offered[-1]
                    else handoff.describe(candidate.edit)
                )
                stored = chip("already stored", "facts") if candidate.stored else ""
                source = tag("hint", stored, text(f" From {candidate.source}"))
                show(
                    tag("said", text(title)),
                    source,
                    message(candidate.doubt, "warning"),
                )
        st.text_area(
            "The outcome, in one line",
            height=90,
            max_chars=handoff.MAX_OUTCOME_CHARACTERS,
            label_visibility="collapsed",
            **state.bind(
                "outcome",
                str(offered[-1].edit.fact.value),
                lambda new: amend(len(offered) - 1, line=new),
            ),
        )
    # Cancel is where Close was, so a double click discards nothing.
    with toolbar("offer_buttons"):
        st.button("Cancel", on_click=workspace.chat.submit, args=(Job(cancel),))
        st.space("stretch")
        st.button(
            "Keep these and close", type="primary", on_click=attempt(workspace.close)
        )
