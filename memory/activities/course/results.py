"""An experiment is a cell with something to predict. `run` carries out any of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import checks, own_store, reviews, running, ticking
from memory.activities.course.cells import (
    Awkward,
    CaseRun,
    Cell,
    Experiment,
    Logged,
    Program,
    Race,
    Step,
)
from memory.activities.course.own_store import Judged, Tomorrow
from memory.activities.course.running import StepRun
from memory.activities.insight.caching import Cache, cached_tokens
from memory.context import Context
from memory.conversation import Conversation
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder
from memory.parts import Block
from memory.runtime.jobs import Live, until_ready
from memory.text.words import mentions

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

    def agrees_with(self, guess: str | None) -> bool:
        return guess in (
            self.answer,
            *self.answer.split(" and "),
        )  # A race can be a tie.

    def __str__(self) -> str:
        guess = f"You predicted {self.guess}. " if self.guess else ""
        return f"{guess}Result: {self.answer}. {self.because}"


@dataclass(frozen=True)
class Outcome:
    result: Result
    # What a page draws beside the result. It is not saved.
    evidence: (
        StepRun
        | Mapping[str, Conversation]
        | Context
        | ReviewRunner
        | Tomorrow
        | list[Judged]
    )
    holds: bool = False  # Whether the cell's check holds, or its goal is met.
    said: tuple[str, ...] = ()  # By this step, and those that it carries on from.


def question_of(cell: Cell) -> str:
    """What there is to predict, if anything."""
    match cell:
        case Step(goal=None, predict="messages"):
            return ticking.QUESTION
        case Step(goal=None, predict="cause"):
            return f"The reply does not have “{cell.trace}”. Why?"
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
    if isinstance(cell, Step) and cell.predict == "cause":
        return checks.CAUSES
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
    """A step carries on from `before`, in `chat`. `code` is the student's."""
    responder, live = responder or QuoteResponder(), live or Live()
    chat = chat or Conversation(responder)
    match cell:
        case Step():
            running.prepare(cell, chat, chat_of(before), responder)
            said = (*(before.said if before else ()), *ticking.messages_in([cell]))
            return of_step(running.run_step(cell, chat, live), said)
        case Program():
            chat.use(responder)
            until_ready(chat, live)
            day = own_store.tomorrow(
                cell, code or own_store.STARTER, chat, live.add_text
            )
            result = _yes_or_no(True, day.miss or _PASSED[cell.program], day.request)
            result.answer, result.reply = "Not yet" if day.miss else "Done", day.reply
            return Outcome(result, day, not day.miss)
        case Awkward():
            chat.use(responder)
            until_ready(chat, live)
            rows = own_store.compared(
                cell.awkward, code or own_store.WORKING, chat, live.set_status
            )
            lines = (
                f"“{x.sentence}” Rules: {x.by_rules or 'nothing'}. App: {x.by_model or 'nothing'}."
                for x in rows
            )
            return Outcome(Result(answer="Done", because=" ".join(lines)), rows, True)
        case Race():
            return _of_race(cell, running.run_race(cell, code))
        case Logged():
            request = running.ask_the_log(cell)
            past = request.request()[:-1]
            is_sent = any(mentions(message.text, cell.trace) for message in past)
            because = f"The request has {request.tokens:,} tokens."
            return Outcome(_yes_or_no(is_sent, because, request), request, is_sent)
        case CaseRun():
            runner = reviews.run_case(cell)
            finding = reviews.judge(cell, runner)
            return Outcome(
                _yes_or_no(finding.holds, finding.because), runner, finding.holds
            )


def chat_of(outcome: Outcome | None) -> Conversation | None:
    """The conversation as a step left it."""
    evidence = outcome and outcome.evidence
    return evidence.chat if isinstance(evidence, StepRun) else None


def of_step(ran: StepRun, said: tuple[str, ...] = ()) -> Outcome:
    finding, request, reply = checks.find(ran), ran.refused, ""
    if not request and (exchanges := ran.chat.history.exchanges):
        request, reply = exchanges[-1].call.context, exchanges[-1].turn.reply
    result = _yes_or_no(finding.holds, finding.because, request)
    result.reply = reply
    if ran.step.goal:
        result.answer = "Done" if finding.holds else "Not yet"
    elif ran.step.predict == "cause":
        result.answer, result.because = checks.cause(ran)
    elif ran.step.predict == "messages":
        result.fates = tuple(ticking.fates(len(said) - 1, ran.chat.history))
        sent = [n for n, fate in enumerate(result.fates, 1) if fate == "sent"]
        result.answer = ticking.as_answer(sent)
    return Outcome(result, ran, finding.holds, said)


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
