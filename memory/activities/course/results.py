"""An experiment is a cell with something to predict. `run` carries out any of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from memory.activities.course import (
    cells,
    checks,
    marking,
    own_store,
    running,
    ticking,
)
from memory.activities.course.cells import Cell, Experiment
from memory.activities.course.checks import Finding
from memory.activities.course.marking import Tomorrow
from memory.activities.course.running import StepRun
from memory.activities.insight.caching import Cache, cached_tokens
from memory.context import Block, Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder
from memory.runtime.jobs import Live, until_ready

Chats = Mapping[str, Conversation]  # Of a race, by strategy.
_PASSED = {
    "remembers": "The chat had gone, and your own code sent the fact.",
    "forgets": "That fact has gone from the JSON, and the others are still saved.",
}


class Result(BaseModel):
    """What is saved of a run, and put in a report."""

    question: str = ""  # Empty in work from before it was saved.
    guess: str = ""
    answer: str
    because: str
    request: tuple[Block, ...] = ()
    reply: str = ""
    fates: tuple[str, ...] = ()  # Of each message that could be ticked.
    holds: bool | None = None  # For the room, which has no outcome to look at.
    is_marked: bool = True  # Not if the step needs a model, and had none.

    def agrees_with(self, guess: str | None) -> bool:
        tied = self.answer.split(" and ")  # A race can be a tie.
        return guess in (self.answer, *tied)

    def __str__(self) -> str:
        if not self.is_marked:
            return "This step needs a model, so it is not marked."
        guess = f"You predicted {self.guess}. " if self.guess else ""
        return f"{guess}Result: {self.answer}. {self.because}"


@dataclass(frozen=True)
class Outcome:
    result: Result
    evidence: (
        object  # What a page draws beside the result, by its kind. It is not saved.
    )
    holds: bool = False  # Whether the cell's check holds, or its goal is met.
    said: int = 0  # Messages, in this step and those that it carries on from.


def question_of(cell: Cell) -> str:
    """What there is to predict, if anything."""
    match cell:
        case cells.Step(goal=None, predict="messages"):
            how = "word for word, with the last question"
            return f"Which of these earlier turns will be sent, {how}?"
        case cells.Step(goal=None, predict="cause"):
            return f"The reply does not have “{cell.trace}”. Why?"
        case cells.Step(goal=None):
            return checks.QUESTIONS[cell.check].format(cell.trace)
        case cells.Race():
            return f"After {cell.turns} turns, which has cost the most in all?"
        case cells.Logged():
            return f"Asked “{cell.ask}”, will “{cell.trace}” be in the request?"
        case cells.CaseRun():
            return checks.REVIEW_QUESTIONS[cell.check]
    return ""


def choices_of(cell: Cell) -> tuple[str, ...]:
    if cell.is_diagnosis:
        return checks.CAUSES
    return cell.strategies if isinstance(cell, cells.Race) else ("Yes", "No")


def is_as_usual(cell: Experiment, outcome: Outcome) -> bool:
    """Whether it came out as the lesson's own comment expects."""
    return cell.expect in (None, outcome.holds, outcome.result.answer)


def run(
    cell: Experiment,
    responder: Responder | None = None,
    before: Outcome | None = None,
    chat: Conversation | None = None,
    live: Live | None = None,
    code: str = "",
) -> Outcome:
    """A step carries on from `before`, in `chat`. `code` is the student's."""
    responder, live = responder or QuoteResponder(), live or Live()
    chat = chat or Conversation(responder)
    if isinstance(cell, cells.Program | cells.Awkward):
        chat.use(responder)
        until_ready(chat, live)
    match cell:
        case cells.Step():
            running.prepare(cell, chat, chat_of(before), responder)
            said = (before.said if before else 0) + len(ticking.messages_in([cell]))
            return of_step(running.run_step(cell, chat, live), said)
        case cells.Program():
            return _of_program(cell, marking.tomorrow(cell, code, chat, live))
        case cells.Awkward():
            rows = own_store.compared(cell, code, chat, live)
            result = Result(answer="Done", because=" ".join(map(str, rows)))
            return Outcome(result, rows, holds=True)
        case cells.Race():
            return _of_race(cell, running.run_race(cell, code))
    raise LabError("That cell needs a lab. Run it with `memory.labs.lessons.run`.")


Run = Callable[
    [Experiment, Responder, Outcome | None, Conversation, Live, str], Outcome
]


def chat_of(outcome: Outcome | None) -> Conversation | None:
    """The conversation as a step left it."""
    evidence = outcome and outcome.evidence
    return evidence.chat if isinstance(evidence, StepRun) else None


def of_step(ran: StepRun, said: int = 0) -> Outcome:
    finding = checks.find(ran)
    request, reply = ran.refused, ""
    if not request and (exchanges := ran.chat.history.exchanges):
        request, reply = exchanges[-1].call.context, exchanges[-1].turn.reply
    result = yes_or_no(finding, request, reply)
    if ran.step.goal:
        result.answer = "Done" if finding.holds else "Not yet"
    elif ran.step.is_diagnosis:
        result.answer, result.because = checks.cause(ran)
    elif ran.step.is_ticked:
        result.fates = tuple(ticking.fates(said - 1, ran.chat.history))
        sent = [n for n, fate in enumerate(result.fates, 1) if fate == "sent"]
        result.answer = ticking.as_answer(sent)
    result.is_marked = ran.chat.responder.can_extract or not ran.step.needs_a_model
    return Outcome(result, ran, finding.holds, said)


def _of_program(cell: cells.Program, day: Tomorrow) -> Outcome:
    finding = Finding(not day.miss, day.miss or _PASSED[cell.program])
    result = yes_or_no(finding, day.request, day.reply)
    result.answer = "Done" if finding.holds else "Not yet"
    return Outcome(result, day, finding.holds)


def _of_race(race: cells.Race, chats: Chats) -> Outcome:
    totals = {name: billed_tokens(chat, race.discount) for name, chat in chats.items()}
    dearest = [name for name in totals if totals[name] == max(totals.values())]
    listed = ", ".join(f"{name} {tokens:,}" for name, tokens in totals.items())
    result = Result(answer=" and ".join(dearest), because=f"Tokens: {listed}.")
    return Outcome(result, chats)


def yes_or_no(found: Finding, sent: Context | None = None, reply: str = "") -> Result:
    answer = "Yes" if found.holds else "No"
    blocks = tuple(sent.blocks()) if sent else ()
    return Result(answer=answer, because=found.because, request=blocks, reply=reply)


def billed_tokens(chat: Conversation, discount: int = 0) -> int:
    """The tokens of every call, with `discount` percent off each repeated start."""
    cache, calls = Cache(discount / 100), chat.history.calls
    pairs = zip(calls, cached_tokens(chat.history, cache), strict=True)
    bills = (cache.billed(x.call, n) + x.call.usage.output_tokens for x, n in pairs)
    return round(sum(bills))
