"""Overview: the whole idea on one screen.

One input, two strategies, and only one of them remembers.
"""

import json
from dataclasses import replace

import streamlit as st

from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import verdict
from memory.errors import LabError
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.file.profile import to_profile
from memory.runtime import script_facts
from memory.runtime.script import Script
from pages.panels import (
    audit,
    chat,
    code_word,
    controls,
    lane,
    playing,
    remember,
    widgets,
)
from pages.panels.markup import alert, chip, heading, hint, show, tag, text
from pages.panels.turns import learned_chips, turns
from pages.panels.verdict import verdict_line
from pages.shell import frame, layout, responder
from pages.shell.header import header
from pages.shell.navigation import FOLDER

INTRO = (
    "The model knows only what the app sends with each question. "
    "Press <b>Play</b>: two apps are told a code, and only one still sends it."
)

page = frame.begin()
header(page, "overview")
lanes = page.workspace.overview
code_binding = code_word.binding()
script = code_word.script(code_binding["key"])
phrase = playing.phrase_to_trace(lanes, script)


def as_json(whose: str, facts: Facts) -> str:
    pairs = to_profile(facts).items()
    known = {key: value for key, value in pairs if value not in (None, {})}
    profile = text(json.dumps(known, ensure_ascii=False))
    return f"{chip(whose)} {tag('raw', profile, name='span')} "


def chosen() -> Script:
    """Whether facts are sent is up to the switch, and not the script."""
    script = code_word.script(code_binding["key"])
    sent = lanes.workers[0].settings.send_facts
    return replace(script, pinned=script.pinned | {"send_facts": sent})


with layout.toolbar("overview"):
    playing.script_buttons(lanes, chosen, "Play the Secret Code")
    st.button("Start over", on_click=lanes.restart)
    with layout.labelled("Code word"):
        widgets.line("Code word", width=190, max_chars=80, **code_binding)
    st.space("stretch")
    with layout.secondary("onward"):
        st.page_link(
            FOLDER / "lessons.py",
            label="Go on to lesson 1",
            icon=":material/arrow_forward:",
            query_params={"lesson": "1"},
        )
responder.download_banner(page)

trim = lanes.workers[0]
history = trim.history
left, right = st.columns(2, gap="xsmall")

with left, layout.panel("overview_window"):
    size = f"the last {controls.describe_window(trim)} before the question"
    show(heading("Short-term window", text(size)))
    with layout.scrolling("window", from_end=True):
        if history.exchanges and (answering := trim.answering):
            show(*turns(history, answering, 12, phrase, brief=True))
        elif history.exchanges[1:]:
            before = replace(history, exchanges=history.exchanges[:-1])
            sent = history.exchanges[-1].call.context
            show(*turns(before, sent, 12, phrase, brief=True))
        elif history.exchanges:
            show(hint("Empty: nothing came before the first question."))
        else:
            show(tag("intro", INTRO))

with right, layout.panel("overview_store"):
    with layout.toolbar("store"):
        show(heading("Long-term store"))
        sends = controls.sends_facts(lanes.workers, "overview_facts")
        st.toggle("Send it to both lanes", **sends)
        st.page_link(FOLDER / "long_term.py", label="Edit", icon=":material/edit:")
    with layout.scrolling("store", from_end=True):
        try:
            own = current(page.workspace.store.load(), utc_now())
            theirs = script_facts.facts_in(history, utc_now())
            show(
                as_json("Yours", own), as_json("The script's", theirs) if theirs else ""
            )
        except LabError as error:
            show(alert(error))
        recent = [exchange.learned for exchange in history.exchanges[-12:]]
        learned = [each for each in recent if each.edits or each.declined]
        show(*(learned_chips(learned[-1]) if learned else ()))
        remember.buttons(page.workspace, learned[-1:])
        audit.prompts(page.workspace, "Overview")

for column, worker in zip(st.columns(2, gap="xsmall"), lanes.workers, strict=True):
    name, past = worker.settings.strategy, worker.history
    turn_id = len(past.transcript)
    with column, layout.panel(f"overview_lane_{name}"):
        verb = "sent" if turn_id or worker.answering else "will send"
        title = f"{name.capitalize()} {verb} this"
        show(heading(title, lane.status(worker, turn_id, phrase)))
        lane.request_and_reply(page, lanes, worker, name, turn_id, phrase)
        is_answered = turn_id and not (worker.replying or worker.error)
        asked = asked_for(past, turn_id) if is_answered else ""
        show(verdict_line(verdict(past, turn_id, asked), asked) if asked else "")

invitation = "Or tell both lanes a secret of your own, chat a little, then ask for it"
chat.message_box(page, invitation, lanes)
page.finish()
