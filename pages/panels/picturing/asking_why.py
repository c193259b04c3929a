"""A click on a word of a reply asks why the model wrote it."""

from collections.abc import Sequence

import streamlit as st

from memory.models.responder import NO_ODDS
from pages.panels.markup import button, tag
from pages.picture import why
from pages.picture.shown import Shown
from pages.shell import state
from pages.shell.navigation import FOLDER
from pages.shell.page import Page

WANTS_WHAT_IF = "wants what if"


def connect(page: Page) -> None:
    def ask(value: str) -> None:
        call_id, start, stop = value.split()
        place = range(int(start), int(stop))
        for lane in page.chat.lanes:
            for exchange in lane.history.exchanges:
                is_inside = 0 <= place.start < place.stop <= len(exchange.turn.reply)
                if exchange.call.id == call_id and is_inside and not exchange.borrowed:
                    page.workspace.ask_why(exchange, place)
                    return

    page.on("why", ask)
    page.on("close why", lambda _: page.workspace.close_why())
    page.on("what if", lambda _: page.memory.remember(WANTS_WHAT_IF, True))
    if page.follow(lambda: page.memory.recall(WANTS_WHAT_IF, False)):
        state.forget(WANTS_WHAT_IF)
        page.workspace.close_why()
        state.put("insight", "What if")
        st.switch_page(FOLDER / "compare.py")


def place_in(page: Page, shown: Shown) -> range | None:
    """The word that is being asked about, if it is in this lane's reply."""
    inquiry = page.workspace.inquiry
    return (
        inquiry.place if inquiry and _shows(shown, inquiry.exchange.call.id) else None
    )


def panel(page: Page, lanes: Sequence[Shown]) -> str:
    inquiry = page.workspace.inquiry
    if not (inquiry and any(_shows(x, inquiry.exchange.call.id) for x in lanes)):
        return ""
    what_if = tag("buttons", button("Open What if", "what if"))
    return why.panel(inquiry, what_if if inquiry.error == NO_ODDS else "")


def _shows(shown: Shown, call_id: str) -> bool:
    answered = shown.answered
    return bool(answered and answered.call.id == call_id and shown.moment == "sent")
