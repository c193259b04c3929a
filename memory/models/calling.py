"""Call a model, and keep a record of the call, even of one that is stopped half way."""

import time
from dataclasses import dataclass, field

from memory.context import Context
from memory.errors import Billed, LabError
from memory.models.caller import ANYONE, Caller, ignore
from memory.models.responder import Answer, Call, OnText, Responder, Usage, new_call_id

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
    id: str = field(default_factory=new_call_id)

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
        seconds, first_text = self.seconds, self.first_text
        return Call(
            context, name, options, answer, error, seconds, usage, first_text, self.id
        )


def ask(
    responder: Responder,
    context: Context,
    on_text: OnText = ignore,
    caller: Caller = ANYONE,
) -> Call:
    """A failure comes back as `Call.error`, because it is worth inspecting too."""
    caller.on_call(underway := Underway(responder, context))

    def receive(piece: str) -> None:
        underway.receive(piece)
        on_text(piece)

    try:
        answer = responder.answer(context, receive, caller)
        error = "" if answer.text.strip() else EMPTY
    except Billed as failure:
        billed = Usage(failure.input_tokens, failure.output_tokens)
        answer, error = Answer("", billed), str(failure)
    except LabError as failure:
        answer, error = Answer(""), str(failure)
    on_text("")  # A last chance for the caller to give up, before anything is saved.
    underway.finished = underway.ended(answer, error)
    return underway.finished
