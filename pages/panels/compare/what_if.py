"""Ask a past question again with a different context, and compare any two requests."""

from collections.abc import Mapping

import streamlit as st

from memory.activities.insight import what_if
from memory.context import Block, Context
from memory.conversation import Conversation
from memory.history import Exchange
from memory.runtime.worker import Job, Live, Worker
from pages.panels import context, controls
from pages.panels.markup import difference, heading, message, show, tag, text
from pages.panels.request import answered
from pages.shell import state
from pages.shell.frame import Page, bring_into_view, toolbar


def what_if_panel(
    page: Page, lanes: Mapping[str, Worker], turn_id: int, phrase: str
) -> None:
    lanes = {
        name: w
        for name, w in lanes.items()
        if 0 < turn_id <= len(w.conversation.history.exchanges)
    }
    if not lanes:
        show(
            tag(
                "hint",
                "Once a question has been answered, you can ask it again here with a "
                "different context.",
            )
        )
        return
    with toolbar("what_if"):
        st.markdown(f"Ask turn {turn_id} of", width="content")
        chat = lanes[
            st.selectbox(
                "Lane to ask again", lanes, width=190, label_visibility="collapsed"
            )
        ].conversation
        exchange = chat.history.exchanges[turn_id - 1]
        options = _options(exchange)
        choice = st.selectbox(
            "What to change", options, width=330, label_visibility="collapsed"
        )
        st.button(
            "Ask again",
            type="primary",
            on_click=_ask,
            args=(page, chat, exchange, choice, options[choice]),
        )
    asked: dict[str, tuple[Worker, Exchange, str]] = state.scratch("what_if", dict)
    if "last" in asked and asked["last"][0] in page.workspace.compare.what_ifs:
        worker = asked["last"][0]
        with st.container(key="what_if_answer"):
            page.live(lambda: _result(*asked["last"], phrase))
        bring_into_view("what_if_answer", id(worker) + worker.busy)
    else:
        show(
            tag(
                "hint",
                "It runs on a fork, so the lanes are not touched. Choose the turn "
                "above the lanes.",
            )
        )


def two_requests(lanes: Mapping[str, Worker]) -> None:
    requests: dict[str, Context] = {}
    for lane, worker in lanes.items():
        history = worker.conversation.history
        names = context.call_names(history)
        requests |= {
            f"{lane}: {name}": history.calls[i].call.context
            for i, name in names.items()
        }
    if len(requests) < 2:
        show(
            tag(
                "hint",
                "Once there are two requests, you can see here what changed between "
                "them.",
            )
        )
        return
    names_list = list(requests)
    other_lane = next(
        (i for i, name in enumerate(names_list) if name[0] != names_list[0][0]), 1
    )
    left, right = st.columns(2)
    before = left.selectbox("From", names_list)
    after = right.selectbox("To", names_list, index=other_lane)
    sizes = f"{requests[before].tokens:,} tokens → {requests[after].tokens:,} tokens"
    show(
        tag("hint", sizes),
        difference(what_if.request_changes(requests[before], requests[after])),
    )


def _options(exchange: Exchange) -> dict[str, str | Block]:
    first, *others = controls.offered()
    options: dict[str, str | Block] = {
        f"under {s}": s
        for s in (*others, first)
        if s != exchange.settings.strategy or s == "mine"  # It may have been changed.
    }
    for block in exchange.call.context.blocks()[:-1]:
        options.setdefault(
            f"without {block.label if block.turn_id else 'the ' + block.source}", block
        )
    return options


def _ask(
    page: Page, chat: Conversation, exchange: Exchange, choice: str, change: str | Block
) -> None:
    def run(fork: Conversation, live: Live) -> None:
        if isinstance(change, Block):
            what_if.without_block(fork, exchange.call.context, change, live.add_text)
        else:
            question, code = exchange.turn.question, page.workspace.code
            what_if.under_strategy(fork, question, change, live.add_text, code)

    worker = Worker(what_if.rewind(chat, exchange.turn.id))
    page.workspace.compare.what_ifs.append(worker)
    asked: dict[str, tuple[Worker, Exchange, str]] = state.scratch("what_if", dict)
    asked["last"] = (worker, exchange, choice)
    worker.submit(Job(run))


def _result(worker: Worker, exchange: Exchange, choice: str, phrase: str) -> str:
    before = tag(
        "",
        heading(f"Turn {exchange.turn.id}, as it was"),
        answered(exchange.call, phrase),
    )
    title = heading(f"Asked again {choice}")
    if live := worker.live:
        return tag(
            "pair", before, tag("", title, tag("reply working", text(live.reply)))
        )
    if worker.error:
        return tag("pair", before, tag("", title, message(worker.error, "error")))
    if not (calls := worker.conversation.history.calls):
        return ""
    call = calls[-1].call
    changed = difference(what_if.request_changes(exchange.call.context, call.context))
    return (
        tag("pair", before, tag("", title, answered(call, phrase)))
        + heading("How the request changed")
        + changed
    )
