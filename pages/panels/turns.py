"""Turns as markup: where the window starts, what became of older turns, and what was
learned.
"""

import json
import time
from collections.abc import Iterator

from memory.activities.insight.sought import sought
from memory.activities.insight.tracer import from_the_store, verdict
from memory.context import Context, Source
from memory.history import Exchange, History
from memory.long_term.facts import Fact
from memory.long_term.learning import Learned
from memory.models.responder import Call
from memory.runtime.worker import Worker
from pages.panels.markup import chip, difference, message, tag, text
from pages.panels.request import receipt
from pages.panels.verdict import verdict_line


def turns(
    history: History,
    context: Context,
    last: int,
    highlight: str = "",
    brief: bool = False,
    latest_is_question: bool = False,
) -> Iterator[str]:
    """`context` decides what is drawn as sent.

    With `brief`, only the user's side is drawn.
    """
    window, sources = context.turns_from("window"), context.source_by_turn()
    for exchange in history.exchanges[-last:]:
        turn = exchange.turn
        is_question = latest_is_question and turn.id == len(history.transcript)
        source, fate = (
            ("question", "") if is_question else fate_of(turn.id, context, sources)
        )
        if window and turn.id == window[0].id:
            yield tag("edge", "window starts here")
        body = [
            tag("said", tag("fate", fate, name="span"), text(turn.question, highlight))
        ]
        if not brief:
            body += [
                *replies(exchange, highlight),
                *_remarks(exchange, history.exchanges[-1]),
            ]
            if turn.id == len(history.transcript) and (
                phrase := sought(history, turn.id)
            ):
                body.append(verdict_line(verdict(history, turn.id, phrase), phrase))
            body += compacted(history, turn.id)
        yield tag(f"turn {source}", tag("number", str(turn.id)), tag("body", *body))


def replies(exchange: Exchange, highlight: str = "") -> list[str]:
    """A reply that was asked for again has the old one above it."""
    new, old = text(exchange.turn.reply, highlight), exchange.replaced
    if not old:
        return [tag("reply", new)]
    before = chip(
        f"Before · {old.settings.strategy}, {old.call.context.tokens:,} tokens"
    )
    now = chip(
        f"Now · {exchange.settings.strategy}, {exchange.call.context.tokens:,} tokens",
        "question",
    )
    return [
        tag(
            "reply replaced", before, " ", text(old.call.answer.text.strip(), highlight)
        ),
        tag("reply", now, " ", new),
    ]


def compacted(history: History, turn_id: int) -> list[str]:
    after = [each for each in history.compactions[-40:] if each.after_turn == turn_id]
    return [
        tag(
            "remark",
            chip("Compacted", "summary"),
            text(f" because {c.cause}: {c.sizes}"),
        )
        for c in after
    ]


def fate_of(
    turn_id: int, context: Context, sources: dict[int, Source]
) -> tuple[str, str]:
    """Where a turn is in this request, as a class for its colour and as chips."""
    source = sources.get(turn_id, "")
    fates = [chip(source, source)] if source in ("waiting", "retrieved") else []
    if turn_id <= context.summarized:
        fates.append(chip("also in summary" if source else "in summary", "summary"))
    return source or "dropped", "".join(fates) or ("" if source else chip("not sent"))


def learned_chips(learned: Learned) -> Iterator[str]:
    for edit in learned.edits:
        source = (
            ""
            if edit.proposal.words == edit.fact.value
            else f" from “{edit.proposal.words}”"
        )
        yield tag(
            "remark", chip(f"{edit.verb} · {edit.fact.line}", "facts"), text(source)
        )
    if (call := learned.call) and not call.error:
        yield from _self_editing(call, learned)
    for edit in learned.held:
        yield tag("remark", chip(f"Sent for your review · {edit.fact.line}", "waiting"))
    for declined in learned.declined:
        yield tag(
            "remark",
            chip("Not stored"),
            text(f" “{declined.words}”. {declined.reason}"),
        )
    if learned.forgets:
        done = (
            f" {', '.join(learned.forgets)}. The app did this, whatever the model says."
        )
        yield tag("remark", chip("Forgotten", "facts"), text(done))
    yield message(learned.warning, "warning")


def _self_editing(call: Call, learned: Learned) -> Iterator[str]:
    """What the model asked for, what that cost, and the JSON before and after."""
    tokens = call.usage.input_tokens + call.usage.output_tokens
    cost = f"One more call, {tokens:,} tokens, {call.seconds:.1f} s"
    answer = tag("raw", text(call.answer.text[:600]), name="span")
    yield tag("remark", chip(cost), " ", answer)
    for edit in learned.edits:
        if before := edit.before:
            yield difference([("removed", _as_json(before))])
        if not edit.proposal.retracts:
            yield difference([("added", _as_json(edit.fact))])


def _as_json(fact: Fact) -> str:
    return json.dumps({fact.key: fact.value}, ensure_ascii=False)


def in_flight(worker: Worker, drawn: History) -> str:
    live = worker.live
    if live is None or len(worker.conversation.history.transcript) != len(
        drawn.transcript
    ):
        return ""
    words = live.status
    if not live.reply and (place := worker.conversation.responder.place_in_queue):
        words = f"Waiting for the model: you are number {place} in the queue"
    waited = time.monotonic() - live.started
    if not (live.reply or words) and waited > 5 and worker.conversation.asking:
        words = f"Waiting for the first word: {waited:.0f} s. Stop ends the wait"
    status = (tag("hint working", text(words)) if words else "") + _reading(worker)
    queued = worker.queued
    following = (
        tag(
            "hint",
            text(
                f"Next: {queued[0][:80]}"
                + (f" (+{len(queued) - 1})" if queued[1:] else "")
            ),
        )
        if queued
        else ""
    )
    if not (live.question or live.again):
        return status + following
    said = (
        tag("said", text(live.question))
        if live.question
        else tag("remark", chip("Asking again", "question"))
    )
    body = tag("body", said, status or tag("reply working", text(live.reply)))
    return (
        tag(
            "turn question",
            tag("number", str(len(drawn.transcript) + (not live.again))),
            body,
        )
        + following
    )


def _reading(worker: Worker) -> str:
    """A model reads the whole request before it writes a word, and on a CPU that takes
    a while.
    """
    chat = worker.conversation
    context = chat.asking
    reading = context and chat.responder.reading(context)
    if not reading or reading.done >= reading.total:
        return ""
    bar = (
        f'<progress value="{reading.done}" max="{reading.total}" '
        'aria-label="Reading"></progress>'
    )
    return tag(
        "hint reading",
        bar,
        f" Reading the request: {reading.done:,} of {reading.total:,} new tokens",
    )


def _remarks(exchange: Exchange, latest: Exchange) -> Iterator[str]:
    yield from learned_chips(exchange.learned)
    for fact in from_the_store(exchange):
        yield tag(
            "remark", chip(f"From the store, not the window · {fact.line}", "facts")
        )
    yield message(exchange.call.answer.warning, "warning")
    if (
        exchange is latest
        or exchange.call.answer.usage
        or exchange.call.responder != latest.call.responder
    ):
        yield receipt(exchange.call)
