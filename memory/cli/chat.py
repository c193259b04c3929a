"""The terminal chat: read a line, answer it, and carry on whatever happens."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from memory import commands, redo
from memory.cli.saving import SavedChat
from memory.cli.terminal import aside, lines, write
from memory.config import load_config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Exchange
from memory.long_term.forgetting import forget
from memory.long_term.learning import Learned
from memory.models.local import LocalResponder, catalog
from memory.models.responder import Responder, ignore
from memory.relevance import BY_KEYWORDS, NO_ROOM


def chat(conversation: Conversation, session: SavedChat | None, *, as_json: bool) -> int:
    """Returns the exit status, which is 1 if any line of piped input was refused or failed."""
    wait_for_model(conversation.responder)
    aside(f"Answered by {conversation.responder.name}. Type /help for the commands.")
    if session:
        turns = len(conversation.history.transcript)
        aside(
            f"Session {session.id}: {f'resumed after turn {turns}' if turns else 'new'}, and saved as you go."
        )
    failed = False
    for line in lines():
        command = commands.parse(line)
        if command and command.name == "exit":
            break
        if session:
            with suppress(LabError):  # Saving will say what is wrong.
                session.catch_up(conversation)
        charged = len(conversation.history.charges)
        again = bool(command and command.name == "again" and conversation.history.transcript)
        command = None if again else command  # It is answered as a message is.
        if command:
            result = _command(command, conversation, session)
        else:
            result = answer(line, conversation, as_json, again=again)
        failed |= not _saved(session, conversation, None if result["error"] else command)
        if as_json:
            print(json.dumps(result | {"session_id": session and session.id}), flush=True)
        elif result.get("message"):
            write(result["message"] + "\n")
        if result["error"]:
            failed = True
            aside(result["error"])
        elif not command:
            before = conversation.history
            conversation.refresh_if_due()
            failed |= conversation.history is not before and not _saved(session, conversation)
        tried = len(conversation.history.charges) > charged
        if tried and conversation.history.warning not in ("", result["error"]):
            aside(conversation.history.warning)
    return int(failed and not sys.stdin.isatty())


def _saved(
    session: SavedChat | None, conversation: Conversation, done: commands.Command | None = None
) -> bool:
    if session is None:
        return True
    id = session.id
    try:
        session.save(conversation, done)
    except LabError as error:
        aside(f"Not saved. {error}")
        return False
    if session.id != id:
        aside(f"Session {id} was changed somewhere else too, so this chat goes on as session {session.id}.")
    return True


def _command(
    command: commands.Command, conversation: Conversation, session: SavedChat | None
) -> dict[str, Any]:
    try:
        doomed = forget(conversation.store.load(), command.argument)[1] if command.name == "forget" else ()
        message = commands.run(command, conversation)
        if session and (ids := session.others_holding(doomed)):
            message += f" These saved sessions have it too: {', '.join(ids)}."
        if session and command.name == "erase" and (ids := session.others_holding((command.argument,))):
            message += f" It is erased from these other saved sessions: {', '.join(ids)}."
        return {"command": command.name, "message": message, "error": None}
    except LabError as error:
        return {"command": command.name, "message": None, "error": str(error)}


def answer(text: str, conversation: Conversation, as_json: bool, *, again: bool = False) -> dict[str, Any]:
    charged, on_text = len(conversation.history.charges), ignore if as_json else write
    try:
        if again:
            exchange = redo.ask_again(conversation, on_text)
        else:
            exchange = conversation.reply(text, conversation.learn(text), on_text)
    except KeyboardInterrupt:
        if not sys.stdin.isatty():
            raise
        return {"request": [], "reply": None, "error": "Stopped. Ctrl-C again, or /exit, ends the chat."}
    except LabError as error:
        calls = [c.call for c in conversation.history.charges[charged:] if c.call.context.purpose == "reply"]
        return {"request": calls[-1].context.as_json() if calls else [], "reply": None, "error": str(error)}
    finally:
        if not as_json:
            write("\n")
    for remark in _remarks(exchange, conversation):
        aside(remark)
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


def _remarks(exchange: Exchange, conversation: Conversation) -> Iterator[str]:
    learned = Learned() if exchange.replaced else exchange.learned
    yield from filter(None, (exchange.call.answer.warning, learned.warning))
    for edit in learned.edits:
        yield f"({edit.verb}: {edit.fact.line})"
    for declined in learned.declined:
        yield f"(Not stored: “{declined.words}”. {declined.reason})"
    if learned.erased:
        yield f"(Forgotten: {', '.join(learned.erased[:5])}. {commands.survivors(conversation, learned.erased)})"
    if any(note.source == "retrieved" and note.why == BY_KEYWORDS for note in exchange.call.context.notes):
        yield "(Messages were retrieved by keywords only, because the embedding model could not be fetched.)"
    if (hits := exchange.call.context.hits) and not any(hit.sent for hit in hits):
        yield f"({NO_ROOM})"
    if (scores := exchange.selection.scores) and not scores.by_meaning:
        yield "(Facts were chosen by keywords only, because the embedding model could not be fetched.)"


def wait_for_model(responder: Responder) -> None:
    if not isinstance(responder, LocalResponder):
        return
    if not load_config().local_model and catalog.memory_is_short():
        aside(catalog.SHORT_OF_MEMORY)
    download, shown = responder.download, "Loading"
    while download.running:
        download.join(2)
        if download.running and shown != download.stage:
            shown = download.stage
            aside(f"{download.name}: {shown}")
    if download.error:
        raise LabError(f"{download.error} Meanwhile, --provider quote needs no download.")
