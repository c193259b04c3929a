"""Turns as markup: where the window starts, what became of older turns, and what was learned."""

from collections.abc import Iterator

from memory.context import Context
from memory.history import Exchange, History
from memory.insight.tracer import from_the_store
from memory.long_term.learning import Learned
from memory.worker import Worker
from pages.panels.markup import chip, message, tag, text
from pages.panels.request import receipt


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
    after = [each for each in history.compactions[-40:] if each.after_turn == turn_id]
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


def _remarks(exchange: Exchange, latest: Exchange) -> Iterator[str]:
    yield from learned_chips(exchange.learned)
    for fact in from_the_store(exchange):
        yield tag("remark", chip(f"From the store, not the window · {fact.line}", "facts"))
    yield message(exchange.call.answer.warning, "warning")
    if exchange is latest or exchange.call.answer.usage or exchange.call.responder != latest.call.responder:
        yield receipt(exchange.call)
