"""The conversation panel, and the box to type in."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from memory.runtime import playing
from memory.runtime.script import Script
from memory.text.words import counted
from pages.panels import deciding
from pages.panels.chosen import Chosen
from pages.panels.in_flight import in_flight
from pages.panels.markup import button, heading, hint, message, show, tag, text
from pages.panels.trouble import trouble
from pages.panels.turns import turns
from pages.shell import identity, responder, saving, state
from pages.shell.frame import attempt
from pages.shell.layout import optional, scrolling, toolbar
from pages.shell.page import Page

TURNS_SHOWN = 40


def conversation(
    page: Page,
    chosen: Callable[[], Chosen],
    suggestions: Script | Sequence[str],
    title: str = "Conversation",
    highlight: str = "",
) -> None:
    """Its marks are about the `chosen` request, as the panel beside it is."""
    history, status = page.chat.first.history, saving.status()
    shown = state.recall("turns_shown", TURNS_SHOWN)

    def top() -> str:
        lane = page.chat.first
        count = len(lane.history.transcript)
        aside = text(counted(count, "turn")) + (status if count else "")
        return heading(title, aside) + message(lane.settings.welcome)

    def past() -> str:
        lane, request = page.chat.first, chosen()
        asked = request.logged.turn_id if request.logged else 0
        asked = lane.turn_in_hand if request.is_on_its_way else asked
        about = (lane.history, request.request, asked, shown, highlight)
        return "".join(turns(*about, with_learning=page.chat.sends_facts))

    def latest() -> str:
        chat = page.chat
        return in_flight(chat.first, chat.waiting) + message(chat.notice)

    page.live(top)
    with scrolling("chat", from_end=True):
        if slot := optional(len(history.transcript) > shown):
            more = partial(state.remember, "turns_shown", shown * 4)
            slot.button("Show earlier turns", type="tertiary", on_click=more)
        page.live(past)
        with st.container(key="at_rest", gap="xsmall"):
            learned = [exchange.learned for exchange in history.exchanges[-1:]]
            deciding.overrule_buttons(page.workspace, learned * page.chat.sends_facts)
        page.live(latest, streams=True)
        with st.container(key="at_rest_suggestion", gap="xsmall"):
            _suggest(page, suggestions)
    trouble(page)
    deciding.prompts(page)


def _suggest(page: Page, offered: Script | Sequence[str]) -> None:
    """The next line, until the student says something of their own."""
    workspace, past = page.workspace, page.chat.first.history.transcript
    lines = offered.lines if isinstance(offered, Script) else offered
    asked = {turn.question for turn in past[-TURNS_SHOWN:]}
    following = next((line for line in lines if line not in asked), "")
    is_following = not past or past[-1].question in lines
    if slot := optional(following and is_following and not page.chat.error):
        with slot:
            words = "Try this next:" if past else "Type a message below, or try this:"
            show(hint(words))
            say = attempt(page.say, following)
            # A script has a session of its own, so it does not start in mid-chat.
            if isinstance(offered, Script) and (
                not past or playing.place(workspace.chat, offered)
            ):
                lanes = [lane.settings for lane in workspace.chat.lanes]
                say = attempt(playing.play, workspace, offered, 1, page.view, lanes)
            st.button(following, key="suggestion", on_click=say, wrap=True)


def message_box(page: Page, placeholder: str) -> None:
    # The box measures its line once, so Presenter's larger type needs a new box.
    key = "message_large" if state.get("presenter") else "message_usual"

    def submit() -> None:
        """message_box.js sends most messages, and leaves a very long one to this."""
        if identity.is_current(state.workspaces()):  # The class may have been wiped.
            page.say(state.get(key))

    page.on("stop", lambda _: page.workspace.stop())
    # Inside a container the box stays where it is put, and the page does not jump to
    # its end.
    with toolbar("message"):
        st.chat_input(placeholder, key=key, on_submit=attempt(submit))
        page.live(partial(_recovery, page), width="content")
        responder.picker(page)


def _recovery(page: Page) -> str:
    has_a_message = page.chat.first.history.transcript or page.workspace.chat.unsent
    is_off = page.workspace.busy or not has_a_message
    buttons = [
        button("Take back", "say", "/undo", kind="take-back", disabled=is_off),
        button("Ask again", "say", "/again", disabled=is_off),
        button("Stop", "stop") if page.workspace.busy else "",
    ]
    return tag("buttons", *buttons)
