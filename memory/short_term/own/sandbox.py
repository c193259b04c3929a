"""Runs a student's code in Monty: a Python in another process, with no files, network
or environment, and with limits on time and memory.
"""

import atexit
import sys
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic_monty import Monty, MontyError, OSPolicy, ResourceLimits

from memory.models.relevance import Keywords
from memory.parts import TokenCounter
from memory.short_term.limits import MAX_CODE_CHARACTERS
from memory.short_term.own import mistakes
from memory.short_term.own.mistakes import MAX_MEGABYTES, MAX_SECONDS
from memory.transcript import Transcript

MAX_PRINTED_CHARACTERS = 5000
MAX_NOTE_CHARACTERS = 100_000

# What the student's code can use. The usual answers are worked out beforehand, because
# a question to us is slow, and cannot be asked from inside a `key=` function.
_BEFORE = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Turn:
    number: int
    user: str
    assistant: str

_Turn, _turns = Turn, [Turn(*row) for row in _rows]

def count_tokens(item):
    if isinstance(item, str):
        return _tokens[item] if item in _tokens else _text_tokens(item)
    if isinstance(item, (list, tuple)):
        return sum([count_tokens(each) for each in item])
    if not isinstance(item, _Turn):
        raise TypeError("count_tokens takes a turn, a string or a list of them")
    return _tokens[item.number]

def score(turn, question):
    if not (isinstance(turn, _Turn) and isinstance(question, str)):
        raise TypeError("score takes a turn and a string, as in score(turn, question)")
    if question not in _known:
        _known[question] = _scores(question)
    return _known[question][turn.number - 1]

def _described(item):
    if isinstance(item, _Turn):
        is_ours = [item] == _turns[item.number - 1 : item.number]
        return ("turn", item.number) if is_ours else ("copy", 0)
    return ("note", item) if isinstance(item, str) else (type(item).__name__, 0)

def _result(value):
    if type(value).__name__ in ("list", "tuple", "set", "filter", "map"):
        return "list", [_described(item) for item in value]
    return type(value).__name__, []
"""
_AFTER = "_result(choose(list(_turns), _question))"
# With the same chat and code, the request is the same each time that it is built.
_STEADY: OSPolicy = {"sleep": "zero", "random_start": {"seed": 0}}


@dataclass(frozen=True)
class Choice:
    numbers: tuple[int, ...] = ()  # Each turn once, in the order of the chat.
    notes: tuple[str, ...] = ()
    printed: str = ""
    mistake: mistakes.Mistake | None = None


def run(code: str, turns: Transcript, question: str, counter: TokenCounter) -> Choice:
    """A page asks for the same request many times, so the last few are kept."""
    recent: dict[object, Choice] = turns.shared.setdefault("choices", {})
    asked = (code, len(turns), question, counter)
    if (choice := recent.get(asked)) is None:
        helpers = _Helpers(turns, counter)
        choice = replace(_run(code, question, helpers), printed=helpers.printed)
        if len(recent) > 8:
            recent.clear()
        recent[asked] = choice
    return choice


def _run(code: str, question: str, helpers: "_Helpers") -> Choice:
    if len(code) > MAX_CODE_CHARACTERS:
        limit = f"{len(code):,} characters, and the limit is {MAX_CODE_CHARACTERS:,}"
        return Choice(mistake=mistakes.Mistake(f"it has {limit}."))
    limits: ResourceLimits = {
        "max_feed_duration_secs": MAX_SECONDS + len(helpers.rows) / 5000,
        "max_memory": MAX_MEGABYTES * 1_000_000 + 16 * helpers.characters,
        "max_suspensions": 2000 + 4 * len(helpers.rows),
    }
    ours: dict[str, Any] = {
        "print_callback": helpers.print,
        "external_lookup": {
            "_text_tokens": helpers.text_tokens,
            "_scores": helpers.scores,
        },
    }
    # Code that is copied from a slide has no-break spaces.
    code = code.replace("\u00a0", " ").encode("utf-8", "replace").decode()
    inputs = {
        "_rows": helpers.rows,
        "_question": question,
        "_tokens": helpers.tokens() if "count_tokens" in code else {},
        "_known": {question: helpers.scores(question)} if "score" in code else {},
    }
    try:
        with _pool().checkout(limits=limits, os_policy=_STEADY) as session:
            session.feed_run(_BEFORE, inputs=inputs)
            session.feed_run(code, **ours)
            return _checked(session.feed_run(_AFTER, **ours), len(helpers.rows))
    except MontyError as error:
        return Choice(mistake=mistakes.explain(error, code))


def _checked(result: object, turns: int) -> Choice:
    match result:
        case ("list", list(items)):
            pass
        case (str(kind), _):
            return Choice(mistake=mistakes.wrong_result(kind))
        case _:  # Their code has replaced one of our names.
            return Choice(mistake=mistakes.wrong_result("object"))
    numbers, notes = set[int](), list[str]()
    for item in items:
        match item:
            case ("turn", int(number)) if 1 <= number <= turns:
                numbers.add(number)
            case ("note", str(note)):
                notes += [note] if note.strip() else []
            case (str(kind), _):
                return Choice(mistake=mistakes.wrong_item(kind))
    if sum(map(len, notes)) > MAX_NOTE_CHARACTERS:
        too_long = f"its notes are over {MAX_NOTE_CHARACTERS:,} characters."
        return Choice(mistake=mistakes.Mistake(too_long))
    return Choice(tuple(sorted(numbers)), tuple(notes))


class _Helpers:
    """Our side of `print`, `count_tokens` and `score`.

    The sandbox's clock stops while we work, so this work has a limit of its own.
    """

    def __init__(self, turns: Transcript, counter: TokenCounter) -> None:
        self._turns, self._counter, self.printed = turns, counter, ""
        self.rows = [(t.id, t.sent[0].text, t.sent[1].text) for t in turns]
        self.characters = sum(len(user) + len(reply) for _, user, reply in self.rows)
        self._work_left = 500_000 + 10 * self.characters
        self._keywords: Keywords | None = None

    def print(self, stream: str, text: str) -> None:
        self.printed += text[: MAX_PRINTED_CHARACTERS - len(self.printed)]

    def text_tokens(self, text: str) -> int:
        self._charge(len(text))
        return self._counter.text(text)

    def tokens(self) -> dict[int | str, int]:
        """Of each turn by its number, and of each message by its text."""
        counts: dict[int | str, int] = {}
        for turn in self._turns:
            counts[turn.id] = self._counter.turn(turn)
            counts |= {each.text: self._counter.text(each.text) for each in turn.sent}
        return counts

    def scores(self, question: str) -> list[float]:
        self._charge(len(question) + 4 * len(self.rows))
        if self._keywords is None:
            self._keywords = Keywords()
            for _, user, reply in self.rows:
                self._keywords.add(f"{user}\n{reply}")
        return self._keywords.shares(question)

    def _charge(self, characters: int) -> None:
        self._work_left -= characters
        if self._work_left < 0:
            raise ValueError("count_tokens and score were given too much text")


@cache
def _pool() -> Monty:
    """It has a process for each of a class, so nobody queues behind an endless loop."""
    pool = Monty(
        max_processes=40,
        request_timeout=60,
        # Where it can, it counts only the code's own time, and not a busy computer's.
        execution_clock="cpu" if sys.platform == "linux" else "wall",
    ).__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool
