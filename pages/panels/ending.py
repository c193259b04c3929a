"""The end of a session: a summary for a person, and the choice of what to keep."""

from dataclasses import replace

import streamlit as st

from memory.conversation import Conversation
from memory.history import Candidate
from memory.lab import Lab
from memory.sessions import handoff
from memory.words import mentions
from memory.worker import Job, Live, until_ready
from pages.panels import facts, state
from pages.panels.frame import attempt, scrolling, toolbar
from pages.panels.markup import chip, message, show, tag, text


def ending(lab: Lab) -> None:
    history = lab.chat.conversation.history
    if history.handoff:
        _offer(lab, history.handoff)
        return

    def escalate(chat: Conversation, live: Live) -> None:
        until_ready(chat, live)
        handoff.escalate(chat, live.set_status)

    def close(chat: Conversation, live: Live) -> None:
        until_ready(chat, live)
        handoff.offer(chat, live.set_status)

    with scrolling("ending"):
        if history.escalation:
            show(tag("said", "For the person who takes over"), tag("words", text(history.escalation)))
        else:
            show("<b>Escalate</b> writes a summary for a person who takes the chat over.")
            show("<b>Close</b> offers what is worth keeping. Nothing is discarded until you have chosen.")
            facts.learn_when(lab.chat)
    with toolbar("ending"):
        blocked = lab.chat.busy or not history.transcript
        st.button("Escalate", disabled=blocked, on_click=lab.chat.submit, args=(Job(escalate),))
        st.button("Close…", type="primary", disabled=blocked, on_click=lab.chat.submit, args=(Job(close),))
        if history.escalation:
            st.download_button(
                "Download", history.escalation, "handover.txt", "text/plain", on_click="ignore"
            )


def _offer(lab: Lab, offered: tuple[Candidate, ...]) -> None:
    name, outcome = f"keep_{offered[-1].edit.fact.id}", str(offered[-1].edit.fact.value)

    def chosen() -> list[int]:
        return [i for i, c in enumerate(offered) if state.recall(f"{name}_{i}", not c.doubt)]

    def close() -> None:
        lab.close(chosen(), state.recall(f"{name}_line", outcome))

    def cancel(chat: Conversation, live: Live) -> None:
        chat.history = replace(chat.history, handoff=())

    with scrolling("offer"):
        show(
            tag(
                "hint", "Tick what to keep. The transcript, its lanes and its checkpoints are then discarded."
            )
        )
        for i, candidate in enumerate(offered):
            with st.container(horizontal=True, gap="xsmall", key=f"candidate_{i}"):
                binding = state.remembered(f"{name}_{i}", not candidate.doubt)[1]
                st.checkbox(f"Keep item {i + 1}", label_visibility="collapsed", **binding)
                show(
                    tag(
                        "said",
                        text("The outcome" if candidate is offered[-1] else handoff.describe(candidate.edit)),
                    ),
                    tag(
                        "hint",
                        chip("already stored", "facts") if candidate.stored else "",
                        text(f" From {candidate.source}"),
                    ),
                    message(candidate.doubt, "warning"),
                )
        st.text_area(
            "The outcome, in one line",
            height=90,
            max_chars=handoff.MAX_OUTCOME_CHARACTERS,
            label_visibility="collapsed",
            **state.remembered(f"{name}_line", outcome)[1],
        )
        dropped = [str(c.edit.fact.value) for i, c in enumerate(offered[:-1]) if i not in chosen()]
        leaked = [value for value in dropped if mentions(state.recall(f"{name}_line", outcome), value)]
        if leaked and len(offered) - 1 in chosen():
            show(message(f"The outcome still says “{leaked[0]}”, which you have unticked.", "warning"))
    with toolbar("offer_buttons"):
        st.button("Keep these and close", type="primary", on_click=attempt(close))
        st.button("Cancel", on_click=lab.chat.submit, args=(Job(cancel),))
