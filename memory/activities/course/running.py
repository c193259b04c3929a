"""Running a cell on the real engine, with a scratch store and not the student's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from memory.activities.course.cells import Race, Step
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.file import editing
from memory.long_term.file.reader import read_facts
from memory.long_term.store import Scratch
from memory.models.caller import ANYONE, Caller
from memory.models.quote import QuoteResponder
from memory.models.responder import TAKEN_BACK, Answer, OnText, Responder, Wrapper
from memory.runtime import commands
from memory.runtime.jobs import Live, until_ready
from memory.runtime.overrides import override
from memory.runtime.script import fillers
from memory.saving.journal import ChatState
from memory.saving.session import Session
from memory.saving.session_store import scratch_sessions
from memory.settings import Settings
from memory.short_term.limits import TooLarge

PILES = ("Keep", "This session only", "Never")
FILLERS = re.compile(r"/fillers (\d{1,2})")


@dataclass(frozen=True)
class StepRun:
    step: Step
    chat: Conversation  # As the step left it.
    refusal: str = ""  # Set if a request was too large to send.
    refused: Context | None = None
    notices: tuple[str, ...] = ()  # What happened that no request shows.


def prepare(
    step: Step, chat: Conversation, before: Conversation | None, responder: Responder
) -> None:
    """Put `chat` where the step starts: at the end of `before`, or at the beginning."""
    if step.quote:
        responder = QuoteResponder()
    if step.outage:
        responder = SummarizerOutage(responder)
    start = before or Conversation(responder, Settings(long_term=False))
    chat.restore(start.history, start.settings)
    chat.use(responder, Scratch(start.store.load()))
    if step.memory:
        write_store(chat, step.memory)


def write_store(chat: Conversation, text: str) -> None:
    """As if this JSON had been typed in the editor, and saved."""
    editing.save(chat.store, chat.store.load(), read_facts(text.encode()), chat.clock())


def run_step(step: Step, chat: Conversation, live: Live) -> StepRun:
    until_ready(chat, live)
    notices, earlier = [], {logged.call.id for logged in chat.history.calls}
    if step.away_minutes:
        notices.append(come_back(chat, timedelta(minutes=step.away_minutes)))
    if chat.switch(override(chat.settings, step.settings)):
        chat.refresh()
    for line in lines_of(step.say):
        try:
            answer = say(line, chat, live)
        except TooLarge as refusal:
            return StepRun(step, replace(chat), str(refusal), chat.build_context(line))
        if line.startswith(("/escalate", "/close", "/keep")):
            notices.append(answer)
        _check_calls(step, chat.history, earlier)
    return StepRun(step, replace(chat), notices=tuple(notices))


def _check_calls(step: Step, history: History, earlier: set[str]) -> None:
    """A turn outlives a failed summary or a failure to learn. A step's result must not."""
    for call in (logged.call for logged in history.calls):
        is_meant = step.outage and call.context.purpose == "summary"
        if call.error not in ("", TAKEN_BACK) and not (is_meant or call.id in earlier):
            raise LabError(
                f"This step is not marked, because a call failed. {call.error}"
            )


def say(line: str, chat: Conversation, live: Live) -> str:
    """A message or a command. Returns the reply or the notice."""
    if command := commands.parse(line):
        return commands.run(command, chat)
    live.begin_reply(line)
    try:
        reply = chat.reply(line, live.add_text).turn.reply
    finally:
        live.end_reply()
    chat.learn()
    chat.refresh_if_due()
    return reply


def run_race(race: Race, code: str = "") -> dict[str, Conversation]:
    chats: dict[str, Conversation] = {}
    for strategy in race.strategies:
        settings = Settings(strategy=strategy, long_term=False, code=code)
        chats[strategy] = Conversation(QuoteResponder(), settings)
        for line in fillers(race.turns, []):
            chats[strategy].send(line)
    return chats


def pile_for(statement: str) -> tuple[str, str]:
    """Where the exact forms and the policy put a statement, and why."""
    learned = Conversation(QuoteResponder(), store=Scratch()).send(statement).learned
    reasons = [declined.reason for declined in learned.declined]
    if secret := next((reason for reason in reasons if "secret" in reason), None):
        return "Never", secret
    if learned.edits:
        return "Keep", f"Stored as {learned.edits[0].fact.line}."
    return "This session only", "No exact form finds a lasting fact in it."


def come_back(chat: Conversation, away: timedelta) -> str:
    """Save the chat in a scratch database, clear it, and see what is there later."""
    session_store = scratch_sessions(idle=timedelta(hours=1))
    id = session_store.add({"chat": ChatState(chat.history, chat.settings)}, "").id
    chat.clear()
    session_store.skip(id, away)
    if session_store.has_ended(session_store.infos()[0]):
        return "The session had timed out, so a new one began."
    chat.restore(Session.resume(session_store, id)[1]["chat"].history)
    turns = len(chat.history.transcript)
    return f"The session was rebuilt from storage, with its {turns} turns."


def lines_of(said: Iterable[str]) -> Iterator[str]:
    """In a lesson, "/fillers 3" stands for three turns of small talk."""
    so_far: list[str] = []
    for line in filter(str.strip, said):
        count = FILLERS.fullmatch(line.strip())
        lines = fillers(int(count[1]), so_far) if count else [line]
        so_far += lines
        yield from lines


class SummarizerOutage(Wrapper):
    """A real responder whose summary calls all fail. Its name says so."""

    def __init__(self, real: Responder) -> None:
        super().__init__(real)
        self.name = f"{real.name}, with a simulated summarizer outage"

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        if context.purpose == "summary":
            raise LabError("This lesson has switched the summarizer off.")
        return self.real.answer(context, on_text, caller)
