"""What an exported lesson needs beside the library. Each prints what happened."""

from datetime import timedelta

from memory.activities.course import cells, checks, own_store, results, running
from memory.activities.course.cells import Check, Goal
from memory.activities.course.challenges import scoring
from memory.activities.course.marking import Tomorrow
from memory.context import Context
from memory.conversation import Conversation
from memory.labs import lessons as labs
from memory.long_term import store
from memory.models.responder import Responder
from memory.runtime.jobs import Live
from memory.short_term.limits import TooLarge
from memory.short_term.own import unboxed

# A notebook takes these from here too.
Scratch, SummarizerOutage = store.Scratch, running.SummarizerOutage
my_code = unboxed.stand_in_for
billed_tokens, write_store = results.billed_tokens, running.write_store


def say(chat: Conversation, *lines: str, quiet: bool = False) -> Context:
    """Send messages, commands or "/fillers N". Returns the last request."""
    for line in running.lines_of(lines):
        try:
            reply = running.say(line, chat, Live())
        except TooLarge as refusal:
            print(refusal)
            return chat.build_context(line)
        if not quiet:
            print(f"> {line}\n{reply}")
    last = chat.history.exchanges[-1:]
    return last[0].call.context if last else chat.build_context()


def check(
    chat: Conversation, phrase: str = "", how: Check = "sent", goal: Goal | None = None
) -> None:
    step = cells.Step(title="Check", trace=phrase, check=how, goal=goal)
    print(results.of_step(running.StepRun(step, chat)).result)
    if marking := checks.self_marking(step):
        print(f"Ours: {marking.answer}", *marking.checklist, sep="\n[ ] ")


def go_away(chat: Conversation, minutes: int) -> None:
    print(running.come_back(chat, timedelta(minutes=minutes)))


def pile_for(statement: str) -> None:
    print(statement, "→", ". ".join(running.pile_for(statement)))


def review_case(**fields: object) -> None:
    """It takes the fields of a lesson's case cell."""
    cell = cells.CaseRun.model_validate({"title": "Review", **fields})
    print(labs.run(cell).result)


def ask_the_log(question: str, phrase: str, **settings: object) -> Context:
    cell = cells.Logged(title="Log", ask=question, trace=phrase, settings=settings)
    print(labs.run(cell).result)
    return labs.ask_the_log(cell)


def come_back_tomorrow(
    code: str, responder: Responder, **fields: object
) -> Context | None:
    """It takes the fields of a lesson's program cell."""
    cell = cells.Program.model_validate({"title": "Program", **fields})
    print("memory.json:", own_store.today(code, cell.say).saved)
    outcome = results.run(cell, responder, code=code)
    print(f"> {cell.ask}\n{outcome.result.reply}\n{outcome.result.because}")
    return outcome.evidence.request if isinstance(outcome.evidence, Tomorrow) else None


def rules_against_model(code: str, responder: Responder, *sentences: str) -> None:
    cell = cells.Awkward(title="Awkward", awkward=sentences)
    print(results.run(cell, responder, code=code).result.because.replace(" “", "\n“"))


def challenge(name: str, code: str) -> Context | None:
    """Returns the request of the first practice chat that was missed."""
    print(attempt := scoring.attempt(name, code))
    for trial in attempt.practice:
        if trial.miss:
            print(f"A miss, because {trial.miss}:")
            return trial.context
    return None
