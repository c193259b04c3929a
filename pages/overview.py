"""Overview: the whole idea on one screen.

One input, two strategies, and only one of them remembers.
"""

import json
from dataclasses import replace

import streamlit as st

from memory.activities.insight.sought import sought
from memory.activities.insight.tracer import verdict
from memory.errors import LabError
from memory.long_term.facts import Facts, current, utc_now
from memory.long_term.file.profile import to_profile
from memory.runtime import script_facts
from memory.runtime.script import Script
from pages.panels import audit, chat, code_word, controls, lane, playing, remember
from pages.panels.markup import chip, heading, message, show, tag, text
from pages.panels.turns import learned_chips, turns
from pages.panels.verdict import verdict_line
from pages.shell import frame, responder, state
from pages.shell.header import header
from pages.shell.navigation import FOLDER

page = frame.begin()
header(page, "overview")
lanes = page.workspace.overview
code_binding = code_word.binding()
script = code_word.script(code_binding["key"])
phrase = playing.phrase_to_trace(lanes, script)
lanes.follow_home()


def send(on: bool) -> None:
    for worker in lanes.workers:
        controls.change(worker, send_facts="auto" if on else "none")


def as_json(whose: str, facts: Facts) -> str:
    known = {
        key: value
        for key, value in to_profile(facts).items()
        if value not in (None, {})
    }
    profile = text(json.dumps(known, ensure_ascii=False))
    return f"{chip(whose)} {tag('raw', profile, name='span')} "


def chosen() -> Script:
    """Whether facts are sent is up to the switch, and not the script."""
    script = code_word.script(code_binding["key"])
    sent = lanes.workers[0].conversation.settings.send_facts
    return replace(script, pinned=script.pinned | {"send_facts": sent})


with frame.toolbar("overview"):
    playing.script_buttons(lanes, chosen, "Play the Secret Code")
    st.button("Start over", on_click=lanes.restart)
    frame.labelled("Code word").text_input(
        "Code word",
        width=190,
        max_chars=80,
        label_visibility="collapsed",
        **code_binding,
    )
    st.space("stretch")
    with frame.secondary("onward"):
        st.page_link(
            FOLDER / "lessons.py",
            label="Go on to lesson 1",
            icon=":material/arrow_forward:",
            query_params={"lesson": "1"},
        )
responder.download_banner(page)

trim = lanes.workers[0]
history = trim.conversation.history
left, right = st.columns(2, gap="xsmall")

with left, frame.panel("overview_window"):
    show(
        heading(
            "Short-term window",
            text(f"the last {controls.describe_window(trim)} before the question"),
        )
    )
    with frame.scrolling("window", from_end=True):
        if history.exchanges and (answering := trim.answering):
            show(*turns(history, answering, last=12, highlight=phrase, brief=True))
        elif history.exchanges[1:]:
            before = replace(history, exchanges=history.exchanges[:-1])
            show(
                *turns(
                    before,
                    history.exchanges[-1].call.context,
                    last=12,
                    highlight=phrase,
                    brief=True,
                )
            )
        elif history.exchanges:
            show(tag("hint", "Empty: nothing came before the first question."))
        else:
            idea = "The model knows only what the app sends with each question. "
            show(
                tag(
                    "intro",
                    idea,
                    "Press <b>Play</b>: two apps are told a code, and only one still "
                    "sends it.",
                )
            )

with right, frame.panel("overview_store"):
    with frame.toolbar("store"):
        show(heading("Long-term store"))
        sends = trim.conversation.settings.send_facts != "none"
        st.toggle("Send it to both lanes", **state.bind("overview_facts", sends, send))
        st.page_link(FOLDER / "long_term.py", label="Edit", icon=":material/edit:")
    with frame.scrolling("store"):
        audit.prompts(page.workspace, "Overview")
        try:
            own = current(page.workspace.store.load(), utc_now())
            theirs = script_facts.facts_in(history, utc_now())
            show(
                as_json("Yours", own),
                as_json("The script's", theirs) if theirs else "",
            )
        except LabError as error:
            show(message(str(error), "error"))
        learned = [
            e.learned
            for e in history.exchanges[-12:]
            if e.learned.edits or e.learned.declined
        ]
        show(*(learned_chips(learned[-1]) if learned else ()))
        remember.buttons(page.workspace, learned[-1:])

for column, worker in zip(st.columns(2, gap="xsmall"), lanes.workers, strict=True):
    name, past = worker.conversation.settings.strategy, worker.conversation.history
    turn_id = len(past.transcript)
    with column, frame.panel(f"overview_lane_{name}"):
        title = (
            f"{name.capitalize()} "
            f"{'sent' if turn_id or worker.answering else 'will send'} this"
        )
        show(heading(title, lane.status(worker, turn_id, phrase)))
        lane.request_and_reply(page, lanes, worker, name, turn_id, phrase)
        asked = sought(past, turn_id) if turn_id and not worker.replying else ""
        show(verdict_line(verdict(past, turn_id, asked), asked) if asked else "")

chat.message_box(
    page,
    "Or tell both lanes a secret of your own, chat a little, then ask for it",
    lanes,
)
page.finish()
