"""An experiment is a cell with something to predict. `run` carries out any of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import checks, reviews, running
from memory.activities.course.cells import CaseRun, Cell, Experiment, Logged, Race, Step
from memory.activities.course.running import StepRun
from memory.activities.insight.caching import Cache, cached_tokens
from memory.context import Context
from memory.conversation import Conversation
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder
from memory.parts import Block
from memory.runtime.jobs import Live
from memory.text.words import mentions


class Result(BaseModel):
    """What is saved of a run, and put in a report."""

    guess: str = ""
    answer: str
    because: str
    request: tuple[Block, ...] = ()
    reply: str = ""

    def agrees_with(self, guess: str | None) -> bool:
        return guess in self.answer.split(" and ")

    def __str__(self) -> str:
        guess = f"You predicted {self.guess}. " if self.guess else ""
        return f"{guess}Result: {self.answer}. {self.because}"


@dataclass(frozen=True)
class Outcome:
    result: Result
    # What a page draws beside the result. It is not saved.
    evidence: StepRun | Mapping[str, Conversation] | Context | ReviewRunner

    @property
    def holds(self) -> bool:
        return self.result.answer in ("Yes", "Done")


def question_of(cell: Cell) -> str:
    """What there is to predict, if anything."""
    match cell:
        case Step(goal=None):
            return checks.QUESTIONS[cell.check].format(cell.trace)
        case Race():
            return f"After {cell.turns} turns, which has cost the most in all?"
        case Logged():
            return f"Asked “{cell.ask}”, will “{cell.trace}” be in the request?"
        case CaseRun():
            return reviews.QUESTIONS[cell.check]
    return ""


def choices_of(cell: Cell) -> tuple[str, ...]:
    return cell.strategies if isinstance(cell, Race) else ("Yes", "No")


def is_as_usual(cell: Experiment, outcome: Outcome) -> bool:
    """Whether it came out as the lesson's own comment expects."""
    return cell.expect in (None, outcome.holds, outcome.result.answer)


def run(
    cell: Experiment,
    responder: Responder | None = None,
    before: Outcome | None = None,
    *,
    chat: Conversation | None = None,
    live: Live | None = None,
    code: str = "",
) -> Outcome:
    """A step carries on from `before`, in `chat`. `code` is the student's strategy."""
    match cell:
        case Step():
            responder = responder or QuoteResponder()
            chat = chat or Conversation(responder)
            running.prepare(cell, chat, chat_of(before), responder)
            return of_step(running.run_step(cell, chat, live or Live()))
        case Race():
            return _of_race(cell, running.run_race(cell, code))
        case Logged():
            request = running.ask_the_log(cell)
            past = request.request()[:-1]
            is_sent = any(mentions(message.text, cell.trace) for message in past)
            because = f"The request has {request.tokens:,} tokens."
            return Outcome(_yes_or_no(is_sent, because, request), request)
        case CaseRun():
            runner = reviews.run_case(cell)
            finding = reviews.judge(cell, runner)
            return Outcome(_yes_or_no(finding.holds, finding.because), runner)


def chat_of(outcome: Outcome | None) -> Conversation | None:
    """The conversation as a step left it."""
    evidence = outcome and outcome.evidence
    return evidence.chat if isinstance(evidence, StepRun) else None


def of_step(ran: StepRun) -> Outcome:
    finding, request, reply = checks.find(ran), ran.refused, ""
    if not request and (exchanges := ran.chat.history.exchanges):
        request, reply = exchanges[-1].call.context, exchanges[-1].turn.reply
    result = _yes_or_no(finding.holds, finding.because, request)
    result.reply = reply
    if ran.step.goal:
        result.answer = "Done" if finding.holds else "Not yet"
    return Outcome(result, ran)


def _of_race(race: Race, chats: Mapping[str, Conversation]) -> Outcome:
    totals = {name: billed_tokens(chat, race.discount) for name, chat in chats.items()}
    dearest = [name for name in totals if totals[name] == max(totals.values())]
    listed = ", ".join(f"{name} {tokens:,}" for name, tokens in totals.items())
    result = Result(answer=" and ".join(dearest), because=f"Tokens: {listed}.")
    return Outcome(result, chats)


def _yes_or_no(holds: bool, because: str, request: Context | None = None) -> Result:
    blocks = tuple(request.blocks()) if request else ()
    return Result(answer="Yes" if holds else "No", because=because, request=blocks)


def billed_tokens(chat: Conversation, discount: int = 0) -> int:
    """The tokens of every call, with `discount` percent off each repeated start."""
    cache, calls = Cache(discount / 100), chat.history.calls
    pairs = zip(calls, cached_tokens(chat.history, cache), strict=True)
    return round(
        sum(cache.billed(x.call, n) + x.call.usage.output_tokens for x, n in pairs)
    )
