"""What went wrong in a student's strategy, in a beginner's words."""

import difflib
import keyword
import re
from dataclasses import dataclass

from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

MAX_SECONDS, MAX_MEGABYTES = 1, 32
THEIR_CODE = "<python-input-1>"  # Monty's name for the second thing that it was fed.
_FIELDS = "A turn has .number, .user and .assistant."
_FIRST_LINE = "Its first line must be: def choose(turns, question):"
_TOO_SLOW = f"it was stopped after {MAX_SECONDS} second. Does a loop never end?"

# By a pattern in "ErrorName: message". The first that matches is the hint.
_HINTS = {
    r"choose\(\) (?:takes|missing)|'choose' is not defined": _FIRST_LINE,
    r"^IndexError: list": (
        "The list has no item at that place, and on the first message turns is empty. "
        "A slice is always safe: turns[:1] for the first, turns[-1:] for the last."
    ),
    r"for \+: .*'Turn'|list \(not \"(?:Turn|str)\"\)|'Turn' object is not iterable": (
        "That needs a list. Put the one item in square brackets, as in [turn]."
    ),
    r"not supported between instances of 'Turn'": (
        "Say what to order turns by, as in key=lambda turn: turn.number"
    ),
    r"^FrozenInstanceError": "A turn cannot be changed. Return a string in its place.",
    r"'Turn'|`Turn`": f"{_FIELDS} Its words are in turn.user",
    r"'list' object has no attribute '(?:user|assistant|number)'": (
        "That is a list of turns. Take one at a time, with: for turn in turns:"
    ),
    r"'NoneType'": "Something is None. append() and sort() give None, and not the list.",
    r"'str' object has no attribute": (
        "Check the spelling, and that a call has its brackets, as in lower()"
    ),
    r"^(?:ModuleNotFound|Import)Error": (
        "You can import re, math, json, random, collections and itertools."
    ),
    r"^PermissionError|not supported in this environment": (
        "A strategy has no files, network or environment."
    ),
    r"cannot suspend": (
        "Inside key= or filter, the helpers take only whole turns, messages and the "
        "question. For other text, call them in a loop first."
    ),
    r"^RecursionError": "A function keeps calling itself.",
    r"^SyntaxError.*[“”‘’]": 'Use straight quotes: "like this".',
    r"^SyntaxError.*token `": "Take out the ``` lines around the code.",
    r"^SyntaxError.*found `=`": "To compare two things, write ==",
    r"^SyntaxError: Expected `:`": "An if, for, else or def line ends with a colon.",
    r"^SyntaxError.*(?i:indent)": (
        "Lines of one block start in the same column, and a line after a colon starts "
        "four spaces further in."
    ),
    r"^SyntaxError.*(?:Expected `[,)\]}]`|EOF|closing quote)": (
        "A bracket, quote or comma is missing, here or on the line above."
    ),
}
_RESULTS = {
    "NoneType": "nothing. Does every path end in a return line?",
    "Turn": "one turn. Put it in square brackets, as in [turns[-1]]",
    "str": "one string. Put it in square brackets to send it as a note.",
}
_ITEMS = {
    "list": "a list inside the list. Join two lists with +, as in first + last",
    "int": "a number. Return the turn itself, and not turn.number",
    "copy": "a turn that is not one of the chat's. Return a string to add a note.",
}


@dataclass(frozen=True)
class Mistake:
    what: str
    line: int = 0

    def __str__(self) -> str:
        where = f" on line {self.line}" if self.line else ""
        return f"Your strategy failed{where}: {self.what}"


def explain(error: MontyError, code: str) -> Mistake:
    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        return Mistake("it took too much time or memory, and was stopped.")
    lines = [frame.line for frame in error.traceback() if frame.filename == THEIR_CODE]
    line = lines[-1] if lines else 0
    said = error.display("type-msg")[:300].rstrip(". ")
    if said.startswith("TimeoutError") or "suspension" in said:
        return Mistake(_TOO_SLOW, line)
    if said.startswith("MemoryError"):
        return Mistake(f"it needed more than {MAX_MEGABYTES} MB of memory.", line)
    hints = (hint for pattern, hint in _HINTS.items() if re.search(pattern, said))
    return Mistake(f"{said}. {next(hints, _likely_name(said, code))}".strip(), line)


def wrong_result(kind: str) -> Mistake:
    got = _RESULTS.get(kind, f"a value of type {kind[:40]}.")
    return Mistake(f"choose must return a list, and it returned {got}")


def wrong_item(kind: str) -> Mistake:
    got = _ITEMS.get(kind, f"a value of type {kind[:40]}.")
    return Mistake(f"the list can hold turns and strings, and it holds {got}")


def _likely_name(said: str, code: str) -> str:
    if not (unknown := re.match(r"NameError: name '(\w+)'", said)):
        return ""
    names = {*re.findall(r"[^\W\d]\w*", code), "count_tokens", "score", "True", "False"}
    names -= {unknown[1], *filter(str.islower, keyword.kwlist)}
    close = difflib.get_close_matches(unknown[1], sorted(names), n=1)
    return f"Did you mean {close[0]}?" if close else "If it is text, put it in quotes."
