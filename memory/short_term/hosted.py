"""Hosted compaction: the server shrinks the past, and hands it back sealed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from memory.context import Context
from memory.errors import LabError
from memory.extras import Sealed, with_extras
from memory.models.responder import Call, Responder
from memory.settings import Settings
from memory.short_term.summary import Summary
from memory.transcript import Transcript


def compacted(
    summary: Summary,
    waiting: Transcript,
    settings: Settings,
    responder: Responder,
    ask: Callable[[Context], Call],
) -> Iterator[Summary]:
    """Like `summarizer.refreshed`. Our own notes stay as they are."""
    if not responder.can_compact:
        raise LabError(
            "Hosted compaction needs the openai responder, on a server with the Responses API."
        )
    request = Context((), (), "", responder.counter, "compaction")
    request = with_extras(request, sealed=summary.sealed)
    call = ask(request.with_turns("waiting", waiting, "To be compacted."))
    if call.answer.text == "[]":
        raise LabError("The server sent back nothing.")
    sealed = Sealed(waiting[-1].id, call.answer.text, call.usage.output_tokens)
    yield replace(summary, sealed=sealed, call=call, dropped=())
