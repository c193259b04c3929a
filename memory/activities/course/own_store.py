"""A long-term memory that the student writes: `remember` and `recall`, on a dict."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from memory.activities.course.cells import Awkward
from memory.conversation import Conversation
from memory.errors import StrategyFailed
from memory.history import History
from memory.long_term.facts import current
from memory.long_term.store import Scratch
from memory.models.caches import cleared_on_erase
from memory.runtime.jobs import Live
from memory.settings import Settings
from memory.short_term.own.strategy import NO_SANDBOX
from memory.transcript import turn_of

if TYPE_CHECKING:
    from memory.short_term.own.sandbox import Sandbox

MAX_CHARACTERS = 20_000

STARTER = """\
def remember(message, memory):
    if message.startswith("My name is "):
        memory["name"] = message[11:]
    # 1. If the message has "vegetarian"
    #    in it, save that under "diet".


def recall(memory, question):
    # 2. Return a list of strings to send.
    return []
"""
WORKING = """\
def remember(message, memory):
    if message.startswith("My name is "):
        memory["name"] = message[11:]
    if "vegetarian" in message:
        memory["diet"] = "vegetarian"


def recall(memory, question):
    return [f"{key}: {memory[key]}" for key in memory]
"""
_BEFORE = """
import json as _json

def _remembered():
    memory = _json.loads(_saved)
    remember(_text, memory)
    try:
        return _json.dumps(memory)
    except (TypeError, ValueError):
        return None

def _recalled():
    value = recall(_json.loads(_saved), _text)
    if not isinstance(value, (list, tuple)):
        return type(value).__name__, []
    return "list", [[type(item).__name__, str(item)] for item in value]
"""


@dataclass(frozen=True)
class Today:
    """What `remember` made of some messages."""

    files: tuple[str, ...]  # The JSON after each one.
    printed: str = ""

    @property
    def saved(self) -> str:
        return self.files[-1] if self.files else "{}"


@dataclass(frozen=True)
class Judged:
    sentence: str
    by_rules: str
    by_model: str

    def __str__(self) -> str:
        rules, app = self.by_rules or "nothing", self.by_model or "nothing"
        return f"“{self.sentence}” Rules: {rules}. App: {app}."


@lru_cache(maxsize=256)
def today(code: str, messages: tuple[str, ...]) -> Today:
    """The dict goes through JSON after each message, as it would through a file."""
    from memory.short_term.own.mistakes import Mistake

    day = Today(())
    for message in messages:
        sandbox = _sandbox(code, day.saved, message, day.printed)
        try:
            data = json.loads(sandbox.evaluate("_remembered()")[:MAX_CHARACTERS])
        except (TypeError, ValueError, RecursionError):
            words = "The memory cannot be saved as JSON. It can hold only text, "
            words += f"numbers, lists and dicts, up to {MAX_CHARACTERS:,} characters."
            raise sandbox.failure(Mistake(words)) from None
        saved = json.dumps(data, indent=2, ensure_ascii=False)
        day = Today((*day.files, saved), sandbox.printed)
    return day


cleared_on_erase(today.cache_clear)


def recalled(code: str, saved: str, question: str) -> list[str]:
    from memory.short_term.own import mistakes

    sandbox = _sandbox(code, saved, question)
    result: Any = sandbox.evaluate("_recalled()")
    match result:
        case ("list", list(items)):
            pairs = [x for x in items if isinstance(x, list) and len(x) == 2]
            if not (others := [str(kind) for kind, _ in pairs if kind != "str"]):
                return [str(text)[:MAX_CHARACTERS] for _, text in pairs[:200]]
            line = sandbox.line_of_return("recall", "_recalled()")
            raise sandbox.failure(mistakes.wrong_item("strings", others[0], line))
    kind = str(result[0]) if isinstance(result, tuple) and result else "object"
    line = sandbox.line_of_return("recall", "_recalled()")
    raise sandbox.failure(mistakes.wrong_result("recall", kind, sandbox.code, line))


def compared(cell: Awkward, code: str, chat: Conversation, live: Live) -> list[Judged]:
    """Each sentence alone, read by the student's rules and by the app's own judge."""
    rows = []
    for sentence in cell.awkward:
        rules = json.loads(today(code or WORKING, (sentence,)).saved)
        past = History(History().transcript.plus(turn_of(1, sentence, "")))
        judge = chat.fork(Settings(), history=past, store=Scratch())
        judge.use(caller=chat.caller)
        learned = judge.learn()
        facts = [fact.line for fact in current(judge.store.load(), judge.clock())]
        by_rules = json.dumps(rules, ensure_ascii=False) if rules else ""
        rows.append(Judged(sentence, by_rules, "; ".join(facts) or learned.warning))
    return rows


def _sandbox(code: str, saved: str, text: str, printed: str = "") -> "Sandbox":
    try:  # It takes a moment to import.
        from memory.short_term.own.sandbox import Sandbox
    except ImportError:
        raise StrategyFailed(NO_SANDBOX) from None
    return Sandbox(code, _BEFORE, {"_saved": saved, "_text": text}, printed=printed)
