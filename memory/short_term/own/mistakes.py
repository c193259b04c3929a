"""What went wrong in a student's code, in a beginner's words, and on which line."""

import ast
import difflib
import keyword
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

MAX_SECONDS, MAX_MEGABYTES = 1, 32
THEIR_CODE = "<python-input-1>"  # Monty's name for the second thing that it was fed.

_HINTS_FILE = Path(__file__).with_name("hints.toml")
HINTS = tomllib.loads(_HINTS_FILE.read_text("utf-8"))["hints"]
SIGNATURES = {
    "choose": "def choose(turns, question):",
    "remember": "def remember(message, memory):",
    "recall": "def recall(memory, question):",
}
_TOO_SLOW = f"It was stopped after {MAX_SECONDS} second. Does a loop never end?"
_STOPPED = "It took too much time or memory, and was stopped."
# Python 3.11 can raise the last of these when two threads parse at once.
_UNPARSED = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError)
_NO_ATTRIBUTE = re.compile(r"AttributeError: '(\w+)' object has no attribute '(\w+)'")
_IN_PLACE = re.compile(r"(= |return )[\w.]+\.(append|sort|reverse|extend)\(")
_TYPES = {"list": list, "str": str, "dict": dict, "set": set, "tuple": tuple}
_RESULTS = {
    "NoneType": "None. Note that append() and sort() change a list, and give back None.",
    "Turn": "one turn. Put it in square brackets, as in [turns[-1]].",
    "str": "one string. Put it in square brackets.",
    "int": "a number.",
    "bool": "True or False.",
    "dict": "a dict. Make a list of strings from it.",
    "dict_values": "a view of a dict. Put list(…) around it.",
    "dict_keys": "a view of a dict. Put list(…) around it.",
}
_ITEMS = {
    "list": "a list inside the list. Join two lists with +, as in first + last.",
    "int": "a number. Return the turn itself, or make the number text with str().",
    "NoneType": "None.",
    "copy": "a turn that is not one of the chat's. Return a string to add a note.",
}


@dataclass(frozen=True)
class Mistake:
    what: str
    line: int = 0

    def __str__(self) -> str:
        where = f" on line {self.line}" if self.line else ""
        return f"Your code failed{where}. {self.what}"


def explain(error: MontyError, code: str) -> Mistake:
    """For code whose functions the app calls."""
    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        return Mistake(_STOPPED)
    lines = [frame.line for frame in error.traceback() if frame.filename == THEIR_CODE]
    said = _said(error)
    for name, signature in SIGNATURES.items():
        if not lines and re.search(
            rf"{name}\(\) (takes|missing)|'{name}' is not", said
        ):
            where = _first_line_with(code, rf"def {name}\b")
            where = where or _first_line_with(code, "def ")
            return Mistake(f"The app calls a function that starts: {signature}", where)
    return _in_plain_words(said, code, lines[-1] if lines else 0)


def explain_in_a_cell(error: MontyError, code: str) -> Mistake:
    """The line is one of this cell's, though the mistake may be in another's function."""
    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        return Mistake(_STOPPED)
    frames, said = error.traceback(), _said(error)
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    line = own[-1].line if own else 0
    if len(own) < len(frames):
        where = f"The mistake is in another cell, at: {(frames[-1].source_line or '').strip()}"
        return Mistake(f"{where}\nPython says: {said}.", line)
    if unknown := re.match(r"NameError: name '(\w+)'", said):
        if unknown[1] == "input":
            return Mistake(
                "A cell has no input(). Write the message in the code.", line
            )
        advice = "If a cell above makes it, run that cell first."
        return Mistake(f"{advice}\nPython says: {said}.", line)
    return _in_plain_words(said, code, line)


def broke_a_limit(error: MontyError) -> bool:
    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        return True
    return _said(error).startswith(("TimeoutError", "MemoryError"))


def _said(error: MontyRuntimeError | MontySyntaxError) -> str:
    return error.display("type-msg")[:300].rstrip(". ")


def _in_plain_words(said: str, code: str, line: int) -> Mistake:
    """Where the cause is not certain, it gives only Python's own error."""
    if said.startswith("TimeoutError") or "suspension" in said:
        return Mistake(_TOO_SLOW, line)
    if said.startswith("MemoryError"):
        return Mistake(f"It needed more than {MAX_MEGABYTES} MB of memory.", line)
    if said.startswith("SyntaxError"):
        said, line = _as_python_says(code) or (said, line)
    source = "".join(code.split("\n")[line - 1 : line])[:500]
    if plain := _uncalled_method(said, source):  # Monty's own words are untrue here.
        return Mistake(plain, line)
    plain = _hint(said, source) or _outside(said, code, line)
    plain = plain or _likely_name(said, code, line)
    end = "" if said.endswith("?") else "."
    return Mistake(f"{plain}\nPython says: {said}{end}".strip(), line)


def _as_python_says(code: str) -> tuple[str, int] | None:
    """These are the words that the student will meet on their own computer."""
    try:
        ast.parse(code)
    except SyntaxError as error:
        return f"SyntaxError: {error.msg.rstrip('.')}", error.lineno or 0
    except _UNPARSED:
        pass
    return None


def _outside(said: str, code: str, line: int) -> str:
    """For a line that uses a function's parameter, after that function has ended."""
    unknown, tree = re.match(r"NameError: name '(\w+)'", said), parsed(code)
    if not (unknown and tree):
        return ""
    begun = [
        x for x in tree.body if isinstance(x, ast.FunctionDef) and x.lineno <= line
    ]
    for function in begun[-1:]:
        has_ended = (function.end_lineno or 0) < line
        if has_ended and unknown[1] in [each.arg for each in function.args.args]:
            return (
                f"This line is outside {function.name}, and {unknown[1]} exists only "
                "inside it. Move the line four spaces to the right."
            )
    return ""


def wrong_result(name: str, kind: str, code: str, line: int) -> Mistake:
    """`line` is that of the return that ran, or 0 if none did."""
    if kind == "NoneType" and not line:
        last, printed = _end_of(name, code)
        words = f"{name} came to its end with no return. It must return a list."
        if printed:
            words += " print only shows a value. To give it back, write return."
        return Mistake(words, last)
    got = _RESULTS.get(kind, f"a value of type {kind[:40]}.")
    if kind == "NoneType" and not _IN_PLACE.search(code):
        got = "None."
    return Mistake(f"{name} must return a list, and here it returned {got}", line)


def wrong_item(holds: str, kind: str, line: int) -> Mistake:
    got = _ITEMS.get(kind, f"a value of type {kind[:40]}.")
    return Mistake(f"The list can hold only {holds}, and it holds {got}", line)


def noting_returns(code: str, name: str) -> str:
    """The same code, in which each return of that function notes its own line."""
    if not (tree := parsed(code)):
        return code
    for function in _functions(tree, name):
        inner = [x for x in ast.walk(function) if isinstance(x, ast.FunctionDef)][1:]
        others = {id(node) for each in inner for node in ast.walk(each)}
        for node in ast.walk(function):
            if isinstance(node, ast.Return) and id(node) not in others:
                line = ast.Constant(node.lineno)
                value = node.value or ast.Constant(None)
                node.value = ast.Call(ast.Name("_returning"), [line, value], [])
    return ast.unparse(tree)


def _hint(said: str, source: str) -> str:
    # What is inside a string or a comment is not the mistake.
    no_strings = re.sub(r"\"[^\"]*\"|'[^']*'", '""', source)
    bare = no_strings.partition("#")[0]
    for error, line, hint in HINTS:
        if re.search(error, said) and re.search(line, bare):
            return str(hint)
    return ""


def _uncalled_method(said: str, source: str) -> str:
    if not (found := _NO_ATTRIBUTE.match(said)):
        return ""
    kind, name = found.groups()
    if kind not in _TYPES or not hasattr(_TYPES[kind], name):
        return ""
    if re.search(rf"\.{name}\b(?!\s*\()", source):
        return f"{name} needs round brackets after it: {name}(…)."
    return f"The Python in this sandbox does not have {kind}.{name}."


def _likely_name(said: str, code: str, line: int) -> str:
    if found := _NO_ATTRIBUTE.match(said):
        known = [x for x in dir(_TYPES.get(found[1])) if not x.startswith("_")]
        close = difflib.get_close_matches(found[2], known, n=1)
        return f"Did you mean {close[0]}?" if close else ""
    if not (unknown := re.match(r"NameError: name '(\w+)'", said)):
        return ""
    names = {*re.findall(r"[^\W\d]\w*", code), "count_tokens", "score", "len", "print"}
    names -= {unknown[1], *keyword.kwlist}
    close = difflib.get_close_matches(unknown[1], sorted(names), n=1)
    above = "\n".join(code.split("\n")[:line])
    given = re.findall(r"def \w+\((\w+), *(\w+)\)", above)[-1:]
    guess = "".join(f"This function is given {a} and {b}. " for a, b in given)
    guess = f"Did you mean {close[0]}?" if close else guess
    return f"Nothing is called {unknown[1]} at this point. {guess}".strip()


def _end_of(name: str, code: str) -> tuple[int, bool]:
    """The line of a function's last statement, and whether that is a print."""
    for function in _functions(parsed(code), name)[-1:]:
        last = function.body[-1]
        return last.lineno, ast.unparse(last).startswith("print(")
    return 0, False


def _functions(tree: ast.Module | None, name: str) -> list[ast.FunctionDef]:
    nodes = tree.body if tree else []
    return [x for x in nodes if isinstance(x, ast.FunctionDef) and x.name == name]


def parsed(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except _UNPARSED:
        return None


def _first_line_with(code: str, pattern: str) -> int:
    lines = enumerate(code.split("\n"), 1)
    return next((n for n, line in lines if re.match(pattern, line)), 0)
