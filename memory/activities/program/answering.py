"""Answering one request from a student's program, with the responder that they have on."""

from contextlib import suppress

from memory.activities.program import given
from memory.activities.program.given import Given
from memory.activities.program.reading import Wanted
from memory.activities.program.record import Asked, Record
from memory.activities.program.writing import Reply
from memory.errors import LabError
from memory.models.responder import OnText, Responder, Usage
from memory.runtime.jobs import Discarded
from memory.runtime.workspace import Workspace

GONE = "Your program stopped listening before the reply was finished."


class _LongEnough(Exception):
    """The program has set a cap on the reply, and it is reached."""


def model_of(responder: Responder) -> str:
    """The one that really answers, whatever name the program has asked for."""
    return str(responder.options(responder.one_off("reply", "", ""))["model"])


def answer(workspace: Workspace, wanted: Wanted, on_text: OnText) -> Reply:
    """The student's page shows the request as soon as it comes, and then its reply.

    `on_text` may raise `Discarded`, if the program has gone.
    """
    responder, record = workspace.responder, Record(workspace.work)
    about = {"route": wanted.route, "remarks": wanted.remarks}
    asked = Asked.of(wanted.messages, responder=responder.name, **about)
    record.add(asked)
    text, error = "", GONE
    try:
        reply = _reply(
            responder, given.fitted(wanted.messages, responder), wanted, on_text
        )
        text, error = reply.text, ""
        return reply
    except LabError as failure:
        error = str(failure)
        raise
    except Discarded:
        raise LabError(GONE) from None
    finally:
        with suppress(LabError):  # A reply that has been paid for is not thrown away.
            record.finish(asked, text, error)


def _reply(
    responder: Responder, request: Given, wanted: Wanted, on_text: OnText
) -> Reply:
    written, count = "", responder.counter.text

    def receive(piece: str) -> None:
        nonlocal written
        if wanted.max_tokens and written and count(written + piece) > wanted.max_tokens:
            raise _LongEnough
        written += piece
        on_text(piece)

    try:
        answer = responder.answer(request, receive)
    except _LongEnough:
        return Reply(written, Usage(request.tokens, count(written)), is_cut_off=True)
    if not answer.text.strip():
        raise LabError("The model sent an empty answer.")
    usage = answer.usage or Usage(request.tokens, count(answer.text))
    return Reply(answer.text, usage, answer.is_cut_off)
