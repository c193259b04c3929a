"""Calls a student's `choose` in the sandbox, and checks what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memory.errors import StrategyFailed
from memory.log import as_log
from memory.models.relevance import Keywords
from memory.short_term.own import mistakes
from memory.short_term.own.sandbox import Sandbox
from memory.tokens import TokenCounter
from memory.transcript import Transcript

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


@dataclass(frozen=True)
class Choice:
    numbers: tuple[int, ...] = ()  # Each turn once, in the order of the chat.
    notes: tuple[str, ...] = ()
    printed: str = ""


def run(code: str, turns: Transcript, question: str, counter: TokenCounter) -> Choice:
    """A page asks for the same request many times, so the last few are kept."""
    recent: dict[Any, Choice | StrategyFailed] = as_log(turns).shared.setdefault(
        "choices", {}
    )
    asked = (code, len(turns), question, counter)
    if (choice := recent.get(asked)) is None:
        try:
            choice = _run(code, question, _Helpers(turns, counter))
        except StrategyFailed as failure:
            choice = failure
        if len(recent) > 8:
            recent.clear()
        recent[asked] = choice
    if isinstance(choice, StrategyFailed):
        raise StrategyFailed(str(choice), choice.line, choice.printed)
    return choice


def _run(code: str, question: str, helpers: "_Helpers") -> Choice:
    inputs = {
        "_rows": helpers.rows,
        "_question": question,
        "_tokens": helpers.tokens() if "count_tokens" in code else {},
        "_known": {question: helpers.scores(question)} if "score" in code else {},
    }
    sandbox = Sandbox(code, _BEFORE, inputs, turns=len(helpers.rows))
    sandbox.helpers = {"_text_tokens": helpers.text_tokens, "_scores": helpers.scores}
    sandbox.characters = helpers.characters
    match sandbox.evaluate(_AFTER):
        case ("list", list(items)):
            return _checked(items, sandbox)
        case (str(kind), _):
            pass
        case _:  # Their code has replaced one of our names.
            kind = "object"
    line = sandbox.line_of_return("choose", _AFTER)
    raise sandbox.failure(mistakes.wrong_result("choose", kind, sandbox.code, line))


def _checked(items: list[object], sandbox: Sandbox) -> Choice:
    numbers, notes = set[int](), list[str]()
    for item in items:
        match item:
            case ("turn", int(number)) if 1 <= number <= sandbox.turns:
                numbers.add(number)
            case ("note", str(note)):
                notes += [note] if note.strip() else []
            case (str(kind), _):
                line = sandbox.line_of_return("choose", _AFTER)
                mistake = mistakes.wrong_item("turns and strings", kind, line)
                raise sandbox.failure(mistake)
    if sum(map(len, notes)) > MAX_NOTE_CHARACTERS:
        too_long = f"Its notes are over {MAX_NOTE_CHARACTERS:,} characters."
        raise sandbox.failure(mistakes.Mistake(too_long))
    return Choice(tuple(sorted(numbers)), tuple(notes), sandbox.printed)


class _Helpers:
    """Our side of `count_tokens` and `score`.

    The sandbox's clock stops while we work, so this work has a limit of its own.
    """

    def __init__(self, turns: Transcript, counter: TokenCounter) -> None:
        self._turns, self._counter = turns, counter
        self.rows = [(t.id, t.sent[0].text, t.sent[1].text) for t in turns]
        self.characters = sum(len(user) + len(reply) for _, user, reply in self.rows)
        self._work_left = 500_000 + 10 * self.characters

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
        return self._keywords.shares(question)

    @cached_property
    def _keywords(self) -> Keywords:
        keywords = Keywords()
        for _, user, reply in self.rows:
            keywords.add(f"{user}\n{reply}")
        return keywords

    def _charge(self, characters: int) -> None:
        self._work_left -= characters
        if self._work_left < 0:
            raise ValueError("count_tokens and score were given too much text")
