"""The top of every page: what it is for, the presenter switch, and two menus."""

from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from memory.conversation import Conversation
from memory.runtime.jobs import FIRST_LANE, Job, Live, View
from pages.panels import widgets
from pages.panels.in_flight import progress
from pages.panels.markup import (
    alert,
    bare,
    bold,
    hint,
    joined,
    message,
    show,
    table,
    tag,
    text,
)
from pages.panels.playing import back_button, demo_in_play
from pages.shell import frame, in_class, linking, responder, saving, state
from pages.shell.layout import optional, toolbar
from pages.shell.navigation import PAGES
from pages.shell.page import Page

LARGE_TYPE = (Path(__file__).parent / "presenter.css").read_text("utf-8")
# The style sheets look for these marks.
PRESENTING = Markup(f"<style>{LARGE_TYPE}</style><i class='presenting'></i>")
FIGURES = tag("with-figures", name="i")
# In the order in which a beginner meets them.
WORDS = {
    "request, or prompt": "Everything that the app sends to the model for one reply.",
    "token": "A word or a piece of one. Models read text, and are paid, by the token.",
    "context window": "The most tokens that a model can take in one request.",
    "turn": "One message from you, and its reply.",
    "session": "One chat, from its start to its end.",
    "strategy": "The app's rule for which past turns to send.",
    "window, or rolling window": "The last few turns, which are sent word for word. "
    "The app chooses its size. It is not the context window.",
    "Trim": "The strategy that sends only the window.",
    "Summarize": "The strategy that sends the window, and a summary of older turns.",
    "summary": "Notes on older turns. The model writes them, in an extra call.",
    "waiting": "A turn that has left the window and is not yet in the summary. It is "
    "still sent.",
    "retrieval": "Searching older messages, and sending those that match the question.",
    "saved fact": "Something about you that outlasts the session, such as your name.",
    "store": "The file or database that holds the saved facts.",
    "lane": "A copy of a chat, with its own strategy and its own replies.",
    "Quote": "A stand-in for a model, which needs no download. It only quotes the line "
    "of the request that best matches the question.",
}
GLOSSARY = table(("Word", "Meaning"), ([bold(x), text(WORDS[x])] for x in WORDS))


def begin(name: str, view: View = FIRST_LANE) -> Page:
    """A page calls this first. Lessons chooses its lesson between the two steps."""
    page = frame.begin(view)
    draw(page, name)
    return page


def draw(page: Page, name: str, *, has_own_headline: bool = False) -> DeltaGenerator:
    """Returns the place of the page's first sentence."""
    if not state.get("has_followed_link"):
        state.put("has_followed_link", True)
        linking.follow_link(page.workspace)
    presenting, away = bool(state.get("presenter")), state.visiting()
    # In the address, these survive a reload.
    in_address = {"presenter": presenting and "1", "visit": away and state.get("visit")}
    for key, value in in_address.items():
        if value:
            st.query_params[key] = value
        elif key in st.query_params:
            del st.query_params[key]
    headline = st.container(key="headline")
    if not has_own_headline:
        with headline:
            show(tag("purpose", text(PAGES[name])))
    show(alert(state.recall("link_error", "")))
    if page.workspace.busy or page.workspace.chat.history.transcript:
        state.forget("link_error")
    with toolbar("room"):
        in_class.bring_everyone(page, name)
        st.toggle("Presenter", key="presenter", persist_state="session")
        with st.popover("Glossary", type="tertiary"):
            show(GLOSSARY)
        if menu := widgets.open_menu("Class", 520, "class"):
            with menu:
                _class_menu(page, name)
        figures = FIGURES if state.get("figures") else bare("i")
        st.html(PRESENTING + figures if presenting else figures)
    saving.banner(page, state.own_workspace())
    linking.banner(page.workspace)
    in_class.banners(page)
    _copies_left(name)
    _script_banner(page, name)
    if (slot := optional(away)) and away:
        with slot, toolbar("visit"):
            copy = f"This is a copy of “{away.title}”."
            show(text(f"{copy} Your own chat and facts are set aside."))
            if back_to := away.back_to:
                words = "Back to the " + ("room" if back_to == "room" else "lesson")
                st.button(words, on_click=state.leave, args=(back_to,))
            st.button("Back to my own", on_click=state.leave)
    responder.download_banner(page)
    return headline


def _script_banner(page: Page, name: str) -> None:
    """Overview and Compare have this button beside Play, and no room for a banner."""
    play = page.workspace.chat.play
    has_a_player = name == "short_term" and demo_in_play(page.workspace)
    has_room = name in ("short_term", "long_term", "sessions") and not has_a_player
    if (slot := optional(play and has_room)) and play:
        with slot, toolbar("visit_script"):
            scratch = (
                "It has a scratch store, and your own chat and facts are set aside."
            )
            show(text(f"This is the session of “{play.title}”. {scratch}"))
            back_button(page.workspace)


def _copies_left(page: str) -> None:
    def reopen(id: str) -> None:
        state.put("visit", id)
        state.go_to("short_term" if page in ("lessons", "sessions", "room") else "")

    left = list(state.visits_left().items())[-1:]
    if slot := optional(left and not state.visiting()):
        ((id, away),) = left
        with slot, toolbar("visit_left"):
            show(text(f"You typed in a copy of “{away.title}”. It is not saved."))
            st.button("Open it again", on_click=reopen, args=(id,))
            st.button("Discard it", on_click=state.discard_visit, args=(id,))


def _class_menu(page: Page, name: str) -> None:
    query = {"presenter": "1"} if state.get("presenter") else {}
    page.follow_the_chat()
    query |= linking.query_of(page.workspace, name)
    show("A link to this page as it is set. It carries no chat, fact, identity or key.")
    link = f"{st.context.url or ''}?{urlencode(query)}".removesuffix("?")
    st.code(link, language=None, wrap_lines=True)
    if page.workspace.config.class_mode:
        in_class.menu()
    else:  # It shows the host's folders, and starts downloads there.
        _readiness(page)


def _readiness(page: Page) -> None:
    worker = state.per_user("checker", partial(state.new_helper, page.workspace))
    page.watch(worker)
    report: list[str] = state.per_user("readiness", list)

    def run(_: Conversation, live: Live) -> None:
        from memory.activities.readiness import check

        def on_progress(stage: str, fraction: float) -> None:
            live.set_status(f"{stage} ({fraction:.0%} done)" if fraction else stage)

        report.clear()
        for good, line in check(page.workspace.config, on_progress):
            report.append(message(line) if good else alert(line))

    start = partial(worker.submit, Job(run))
    st.button("Check that I am ready for class", on_click=start, disabled=worker.busy)
    show(hint("It fetches any missing model, and computes the demos' answers ahead."))

    def checked() -> str:
        return joined(report) + progress(worker.live) + alert(worker.error)

    page.live(checked, streams=True)
