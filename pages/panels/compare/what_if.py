"""Ask a past question again with a different context, and compare any two requests."""

from collections.abc import Mapping
from functools import partial
from secrets import token_hex

import streamlit as st

from memory.activities.insight import what_if
from memory.context import Context
from memory.conversation import Conversation
from memory.history import Exchange
from memory.runtime.jobs import Job, Live
from memory.runtime.leaving_out import Part, parts_of
from memory.runtime.snapshot import Lane
from memory.runtime.worker import Worker
from pages.panels import controls, widgets
from pages.panels.in_flight import working
from pages.panels.markup import alert, difference, heading, hint, message, show, tag
from pages.picture import calls
from pages.picture.calls import answered
from pages.shell import state
from pages.shell.layout import bring_into_view, toolbar
from pages.shell.page import Page


def what_if_panel(
    page: Page, lanes: Mapping[str, Lane], turn_id: int, phrase: str
) -> None:
    names = [
        name
        for name, lane in lanes.items()
        if turn_id and not lane.history.exchanges[turn_id - 1].borrowed
    ]
    if not names:
        later = "you can ask it again here with a different context"
        show(hint(f"Once a question has been answered, {later}."))
        return
    with toolbar("what_if"):
        st.markdown(f"Ask turn {turn_id} of", width="content")
        lane = widgets.pick("Lane to ask again", names, width=190)
        chat = lanes[lane].conversation
        exchange = chat.history.exchanges[turn_id - 1]
        options = _options(exchange)
        choice = widgets.pick("What to change", list(options), width=330)
        ask = partial(_ask, page, chat, exchange, choice, options[choice])
        st.button("Ask again", type="primary", on_click=ask)
    asked = state.recall("what_if", None)
    if asked and asked[0] in page.workspace.what_ifs:
        worker, exchange, choice, number = asked
        with st.container(key="what_if_answer"):
            page.live(lambda: _result(worker, exchange, choice, phrase), streams=True)
        bring_into_view("what_if_answer", f"{number} {worker.busy}")
    else:
        fork = "It runs on a fork, so the lanes are not touched."
        show(hint(f"{fork} Choose the turn above the lanes."))


def two_requests(lanes: Mapping[str, Lane]) -> None:
    requests: dict[str, Context] = {}
    for lane in lanes:
        for name, call in calls.named(lanes[lane].history).items():
            requests[f"{lane}: {name}"] = call.context
    names = list(requests)
    if len(names) < 2:
        later = "you can see here what changed between them"
        show(hint(f"Once there are two requests, {later}."))
        return
    # It opens on the last request of two lanes, or else on one lane's last two.
    replies = [i for i, name in enumerate(names) if requests[name].purpose == "reply"]
    first, *others = replies or [0]
    elsewhere = [i for i in others if names[i][0] != names[first][0]]
    second = next(iter(elsewhere or others), int(first == 0))
    left, right = st.columns(2)
    before = requests[left.selectbox("From", names, index=first)]
    after = requests[right.selectbox("To", names, index=second)]
    sizes = hint(f"{before.tokens:,} tokens → {after.tokens:,} tokens")
    show(sizes, difference(what_if.request_changes(before, after)))


def _options(exchange: Exchange) -> dict[str, str | Part]:
    first, *others = controls.offered()
    options: dict[str, str | Part] = {}
    for name in (*others, first):
        if name != exchange.settings.strategy or name == "mine":  # Its code can change.
            options[f"under {name}"] = name
    for part in (Part("instructions", ""), *parts_of(exchange.call.context)):
        options[f"without {part.name}"] = part
    return options


def _ask(
    page: Page, chat: Conversation, exchange: Exchange, choice: str, change: str | Part
) -> None:
    def run(fork: Conversation, live: Live) -> None:
        if isinstance(change, Part):
            what_if.without_part(fork, exchange.call.context, change, live.add_text)
        else:
            question, code = exchange.turn.question, page.workspace.code
            what_if.under_strategy(fork, question, change, live.add_text, code)

    # Its news is the chat's, so that every tab has a Stop button for it.
    worker = Worker(what_if.rewind(chat, exchange.turn.id), news=page.workspace.news)
    page.workspace.what_ifs.append(worker)
    state.remember("what_if", (worker, exchange, choice, token_hex(4)))
    worker.submit(Job(run))


def _result(worker: Worker, exchange: Exchange, choice: str, phrase: str) -> str:
    was = exchange.call
    below = ""
    if worker.busy:
        answer = working(worker.live)
    elif worker.error or worker.notice:
        answer = alert(worker.error) + message(worker.notice)
    elif worker.history.calls:
        call = worker.history.calls[-1].call
        answer = answered(call, phrase)
        changes = what_if.request_changes(was.context, call.context)
        below = heading("How the request changed") + difference(changes)
    else:
        return ""
    old = heading(f"Turn {exchange.turn.id}, as it was") + answered(was, phrase)
    new = heading(f"Asked again {choice}") + answer
    return tag("pair", tag("", old), tag("", new)) + below
