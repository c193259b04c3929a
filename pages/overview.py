"""Overview: one chat goes to two strategies, and only one of them remembers."""

import json
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.long_term.file.profile import is_blank, to_profile
from memory.runtime.playing import play
from pages.panels import chat, deciding, playing, widgets
from pages.panels.markup import alert, message, show, tag, text
from pages.panels.overview import lanes as both
from pages.panels.overview import picture
from pages.panels.overview.replies import Replies
from pages.shell import frame, header, layout, state
from pages.shell.navigation import FOLDER

NEXT_DAY = "Yesterday's chat is gone. The saved facts are left, and are switched on."

page = header.begin("overview")
lanes = page.workspace.overview
code_binding = state.bind("secret_code", both.code_word(), both.choose_code_word)
script = both.code_script(code_binding["key"])
last_learned = [exchange.learned for exchange in lanes.leader.history.exchanges[-1:]]


def play_lines(count: int) -> None:
    """The word in the box may have been typed just before the click."""
    script = both.code_script(code_binding["key"])
    # Settings that were chosen for an empty chat stay. Otherwise it starts afresh.
    play(lanes, script, count, pin=bool(lanes.said))


def act(name: str, number: int) -> None:
    match name:
        case "window":
            both.set_window(lanes, number)
        case "facts":
            both.send_facts(lanes, bool(number))
        case "next line":
            play_lines(1)
        case "overrule":
            for offer in deciding.offers(page.workspace, last_learned)[number:][:1]:
                offer.accept()


def remark() -> str:
    if not (said := lanes.expected):
        return "Press Play. The model is told a code, and is asked for it three turns later."
    return NEXT_DAY if said[0].script == both.TOMORROW else ""


def store() -> str:
    try:
        pairs = to_profile(both.saved_facts(lanes)).items()
        known = {key: value for key, value in pairs if not is_blank(value)}
        facts = tag("raw", text(json.dumps(known, ensure_ascii=False)))
    except LabError as error:
        facts = alert(error)
    is_on = lanes.workers[0].settings.send_facts != "none"
    checked = 'data-n="0" checked' if is_on else 'data-n="1"'
    box = f'<input type="checkbox" data-do="facts" {checked}>'
    parts = [tag("title", "Saved facts (long-term memory, as JSON)"), facts]
    for offer in deciding.offers(page.workspace, last_learned)[:1]:
        button = picture.button(offer.label, "overrule")
        parts.append(tag("hint", button, " ", text(offer.about)))
    return "".join(parts) + tag("", box, "Add these to both requests", name="label")


with layout.toolbar("overview"):
    playing.script_buttons(lanes, script, play_lines, "Play the Secret Code")
    sleep = frame.attempt(both.come_back_tomorrow, lanes)
    icon = ":material/bedtime:"
    st.button("Come back tomorrow", icon=icon, on_click=sleep, disabled=not lanes.said)
    st.space("stretch")
    with layout.secondary("onward"):
        with layout.labelled("Code word"):
            widgets.line("Code word", width=170, max_chars=80, **code_binding)
        start_over = partial(both.start_over, lanes, script)
        st.button("Start over", type="tertiary", on_click=start_over)
        lessons = FOLDER / "lessons.py"
        st.page_link(lessons, label="Lesson 1 →", query_params={"lesson": "1"})

shown = [both.Shown.of(worker, script.lines[0]) for worker in lanes.workers]
phrase = playing.phrase_to_trace(lanes, script)
with layout.panel("picture"):
    with st.container(key="fill_picture"):
        picture.draw(picture.grid(shown, store(), remark(), phrase), frame.attempt(act))
    page.live(Replies(shown, phrase))
    show(*dict.fromkeys(message(worker.notice) for worker in lanes.workers))
    for worker in lanes.workers:
        chat.trouble(page, lanes, worker, worker.settings.strategy)
    deciding.prompts(page.workspace, "Overview")

chat.message_box(page, "Tell it something, chat, then ask for it", lanes)
page.finish()
