"""Turns as markup: where the window starts, each turn's fate, and what was learned."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from memory import prompts
from memory.activities.insight.asked_for import asked_for
from memory.activities.insight.tracer import from_the_store, verdict
from memory.context import Context
from memory.history import Exchange, History, Replaced
from memory.long_term.facts import Fact, name_facts
from memory.long_term.learning import Edit, Learned
from memory.long_term.overruling import restorable
from memory.models.responder import Call
from memory.parts import Source
from pages.panels.markup import (
    caution,
    chip,
    difference,
    remark,
    tag,
    text,
    turn_box,
)
from pages.panels.request import receipt
from pages.panels.tracer import verdict_line

SURE_FROM = 0.9  # A higher confidence is in the fact's record, and not in the chat.


def turns(
    history: History,
    request: Context,
    asked: int,
    last: int,
    highlight: str = "",
    with_learning: bool = True,
) -> Iterator[str]:
    """The `last` turns, marked by the request of turn `asked`. Zero means the next."""
    window, sources = request.turns_from("window"), request.source_by_turn()
    for exchange in history.exchanges[-last:]:
        turn = exchange.turn
        source, fate = fate_of(turn.id, request, sources, is_next=not asked)
        if request.purpose != "reply" or turn.id >= asked > 0:
            source, fate = "question" if turn.id == asked else "plain", ""
        if window and turn.id == window[0].id:
            edge = "the window started here" if asked else "the next window starts here"
            yield tag("edge", edge)
        words = text(turn.question, highlight)
        body = [tag("said", tag("fate", fate, name="span"), words)]
        body += replies(exchange, highlight)
        body.append(borrowed(exchange))
        is_judged = turn.id == asked and exchange.call.context == request
        if is_judged and (phrase := asked_for(history, turn.id)):
            body.append(verdict_line(verdict(history, turn.id, phrase), phrase))
        learned = exchange.learned
        body += _learned(learned if with_learning else replace(learned, declined=()))
        body += _remarks(exchange, history.exchanges[-1])
        yield turn_box(source, turn.id, *body, *compacted(history, turn.id))


def replies(exchange: Exchange, highlight: str = "") -> list[str]:
    """A reply that was asked for again has the old one above it."""

    def how(asked: Exchange | Replaced) -> str:
        return f"{asked.settings.strategy}, {asked.call.context.tokens:,} tokens"

    reply, old = text(exchange.turn.reply, highlight), exchange.replaced
    if not old:
        return [tag("reply", reply)]
    old_reply = text(old.call.answer.text.strip(), highlight)
    return [
        tag("reply replaced", chip(f"Before · {how(old)}"), " ", old_reply),
        tag("reply", chip(f"Now · {how(exchange)}", "question"), " ", reply),
    ]


def borrowed(exchange: Exchange) -> str:
    """For a turn that this lane did not answer itself."""
    if not (lent := exchange.borrowed):
        return ""
    mark = chip(
        f"Answered under {lent.strategy.capitalize()}", "bad" if lent.error else "plain"
    )
    why = f" This lane failed. {lent.error}" if lent.error else ""
    return tag("borrowed", mark, text(why))


def compacted(history: History, turn_id: int) -> list[str]:
    after = [each for each in history.compactions[-40:] if each.after_turn == turn_id]
    mark = chip("Summarized", "summary")
    return [remark(mark, f"because {each.cause}: {each.sizes}") for each in after]


def fate_of(
    turn_id: int, context: Context, sources: dict[int, Source], is_next: bool = False
) -> tuple[str, str]:
    """Where a turn is in this request, as a class for its colour and as chips."""
    source = sources.get(turn_id, "")
    fates = [chip(source, source)] if source in ("waiting", "retrieved") else []
    if turn_id <= context.summarized:
        fates.append(chip("also in summary" if source else "in summary", "summary"))
    left_out = chip("will not be sent" if is_next else "not sent")
    return source or "dropped", "".join(fates) or ("" if source else left_out)


def _learned(learned: Learned) -> Iterator[str]:
    # An old session may have a confidence that no model gave.
    has_odds = any(call.answer.odds for call in learned.calls)
    for edit in learned.edits:
        saved = chip(f"{edit.verb} · {edit.fact.line}", "facts")
        yield remark(saved, _about(edit, has_odds))
    for edit in learned.held:
        yield remark(chip(f"Sent for your review · {edit.fact.line}", "waiting"))
    for why in learned.why_declined():
        yield remark(chip("Not stored"), why)
    if learned.erased:
        names = name_facts(learned.forgotten) or ", ".join(learned.erased[:5])
        done = "The app did this, whatever the model says."
        done += " Take back restores it." if restorable(learned) else ""
        yield remark(chip(f"Forgotten · {names}", "facts"), done)
    for call in learned.calls:
        task = call.context.notes[0].text
        if task.startswith(prompts.SELF_EDITING) and not call.error:
            yield from _self_editing(call, learned)
    yield caution(learned.warning)


def _about(edit: Edit, has_odds: bool) -> str:
    words, confidence = edit.proposal.words, edit.proposal.confidence
    parts = [] if words == edit.fact.value else [f"From “{words}”"]
    if edit.before and not edit.before.has_value(edit.fact.value):
        parts.append(f"“{edit.before.value_text}” moved to its history")
    if edit.is_as_typed:
        parts.append("It is saved as you typed it")
    if has_odds and confidence is not None and confidence < SURE_FROM:
        parts.append(f"The model is {confidence:.0%} sure that this is a lasting fact")
    return " · ".join(parts)


def _self_editing(call: Call, learned: Learned) -> Iterator[str]:
    """What the model asked for, what that cost, and the JSON before and after."""
    tokens = call.usage.input_tokens + call.usage.output_tokens
    cost = f"One more call, {tokens:,} tokens, {call.seconds:.1f} s"
    answer = tag("raw", text(call.answer.text[:600]), name="span")
    yield remark(f"{chip(cost)} {answer}")
    dump = json.JSONEncoder(ensure_ascii=False).encode
    yield before_and_after(learned.edits, lambda fact: dump({fact.key: fact.value}))


def before_and_after(edits: Iterable[Edit], describe: Callable[[Fact], str]) -> str:
    changes = []
    for edit in edits:
        if edit.before:
            changes.append(("removed", describe(edit.before)))
        if not edit.proposal.retracts:
            changes.append(("added", describe(edit.fact)))
    return difference(changes)


def _remarks(exchange: Exchange, latest: Exchange) -> Iterator[str]:
    if exchange.borrowed:
        return
    call = exchange.call
    for fact in from_the_store(exchange):
        yield remark(chip(f"From a saved fact · {fact.line}", "facts"))
    yield caution(call.answer.warning)
    is_news = exchange is latest or call.responder != latest.call.responder
    yield receipt(call) if is_news else tag("figure", receipt(call))
