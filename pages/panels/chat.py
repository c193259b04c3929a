"""The conversation panel, the box to type in, and messages that did not become turns."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from memory.runtime import playing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.runtime.worker import Worker
from memory.short_term.strategies import strategy_of
from memory.text.words import counted
from pages.panels import deciding
from pages.panels.chosen import Chosen
from pages.panels.in_flight import in_flight
from pages.panels.markup import alert, caution, heading, hint, message, show, tag, text
from pages.panels.turns import turns
from pages.shell import identity, responder, saving, state
from pages.shell.frame import Page, attempt
from pages.shell.layout import optional, scrolling, toolbar

TURNS_SHOWN = 40
UNSENT_CHARACTERS = 2000


def conversation(
    page: Page,
    chosen: Chosen,
    suggestions: Script | Sequence[str],
    title: str = "Conversation",
    highlight: str = "",
) -> None:
    """Its marks are about the `chosen` request, as the panel beside it is."""
    worker, history = page.workspace.chat, chosen.chat.history
    shown = state.recall("turns_shown", TURNS_SHOWN)
    count = counted(len(history.transcript), "turn")
    show(heading(title, text(count), saving.status() if history.transcript else ""))
    show(message(worker.settings.welcome))
    with scrolling("chat", from_end=True):
        if slot := optional(len(history.transcript) > shown):
            more = partial(state.remember, "turns_shown", shown * 4)
            slot.button("Show earlier turns", type="tertiary", on_click=more)
        live, asked = worker.live, chosen.logged.turn_id if chosen.logged else 0
        if chosen.is_on_its_way and live:
            asked = len(history.transcript) + (not live.again)
        about = (history, chosen.request, asked, shown, highlight)
        show(*turns(*about, with_learning=page.sends_facts))
        learned = [exchange.learned for exchange in history.exchanges[-1:]]
        can_overrule = page.sends_facts and not worker.replying
        deciding.overrule_buttons(page.workspace, learned if can_overrule else [])
        page.live(lambda: in_flight(worker, history))
        show(message(worker.notice))
        _suggest(page, suggestions)
    trouble(page, page.workspace.single, worker, "chat")
    deciding.prompts(page.workspace)


def _suggest(page: Page, offered: Script | Sequence[str]) -> None:
    """The next line, until the student says something of their own."""
    workspace = page.workspace
    past = workspace.chat.history.transcript
    lines = offered.lines if isinstance(offered, Script) else offered
    asked = {turn.question for turn in past[-TURNS_SHOWN:]}
    following = next((line for line in lines if line not in asked), "")
    is_following = not past or past[-1].question in lines
    is_free = not (workspace.chat.busy or workspace.chat.error)
    if slot := optional(following and is_following and is_free):
        with slot:
            words = "Try this next:" if past else "Type a message below, or try this:"
            show(hint(words))
            say = partial(page.say, following)
            if isinstance(offered, Script):
                say = partial(playing.play_line, workspace.single, offered)
            st.button(following, key="suggestion", on_click=say, wrap=True)


def message_box(page: Page, placeholder: str, lanes: Lanes | None = None) -> None:
    def submit() -> None:
        # The class's data may have been wiped since the page was drawn.
        if identity.is_current(state.workspaces()):
            page.say(state.get("message"), lanes)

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
        run = attempt(page.say, f"/{name}", lanes)
        st.button(words, key=f"command_{name}", on_click=run, disabled=blocked)
    st.button("Stop", key="command_stop", on_click=lanes.stop, disabled=not busy)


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
    """A message stays until it is sent or discarded. No button acts on a later one."""
    listed = lanes.unsent
    items = [tag("unsent", text(each.text[:UNSENT_CHARACTERS])) for each in listed]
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
