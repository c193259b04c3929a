"""Call a model, and keep a record of the call, even of one that is stopped half way."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field

from memory.context import Context
from memory.errors import Billed, LabError
from memory.models.responder import Answer, Call, OnText, Responder, Usage, ignore

STOPPED = "It was stopped. The model had read the request, so it is counted."
EMPTY = "The model sent an empty answer. Try again, or reword the message."


@dataclass
class Underway:
    responder: Responder
    context: Context
    started: float = field(default_factory=time.perf_counter)
    pieces: list[str] = field(default_factory=list)
    first_text: float | None = None  # Seconds from the start.
    last_text: float = 0
    finished: Call | None = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def receive(self, piece: str) -> None:
        if piece:
            self.pieces.append(piece)
            self.last_text = self.seconds
            self.first_text = self.first_text or self.last_text

    def so_far(self) -> Call:
        return self.finished or self.ended(Answer("".join(self.pieces)), STOPPED)

    def ended(self, answer: Answer, error: str) -> Call:
        context, usage = self.context, answer.usage or Usage(0, 0)
        if error in ("", STOPPED) and not answer.usage:
            usage = Usage(context.tokens, context.counter.text(answer.text))
        name, options = self.responder.name, self.responder.options(context)
        return Call(
            context, name, options, answer, error, self.seconds, usage, self.first_text
        )


# A worker sets this to a list, and so sees every call that its job makes.
watched: ContextVar[list[Underway]] = ContextVar("watched")


def ask(responder: Responder, context: Context, on_text: OnText = ignore) -> Call:
    """A failure comes back as `Call.error`, because it is worth inspecting too."""
    watched.get([]).append(underway := Underway(responder, context))

    def receive(piece: str) -> None:
        underway.receive(piece)
        on_text(piece)

    try:
        answer = responder.answer(context, receive)
        error = "" if answer.text.strip() else EMPTY
    except Billed as failure:
        billed = Usage(failure.input_tokens, failure.output_tokens)
        answer, error = Answer("", billed), str(failure)
    except LabError as failure:
        answer, error = Answer(""), str(failure)
    on_text("")  # A last chance for the caller to give up, before anything is saved.
    underway.finished = underway.ended(answer, error)
    return underway.finished
