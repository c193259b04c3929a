"""The conversation: where the window starts, what became of older turns, and the box to type in."""

from collections.abc import Iterator, Sequence

import streamlit as st

from memory.context import Context
from memory.errors import LabError
from memory.history import Exchange, History
from memory.insight.tracer import from_the_store
from memory.long_term.learning import Learned
from memory.storage.storage import Unavailable
from memory.workbench.lanes import Lanes
from memory.worker import Worker
from pages.panels import audit, head_start, identity, responder, saving, state
from pages.panels.frame import Page, attempt, optional, scrolling, toolbar
from pages.panels.markup import chip, heading, message, show, tag, text
from pages.panels.request import receipt

TURNS_SHOWN = 40


def next_context(worker: Worker, question: str = "") -> tuple[Context, str]:
    """The next request. If the memory file is broken, the request without it, and the error."""
    try:
        return worker.conversation.build_context(question), ""
    except LabError as error:
        chat = worker.conversation
        return chat.build_context(question, chat.select_facts(question, ())), "" if isinstance(
            error, Unavailable
        ) else str(error)


def shows_last_request(worker: Worker) -> bool:
    """What is retrieved depends on the question, so the last request says more than a next one with none."""
    chat = worker.conversation
    return chat.settings.strategy == "retrieve" and any(
        e.settings == chat.settings for e in chat.history.exchanges[-1:]
    )


def conversation(page: Page, suggestions: Sequence[str], title: str = "Conversation") -> None:
    worker = page.lab.chat
    history = worker.conversation.history
    shown = state.recall("turns_shown", TURNS_SHOWN)
    count = f"{len(history.transcript):,} turn{'' if len(history.transcript) == 1 else 's'}"
    show(heading(title, text(count), saving.status() if history.transcript else ""))
    show(message(worker.conversation.settings.welcome))
    with scrolling("chat", from_end=True):
        if slot := optional(len(history.transcript) > shown):
            slot.button(
                "Show earlier turns",
                type="tertiary",
                on_click=state.remember,
                args=("turns_shown", shown * 4),
            )
        if shows_last_request(worker):
            show(*turns(history, history.exchanges[-1].call.context, shown, latest_is_question=True))
        else:
            show(*turns(history, next_context(worker)[0], shown))
        page.live(lambda: in_flight(worker, history))
        show(message(worker.notice))
        said = {turn.question for turn in history.transcript[-TURNS_SHOWN:]}
        following = [line for line in suggestions if line not in said]
        following_on = not said or history.transcript[-1].question in suggestions
        if slot := optional(following and following_on and not (worker.busy or worker.error)):
            with slot:
                show(tag("hint", "Try this next:" if said else "Type a message below, or try this:"))
                st.button(
                    following[0], key="suggestion", on_click=page.lab.say, args=(following[0],), wrap=True
                )
    trouble(worker, "chat")
    audit.prompts(page.lab)


def turns(
    history: History,
    context: Context,
    last: int,
    highlight: str = "",
    brief: bool = False,
    latest_is_question: bool = False,
) -> Iterator[str]:
    """`context` decides what is drawn as sent. With `brief`, only the user's side is drawn."""
    window = context.turns_from("window")
    for exchange in history.exchanges[-last:]:
        turn = exchange.turn
        is_question = latest_is_question and turn.id == len(history.transcript)
        source, fate = ("question", "") if is_question else fate_of(turn.id, context)
        if window and turn.id == window[0].id:
            yield tag("edge", "window starts here")
        body = [tag("said", tag("fate", fate, name="span"), text(turn.question, highlight))]
        if not brief:
            body += [tag("reply", text(turn.reply, highlight)), *_remarks(exchange, history.exchanges[-1])]
            body += compacted(history, turn.id)
        yield tag(f"turn {source}", tag("number", str(turn.id)), tag("body", *body))


def compacted(history: History, turn_id: int) -> list[str]:
    after = [each for each in history.compactions[-TURNS_SHOWN:] if each.after_turn == turn_id]
    return [
        tag("remark", chip("Compacted", "summary"), text(f" because {c.cause}: {c.sizes}")) for c in after
    ]


def fate_of(turn_id: int, context: Context) -> tuple[str, str]:
    """Where a turn is in this request, as a class for its colour and as chips."""
    source = next(
        (span.source for span in context.spans if span.turns[0].id <= turn_id <= span.turns[-1].id), ""
    )
    if any(hit.sent and hit.turn_id == turn_id for hit in context.hits):
        source = "retrieved"
    fates = [chip(source, source)] if source in ("waiting", "retrieved") else []
    if turn_id <= context.summarized:
        fates.append(chip("also in summary" if source else "in summary", "summary"))
    return source or "dropped", "".join(fates) or ("" if source else chip("not sent"))


def learned_chips(learned: Learned) -> Iterator[str]:
    for edit in learned.edits:
        yield tag(
            "remark", chip(f"{edit.verb} · {edit.fact.line}", "facts"), text(f" from “{edit.proposal.words}”")
        )
    for edit in learned.held:
        yield tag("remark", chip(f"Sent for your review · {edit.fact.line}", "waiting"))
    for declined in learned.declined:
        yield tag("remark", chip("Not stored"), text(f" “{declined.words}”. {declined.reason}"))
    if learned.forgets:
        yield tag("remark", chip("Forgotten", "facts"), text(f" {', '.join(learned.forgets)}"))
    yield message(learned.warning, "warning")


def in_flight(worker: Worker, drawn: History) -> str:
    live = worker.live
    if live is None or len(worker.conversation.history.transcript) != len(drawn.transcript):
        return ""
    words = live.status
    if not live.reply and (place := worker.conversation.responder.place_in_queue):
        words = f"Waiting for the model: you are number {place} in the queue"
    status = tag("hint working", text(words)) if words else ""
    queued = worker.queued
    following = (
        tag("hint", text(f"Next: {queued[0][:80]}" + (f" (+{len(queued) - 1})" if queued[1:] else "")))
        if queued
        else ""
    )
    if not live.question:
        return status + following
    body = tag("body", tag("said", text(live.question)), status or tag("reply working", text(live.reply)))
    return tag("turn question", tag("number", str(len(drawn.transcript) + 1)), body) + following


def trouble(worker: Worker, key: str, input_key: str = "message") -> None:
    """Why the last message or refresh failed. The message's text is kept."""
    warning = (
        worker.conversation.history.warning if worker.conversation.settings.strategy == "summarize" else ""
    )
    unsent = [tag("unsent", text(job.text)) for job in worker.unsent]
    show(
        message(warning, "warning"),
        tag("unsent-list", *unsent) if unsent else "",
        message(worker.error, "error"),
    )

    def take_back() -> None:
        state.set_widget(input_key, worker.unsent[0].text)
        worker.retry(skip_first=True)

    if slot := optional(worker.unsent):
        with slot, toolbar(f"failed_{key}"):
            st.button("Try again", key=f"retry_{key}", type="primary", on_click=worker.retry)
            st.button("Edit it", key=f"edit_{key}", on_click=lambda: take_back() if worker.unsent else None)


def message_box(page: Page, placeholder: str, lanes: Lanes | None = None) -> None:
    def submit() -> None:
        # The class's data may have been wiped since the page was drawn.
        if identity.is_current(state.campus()):
            page.lab.say(state.widget("message"), lanes)
            head_start.first_words(lanes.workers if lanes else [page.lab.chat])

    # Inside a container the box stays where it is put, and the page does not jump to its end.
    with toolbar("message"):
        st.chat_input(placeholder, key="message", on_submit=attempt(submit))
        responder.picker(page)


def _remarks(exchange: Exchange, latest: Exchange) -> Iterator[str]:
    yield from learned_chips(exchange.learned)
    for fact in from_the_store(exchange):
        yield tag("remark", chip(f"From the store, not the window · {fact.line}", "facts"))
    yield message(exchange.call.answer.warning, "warning")
    if exchange is latest or exchange.call.answer.usage or exchange.call.responder != latest.call.responder:
        yield receipt(exchange.call)
