"""What a cell gave, in a form that can be saved and put in a report."""

from collections.abc import Mapping

from pydantic import BaseModel

from memory.activities.case_review.runner import ReviewRunner
from memory.activities.course import reviews
from memory.activities.course.cells import CaseRun, Cell, Race, Step
from memory.activities.course.checks import find, prediction
from memory.activities.course.running import Outcome
from memory.context import Block
from memory.conversation import Conversation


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
            return f"After {cell.turns} turns, which has cost the most tokens in all?"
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


def of_race(chats: Mapping[str, Conversation], guess: str) -> Result:
    totals = {name: _tokens(chat) for name, chat in chats.items()}
    dearest = [name for name in totals if totals[name] == max(totals.values())]
    listed = ", ".join(f"{name} {tokens:,}" for name, tokens in totals.items())
    return Result(
        guess=guess, answer=" and ".join(dearest), because=f"Tokens: {listed}."
    )


def of_case(cell: CaseRun, runner: ReviewRunner, guess: str) -> Result:
    finding = reviews.judge(cell, runner)
    answer = "Yes" if finding.holds else "No"
    return Result(guess=guess, answer=answer, because=finding.because)


def _tokens(chat: Conversation) -> int:
    used = (logged.call.usage for logged in chat.history.calls)
    return sum(usage.input_tokens + usage.output_tokens for usage in used)
