"""The conversation panel, and the box to type in."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed, Unavailable
from memory.long_term.store import Snapshot
from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.text.words import counted
from pages.panels import audit, remember, unsent
from pages.panels.markup import heading, message, show, tag, text
from pages.panels.turns import in_flight, turns
from pages.shell import identity, responder, saving, state
from pages.shell.frame import Page, attempt, optional, scrolling, toolbar

TURNS_SHOWN = 40


def next_context(worker: Worker, question: str = "") -> tuple[Context, str]:
    """The next request.

    If the memory file or the student's strategy is broken, the request without it, and
    the error.
    """
    return preview(worker.conversation, question)


def preview(chat: Conversation, question: str = "") -> tuple[Context, str]:
    try:
        return chat.build_context(question), ""
    except StrategyFailed as error:
        rest = replace(chat, settings=replace(chat.settings, strategy="none"))
        return preview(rest, question)[0], str(error)
    except LabError as error:
        without = preview(replace(chat, store=Snapshot()), question)[0]
        # The banner says when storage is down.
        return without, "" if isinstance(error, Unavailable) else str(error)


def shows_last_request(worker: Worker) -> bool:
    """What is retrieved depends on the question, so the last request says more than a
    next one with none.
    """
    chat = worker.conversation
    return chat.settings.strategy == "retrieve" and any(
        e.settings == chat.settings for e in chat.history.exchanges[-1:]
    )


def conversation(
    page: Page,
    suggestions: Sequence[str],
    title: str = "Conversation",
    question: str = "",
    highlight: str = "",
    scripted: bool = False,
) -> None:
    worker = page.workspace.chat
    history = worker.conversation.history
    shown = state.recall("turns_shown", TURNS_SHOWN)
    count = counted(len(history.transcript), "turn")
    show(heading(title, text(count), saving.status() if history.transcript else ""))
    show(message(worker.conversation.settings.welcome))
    with scrolling("chat", from_end=True):
        if slot := optional(len(history.transcript) > shown):
            slot.button(
                "Show earlier turns",
                type="tertiary",
                on_click=state.remember,
                args=("turns_shown", shown * 4),
            )
        if answering := worker.answering:
            show(*turns(history, answering, shown, highlight))
        elif shows_last_request(worker):
            show(
                *turns(
                    history,
                    history.exchanges[-1].call.context,
                    shown,
                    highlight,
                    latest_is_question=True,
                )
            )
        else:
            show(*turns(history, next_context(worker, question)[0], shown, highlight))
        remember.buttons(
            page.workspace,
            [] if worker.replying else [e.learned for e in history.exchanges[-1:]],
        )
        page.live(lambda: in_flight(worker, history))
        show(message(worker.notice))
        said = {turn.question for turn in history.transcript[-TURNS_SHOWN:]}
        following = [line for line in suggestions if line not in said]
        following_on = not said or history.transcript[-1].question in suggestions
        if slot := optional(
            following and following_on and not (worker.busy or worker.error)
        ):
            with slot:
                show(
                    tag(
                        "hint",
                        "Try this next:"
                        if said
                        else "Type a message below, or try this:",
                    )
                )
                st.button(
                    following[0],
                    key="suggestion",
                    on_click=page.workspace.say,
                    args=(following[0],),
                    kwargs={"scripted": scripted},
                    wrap=True,
                )
    unsent.trouble(worker, "chat")
    unsent.set_aside(page.workspace)
    audit.prompts(page.workspace)


def message_box(page: Page, placeholder: str, lanes: Lanes | None = None) -> None:
    def submit() -> None:
        # The class's data may have been wiped since the page was drawn.
        if identity.is_current(state.workspaces()):
            page.workspace.say(state.widget("message"), lanes)

    # Inside a container the box stays where it is put, and the page does not jump to
    # its end.
    with toolbar("message"):
        st.chat_input(placeholder, key="message", on_submit=attempt(submit))
        _recovery(page, lanes)
        responder.picker(page)


def _recovery(page: Page, lanes: Lanes | None) -> None:
    workers = lanes.workers if lanes else [page.workspace.chat]
    busy = any(worker.busy for worker in workers)
    idle_with_a_turn = not busy and any(
        w.conversation.history.transcript or w.unsent for w in workers
    )

    def stop() -> None:
        for worker in workers:
            worker.stop()

    def command(name: str, label: str) -> None:
        run = attempt(lambda: page.workspace.say(name, lanes))
        st.button(
            label,
            key=f"command_{name[1:]}",
            on_click=run,
            disabled=not idle_with_a_turn,
        )

    command("/undo", "Take back")
    command("/again", "Ask again")
    st.button("Stop", key="command_stop", on_click=stop, disabled=not busy)
