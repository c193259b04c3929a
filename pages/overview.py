"""Overview: one chat goes to two strategies, and only one of them remembers."""

import json

import streamlit as st

from memory.errors import LabError
from memory.long_term.facts import current, utc_now
from memory.long_term.file.profile import is_blank, to_profile
from memory.runtime import playing
from pages.panels import chat, controls, deciding, widgets
from pages.panels.markup import alert, button, hint, message, tag, text
from pages.panels.overview import lanes as both
from pages.panels.overview import picture
from pages.panels.overview.replies import Replies
from pages.panels.playing import phrase_to_trace, script_buttons
from pages.panels.trouble import trouble
from pages.shell import header, layout, state
from pages.shell.frame import attempt
from pages.shell.navigation import FOLDER

FIRST_LINE = (
    "Press Play. The model is told a code, and is asked for it three turns later."
)
NEXT_DAY = "Yesterday's chat is gone. The saved facts are left, and are switched on."

page = header.begin("overview", both.VIEW)
workspace = page.workspace
code_binding = state.bind("secret_code", both.code_word(), both.choose_code_word)
script = both.code_script(code_binding["key"])


def play_lines(count: int) -> None:
    """The word in the box may have been typed just before the click."""
    script = both.code_script(code_binding["key"])
    playing.play(workspace, script, count, page.view, both.pair(workspace, script))


def shown() -> list[both.Shown]:
    return [both.Shown.of(lane, script.lines[0]) for lane in page.chat.lanes]


def phrase() -> str:
    return phrase_to_trace(page.chat, script)


def offers() -> list[deciding.Offer]:
    last = page.chat.first.history.exchanges[-1:]
    return deciding.offers(workspace, [exchange.learned for exchange in last])


def overrule(about: str) -> None:
    for offer in [offer for offer in offers() if offer.about == about][:1]:
        offer.accept()


def remark() -> str:
    if not page.chat.said:
        return FIRST_LINE
    first = page.chat.first.history.exchanges[:1]
    return NEXT_DAY if any(each.script == playing.TOMORROW for each in first) else ""


def store() -> str:
    try:
        pairs = to_profile(current(workspace.store.load(), utc_now())).items()
        known = {key: value for key, value in pairs if not is_blank(value)}
        facts = tag("raw", text(json.dumps(known, ensure_ascii=False)))
    except LabError as error:
        facts = alert(error)
    is_on = controls.is_sending_facts(page.chat.first.settings)
    checked = 'data-value="" checked' if is_on else 'data-value="on"'
    box = f'<input type="checkbox" data-do="facts" {checked}>'
    parts = [tag("title", "Saved facts (long-term memory, as JSON)"), facts]
    sent = (each.request for each in page.once(shown) if each.is_sent)
    if not is_on and any("facts" in request.tokens_by_source() for request in sent):
        parts.append(hint("The last message was sent with them, from another page."))
    for offer in offers()[:1]:
        accept = button(offer.label, "overrule", offer.about)
        parts.append(tag("hint", accept, " ", text(offer.about)))
    return "".join(parts) + tag("", box, "Add these to both requests", name="label")


def grid() -> str:
    return picture.grid(page.once(shown), store(), remark(), page.once(phrase))


def replies() -> Replies:
    return Replies(page.once(shown), page.once(phrase))


page.on("window", lambda turns: both.set_window(workspace.chat, int(turns)))
page.on("facts", lambda is_on: controls.send_facts(workspace.chat, bool(is_on)))
page.on("overrule", overrule)

with layout.toolbar("overview"):
    script_buttons(page, script, play_lines, "Play the Secret Code")
    sleep = attempt(playing.come_back_tomorrow, workspace, page.view)
    is_empty = page.follow(lambda: not page.chat.said)
    icon = ":material/bedtime:"
    st.button("Come back tomorrow", icon=icon, on_click=sleep, disabled=bool(is_empty))
    st.space("stretch")
    with layout.secondary("onward"):
        with layout.labelled("Code word"):
            widgets.line("Code word", width=170, max_chars=80, **code_binding)
        start_over = attempt(both.start_over, workspace, script)
        st.button("Start over", type="tertiary", on_click=start_over)
        lessons = FOLDER / "lessons.py"
        st.page_link(lessons, label="Lesson 1 →", query_params={"lesson": "1"})

with layout.panel("picture"):
    with st.container(key="fill_picture"):
        page.live(grid, kind="picture", height="stretch")
    page.live(lambda: page.once(replies)() + message(page.chat.notice), streams=True)
    trouble(page)
    deciding.prompts(page)

chat.message_box(page, "Tell it something, chat, then ask for it")
page.finish()
