"""Overview's two lanes: the request that each shows, and what the controls do to both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from memory.context import Context
from memory.errors import LabError
from memory.history import Exchange
from memory.long_term.facts import Facts, current, utc_now
from memory.runtime import script_facts
from memory.runtime.jobs import Once, Outgoing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script, load_script
from memory.runtime.worker import Worker
from pages.panels.chosen import preview
from pages.panels.controls import change
from pages.shell import state
from pages.shell.frame import attempt

MAX_WINDOW = 50
TOMORROW = "tomorrow"  # In place of a script's id, for the question of the next day.
MAX_CODE_CHARACTERS = 80


@dataclass(frozen=True)
class Shown:
    worker: Worker
    request: Context
    turn_id: int  # Of the request's question.
    answered: Exchange | None = None  # That turn, once it has a reply.
    is_sent: bool = False  # Or else the request is the one that would be sent.

    @classmethod
    def of(cls, worker: Worker, first_line: str) -> "Shown":
        """The last request. If a setting has changed, it is what Ask again would send."""
        chat, live, request = worker.conversation, worker.live, worker.answering
        history = chat.history
        if request and live:
            turn_id = len(history.transcript) + (not live.again)
            return cls(worker, request, turn_id, is_sent=True)
        if not history.exchanges:
            question = live.question if live else first_line
            return cls(worker, preview(chat, question)[0], 1)
        last = history.exchanges[-1]
        if last.settings == chat.settings:
            return cls(worker, last.call.context, last.turn.id, last, is_sent=True)
        before = replace(chat, history=history.without_last_turn())
        return cls(worker, preview(before, last.turn.question)[0], last.turn.id, last)


def saved_facts(lanes: Lanes) -> Facts:
    """The user's own, and those that the script has told these lanes."""
    worker, now = lanes.leader, utc_now()
    if worker.busy and not worker.history.exchanges:  # It may be the next day.
        return current(worker.conversation.store.load(), now)
    return script_facts.beside(current(lanes.store.load(), now), worker.history, now)


def set_window(lanes: Lanes, turns: int) -> None:
    for worker in lanes.workers:
        change(worker, max_turns=max(0, min(turns, MAX_WINDOW)), max_messages=None)


def send_facts(lanes: Lanes, is_on: bool) -> None:
    for worker in lanes.workers:
        change(worker, send_facts="auto" if is_on else "none")


def start_over(lanes: Lanes, script: Script) -> None:
    lanes.restart()
    for worker in lanes.workers:
        worker.change(script.pin(worker.settings))


def come_back_tomorrow(lanes: Lanes) -> None:
    """The chat goes and the saved facts stay, so only they can answer."""
    for worker in lanes.workers:
        worker.finish_learning()
    facts = saved_facts(lanes)
    keyed = [fact for fact in facts if fact.type in ("profile", "preference")]
    labels = [fact.label for fact in keyed]
    if any(fact.has_key("name") for fact in facts):
        labels = ["name"]
    question = f"What is my {labels[0]}?" if labels else "What do you know about me?"
    lanes.restart()
    send_facts(lanes, True)
    lanes.send(Outgoing(question, script=TOMORROW, facts=Once(facts)))


def to_query(lanes: Lanes) -> dict[str, str]:
    settings = lanes.workers[0].settings
    facts = "0" if settings.send_facts == "none" else "1"
    return {"code": code_word(), "window": str(settings.max_turns or 0), "facts": facts}


def follow(lanes: Lanes, query: Mapping[str, str]) -> None:
    if window := query.get("window"):
        if not (window.isdecimal() and len(window) < 9):
            raise LabError("“window” must be a number of turns.")
        set_window(lanes, int(window))
    if "facts" in query:
        send_facts(lanes, query["facts"] == "1")
    if code := query.get("code"):
        choose_code_word(code)


def code_word() -> str:
    """It is the student's own, so it is kept over a restart."""
    saved = state.own_workspace().work.peek("code word")
    return str(saved or load_script("secret_code").trace)


def choose_code_word(typed: str) -> None:
    word = " ".join(typed.split())[:MAX_CODE_CHARACTERS]
    attempt(state.own_workspace().work.put, "code word", word)()


def code_script(key: str) -> Script:
    """With the word in the box, whose own callback may not have run yet."""
    typed = " ".join((state.get(key) or "").split())
    return load_script("secret_code").with_phrase(typed or code_word())
