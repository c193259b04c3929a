"""What a cell gave, in a form that can be saved and put in a report."""

from collections.abc import Mapping

from pydantic import BaseModel

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import reviews
from memory.activities.course.cells import CaseRun, Cell, Logged, Race, Step
from memory.activities.course.checks import find, prediction
from memory.activities.course.running import Outcome, ask_the_log
from memory.activities.insight.caching import Cache, cached_tokens
from memory.conversation import Conversation
from memory.parts import Block
from memory.text.words import mentions


class Result(BaseModel):
    guess: str = ""
    answer: str
    because: str
    request: tuple[Block, ...] = ()
    reply: str = ""

    def __str__(self) -> str:
        guess = f"You predicted {self.guess}. " if self.guess else ""
        return f"{guess}Result: {self.answer}. {self.because}"


def question_of(cell: Cell) -> str:
    """What there is to predict, if anything."""
    match cell:
        case Step(goal=None):
            return prediction(cell)
        case Race():
            return f"After {cell.turns} turns, which has cost the most in all?"
        case Logged():
            return f"Asked “{cell.ask}”, will “{cell.trace}” be in the request?"
        case CaseRun():
            return reviews.QUESTIONS[cell.check]
    return ""


def of_step(outcome: Outcome, guess: str) -> Result:
    finding = find(outcome)
    words = ("Not yet", "Done") if outcome.step.goal else ("No", "Yes")
    result = Result(guess=guess, answer=words[finding.holds], because=finding.because)
    if outcome.refused:
        result.request = tuple(outcome.refused.blocks())
    elif exchanges := outcome.chat.history.exchanges:
        result.request = tuple(exchanges[-1].call.context.blocks())
        result.reply = exchanges[-1].turn.reply
    return result


def of_race(race: Race, chats: Mapping[str, Conversation], guess: str) -> Result:
    totals = {name: billed_tokens(chat, race.discount) for name, chat in chats.items()}
    dearest = [name for name in totals if totals[name] == max(totals.values())]
    listed = ", ".join(f"{name} {tokens:,}" for name, tokens in totals.items())
    return Result(
        guess=guess, answer=" and ".join(dearest), because=f"Tokens: {listed}."
    )


def of_log(cell: Logged, guess: str) -> Result:
    context = ask_the_log(cell)
    is_sent = any(mentions(each.text, cell.trace) for each in context.request()[:-1])
    return Result(
        guess=guess,
        answer="Yes" if is_sent else "No",
        because=f"The request has {context.tokens:,} tokens.",
        request=tuple(context.blocks()),
    )


def of_case(cell: CaseRun, runner: ReviewRunner, guess: str) -> Result:
    finding = reviews.judge(cell, runner)
    answer = "Yes" if finding.holds else "No"
    return Result(guess=guess, answer=answer, because=finding.because)


def billed_tokens(chat: Conversation, discount: int = 0) -> int:
    """Every call's, with `discount` percent off each start that was repeated."""
    cache, calls = Cache(discount / 100), chat.history.calls
    pairs = zip(calls, cached_tokens(chat.history, cache), strict=True)
    return round(
        sum(cache.billed(x.call, n) + x.call.usage.output_tokens for x, n in pairs)
    )
