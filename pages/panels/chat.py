"""The conversation panel, and the box to type in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed, Unavailable
from memory.long_term.store import Snapshot
from memory.runtime import playing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.text.words import counted
from pages.panels import audit, remember, unsent
from pages.panels.in_flight import in_flight
from pages.panels.markup import heading, hint, message, show, text
from pages.panels.turns import turns
from pages.shell import identity, responder, saving, state
from pages.shell.frame import Page, attempt
from pages.shell.layout import optional, scrolling, toolbar

TURNS_SHOWN = 40


def preview(chat: Conversation, question: str = "") -> tuple[Context, str]:
    """The next request, and any error.

    If the memory file or the student's strategy is broken, it is made without that.
    """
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
    """Retrieval depends on the question, so its last request says more than its next."""
    last = [exchange.settings for exchange in worker.history.exchanges[-1:]]
    return worker.settings.strategy == "retrieve" and last == [worker.settings]


def conversation(
    page: Page,
    suggestions: Script | Sequence[str],
    title: str = "Conversation",
    question: str = "",
    highlight: str = "",
) -> None:
    worker, history = page.workspace.chat, page.workspace.chat.history
    shown = state.recall("turns_shown", TURNS_SHOWN)
    count = counted(len(history.transcript), "turn")
    show(heading(title, text(count), saving.status() if history.transcript else ""))
    show(message(worker.settings.welcome))
    with scrolling("chat", from_end=True):
        if slot := optional(len(history.transcript) > shown):
            more = partial(state.remember, "turns_shown", shown * 4)
            slot.button("Show earlier turns", type="tertiary", on_click=more)
        if answering := worker.answering:
            show(*turns(history, answering, shown, highlight))
        elif shows_last_request(worker):
            sent = history.exchanges[-1].call.context
            show(*turns(history, sent, shown, highlight, latest_is_question=True))
        else:
            coming = preview(worker.conversation, question)[0]
            show(*turns(history, coming, shown, highlight))
        learned = [exchange.learned for exchange in history.exchanges[-1:]]
        remember.buttons(page.workspace, [] if worker.replying else learned)
        page.live(lambda: in_flight(worker, history))
        show(message(worker.notice))
        _suggest(page.workspace, suggestions)
    unsent.trouble(page.workspace.single, worker, "chat")
    audit.prompts(page.workspace)


def _suggest(workspace: Workspace, offered: Script | Sequence[str]) -> None:
    """The next line, until the student says something of their own."""
    past = workspace.chat.history.transcript
    lines = offered.lines if isinstance(offered, Script) else offered
    asked = {turn.question for turn in past[-TURNS_SHOWN:]}
    following = next((line for line in lines if line not in asked), "")
    is_following = not past or past[-1].question in lines
    is_free = not (workspace.chat.busy or workspace.chat.error)
    if slot := optional(following and is_following and is_free):
        with slot:
            show(
                hint("Try this next:" if past else "Type a message below, or try this:")
            )
            say = partial(workspace.say, following)
            if isinstance(offered, Script):
                say = partial(playing.play_line, workspace.single, offered)
            st.button(following, key="suggestion", on_click=say, wrap=True)


def message_box(page: Page, placeholder: str, lanes: Lanes | None = None) -> None:
    def submit() -> None:
        # The class's data may have been wiped since the page was drawn.
        if identity.is_current(state.workspaces()):
            page.workspace.say(state.get("message"), lanes)

    # Inside a container the box stays where it is put, and the page does not jump to
    # its end.
    with toolbar("message"):
        st.chat_input(placeholder, key="message", on_submit=attempt(submit))
        _recovery(page, lanes or page.workspace.single)
        responder.picker(page)


def _recovery(page: Page, lanes: Lanes) -> None:
    busy = lanes.busy
    blocked = busy or not (lanes.leader.history.transcript or lanes.unsent)
    for name, words in (("undo", "Take back"), ("again", "Ask again")):
        run = attempt(page.workspace.say, f"/{name}", lanes)
        st.button(words, key=f"command_{name}", on_click=run, disabled=blocked)
    st.button("Stop", key="command_stop", on_click=lanes.stop, disabled=not busy)
