"""A turn in the terminal: its text as it comes, remarks on the side, and its result."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from memory.cli.terminal import aside, write
from memory.config import load_config
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed
from memory.extras import extras_of
from memory.history import Exchange
from memory.long_term.facts import name_facts
from memory.long_term.learning import Learned
from memory.models.caller import ignore
from memory.models.local import LocalResponder, catalog, sizes
from memory.models.relevance import BY_KEYWORDS, NO_ROOM
from memory.models.responder import OnText, Responder
from memory.runtime.redo import OnTurn

Result = dict[str, Any]  # What --json prints.


def show_turn(
    turn: Callable[[OnText, OnTurn], object],
    chat: Conversation,
    as_json: bool,
    report: Callable[[Result], None],
) -> None:
    """`report` gets the reply before any summary is made, or else the failure."""
    calls_before = len(chat.history.calls)
    on_text = ignore if as_json else write

    def answered(exchange: Exchange) -> None:
        on_text("\n")
        for remark in _remarks(exchange):
            aside(remark)
        report(_result(exchange))

    def failed(error: str) -> None:
        on_text("\n")
        contexts = [each.call.context for each in chat.history.calls[calls_before:]]
        sent = [context.as_json() for context in contexts if context.purpose == "reply"]
        report({"request": sent[-1] if sent else [], "reply": None, "error": error})

    try:
        turn(on_text, answered)
    except LabError as error:
        if isinstance(error, StrategyFailed) and error.printed:
            aside(error.printed.rstrip())
        failed(str(error))
    except KeyboardInterrupt:
        if not sys.stdin.isatty():
            raise
        failed("Stopped. Ctrl-C again, or /exit, ends the chat.")


def answer(text: str, conversation: Conversation, as_json: bool) -> Result:
    """One question to a fork that is then thrown away, so no summary follows it."""

    def turn(on_text: OnText, on_turn: OnTurn) -> None:
        on_turn(conversation.reply(text, on_text))

    results: list[Result] = []
    show_turn(turn, conversation, as_json, results.append)
    return results[0]


def _result(exchange: Exchange) -> Result:
    call = exchange.call
    return {
        "request": call.context.as_json(),
        "reply": exchange.turn.reply,
        "error": None,
        "turn": exchange.turn.id,
        "responder": call.responder,
        "usage": asdict(call.usage) | {"accuracy": call.accuracy},
        "reused": call.answer.reused,
        "fresh_tokens": call.answer.fresh_tokens,
    }


def what_was_learned(
    learned: Learned, left: Callable[[tuple[str, ...]], str]
) -> Iterator[str]:
    if learned.warning:
        yield learned.warning
    for edit in learned.edits:
        was = f" It replaces “{edit.before.value_text}”." if edit.before else ""
        if old := edit.proposal.may_replace:
            was += f" “{old.value_text}” is kept too, but may no longer be true."
        if edit.is_as_typed:
            was += " It is saved as you typed it. /undo removes it."
        yield f"({edit.verb}: {edit.fact.line.removesuffix('.')}.{was})"
    for why in learned.why_declined():
        yield f"(Not stored: {why})"
    if learned.erased:
        names = name_facts(learned.forgotten) or ", ".join(learned.erased[:5])
        yield f"(Forgotten: {names}. {left(learned.erased)})"


def _remarks(exchange: Exchange) -> Iterator[str]:
    context, warning = exchange.call.context, exchange.call.answer.warning
    yield from filter(None, (extras_of(context).printed.rstrip(), warning))
    keywords = "by keywords only, because the embedding model could not be fetched"
    retrieved = [note for note in context.notes if note.source == "retrieved"]
    if any(note.why == BY_KEYWORDS for note in retrieved):
        yield f"(Messages were retrieved {keywords}.)"
    if extras_of(context).hits and not any(hit.sent for hit in extras_of(context).hits):
        yield f"({NO_ROOM})"
    if (scores := exchange.selection.scores) and not scores.by_meaning:
        yield f"(Facts were chosen {keywords}.)"


def wait_for_model(responder: Responder) -> None:
    if not isinstance(responder, LocalResponder):
        return
    if not load_config().local_model and sizes.memory_is_short():
        aside(catalog.SHORT_OF_MEMORY)
    download, shown = responder.download, "Loading"
    while download.running:
        download.join(2)
        if download.running and shown != download.stage:
            shown = download.stage
            aside(f"{download.name}: {shown}")
    if download.error:
        way_out = "Meanwhile, --provider quote needs no download."
        raise LabError(f"{download.error} {way_out}")
