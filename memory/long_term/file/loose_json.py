"""JSON as people type and paste it: with comments, curly quotes, trailing commas, or
printed by Python.

What has one meaning is read, with a note. What has two, or none, is refused by line and
column. JSON5 libraries cover only part of this, and cannot say on which line a record
or a repeated key is.
"""

import json
import math
import re
from typing import Any, NamedTuple

from memory.errors import LabError

MAX_LEVELS = 32
_SPACE = re.compile(r"[\s\ufeff\u200b]*")
_COMMENT = re.compile(r"(?://|#)[^\n]*|/\*.*?\*/", re.DOTALL)
_STRING = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"(?=\s*(?:[,:}\]/#]|$))'
    r"|'(?:[^'\\\n]|\\.)*+'"
    # Word processors curl quotes either way round, and an apostrophe looks like a
    # closing one.
    r'|["“”„](?:[^"\\\n]|\\.)*?["“”](?=[^\S\n]*(?:[,:}\]#\n]|//|/\*|$))'
    r"|[‘’](?:[^\\\n]|\\.)*?[‘’'](?=[^\S\n]*(?:[,:}\]#\n]|//|/\*|$))"
    r'|"(?:[^"\\\n]|\\.)*+"'
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_ESCAPES |= {mark: mark for mark in "\"'\\/"}
_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,300})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?(?![\w.:-])"
)
_PLAIN = r'[ \n]*+(?:-?(?:0|[1-9][0-9]{0,15})(?:\.[0-9]+)?|"[^"\\\x00-\x1f]*+")[ \n]*+'
_PLAIN_LIST = re.compile(rf"\[(?:{_PLAIN},)++{_PLAIN}\]")
_WORD = re.compile(r"[^\W\d]\w*")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_FENCE = re.compile(r"^[^\S\n]*(?:```|~~~)[^\n{\[]*", re.MULTILINE)
_VARIABLE = re.compile(r"(?:const |let |var )?\w+ *= *(?=[{\[])")
NOT_JSON = "a memory must start with { or [. To open a chat, use the Replay page."


class JsonError(LabError):
    def __init__(self, problem: str, text: str, at: int) -> None:
        self.line = text.count("\n", 0, at) + 1
        self.column = at - text.rfind("\n", 0, at)
        self._line_text = text.split("\n", self.line)[self.line - 1]
        super().__init__(f"Line {self.line}, column {self.column}: {problem}")

    @property
    def pointer(self) -> str:
        """The line, with an arrow under the place."""
        start = max(0, self.column - 28)
        shown = self._line_text[start : start + 44].replace("\t", " ")
        return f"{shown}\n{' ' * (self.column - 1 - start)}^"


class Object(dict[str, Any]):
    """A JSON object that knows where in the text it starts, and where each key is."""

    at = 0
    key_at: dict[str, int]


class Part(NamedTuple):
    """A key with its value, or an item of a list with the list's key, and where it is."""

    start: int
    end: int
    key: str
    value: Any


def parts_of(text: str) -> list[Part]:
    parts: list[Part] = []
    _Reader(text, parts).document()
    return parts


def parse(text: str) -> tuple[Any, list[str]]:
    """The value, which is {} for an empty text, and what was tidied.

    >>> parse("{'name': 'Bo',}  # me")
    ({'name': 'Bo'}, ['straightened quotes', 'dropped a trailing comma', 'skipped comments'])
    """
    reader = _Reader(text)
    return reader.document(), list(reader.notes)


class _Reader:
    def __init__(self, text: str, parts: list[Part] | None = None) -> None:
        self.original = self.text = text
        self.parts = parts  # If it is given, each part is added to it.
        self.at = 0
        self.notes: dict[str, None] = {}

    def document(self) -> Any:
        self.unfence()
        if not self.peek():
            return Object()
        self.take(_VARIABLE, "skipped a variable name")
        if self.peek().isalpha():
            raise self.error(NOT_JSON)
        value = self.value(1)
        if isinstance(value, Object) and self.starts_another_line():
            value = [value]
            while self.starts_another_line():
                value.append(self.part(self.at, "", 2))
            self.notes["read as one record a line"] = None
        if self.peek() == ";":
            self.at += 1
        if self.peek():
            problem = "there is more text after the end."
            raise self.error(f"{problem} Is there an extra bracket before this?")
        return value

    def starts_another_line(self) -> bool:
        return self.peek() == "{" and self.text[self.at - 1] == "\n"

    def unfence(self) -> None:
        """Blank out a Markdown fence and the prose around it, so that nothing moves."""
        self.text = re.sub(r"\A\s*`+(?:json)?|(?<!`)`++(?=\s*\Z)", _blanked, self.text)
        fences = list(_FENCE.finditer(self.original))
        if len(fences) == 2:
            start, end = fences[0].end(), fences[1].start()
            before, after = self.original[:start], self.original[end:]
            if "{" not in before + after:
                self.text = re.sub(r".", " ", before) + self.original[start:end]
        if self.text != self.original:
            self.notes["removed a code fence"] = None

    def value(self, level: int, key: str = "") -> Any:
        first = self.peek()
        if first and first in "{[(":
            if level > MAX_LEVELS:
                limit = f"the limit of {MAX_LEVELS} levels"
                raise self.error(f"this is nested deeper than {limit}.")
            if first == "{":
                return self.read_object(level)
            return self.read_list(level, key)
        if (text := self.string()) is not None:
            return text
        start = self.at
        if number := self.take(_NUMBER):
            if not math.isfinite(float(number)):
                raise self.error("this number is too large. Put it in quotes.", start)
            return json.loads(number)
        word = self.take(_WORD)
        if word.lower() in _CONSTANTS:
            if word not in ("true", "false", "null"):
                self.notes["read Python's True, False and None"] = None
            return _CONSTANTS[word.lower()]
        if first.isalnum():
            raise self.error("text needs double quotes around it.", start)
        raise self.error("a value is missing here.", start)

    def read_object(self, level: int) -> Object:
        result = Object()
        result.key_at = {}
        result.at, self.at = self.at, self.at + 1
        while self.more("}", result.at, bool(result)):
            start, key = self.at, self.string()
            if key is None and not (key := self.take(_WORD, "quoted bare keys")):
                raise self.error("a key in double quotes is missing here.")
            if key in result:
                problem = f"the key “{key}” is here twice. Keep one, or use a list."
                raise self.error(problem, start)
            result.key_at[key], end = start, self.at
            if self.peek() != ":":
                raise self.error(f"a colon is missing after “{key}”.", end)
            self.at += 1
            result[key] = self.part(start, key, level + 1)
        return result

    def read_list(self, level: int, key: str) -> list[Any]:
        # It may have millions of items.
        if self.parts is None and (plain := self.take(_PLAIN_LIST)):
            return list(json.loads(plain))
        result: list[Any] = []
        start, self.at = self.at, self.at + 1
        while self.more("]" if self.text[start] == "[" else ")", start, bool(result)):
            result.append(self.part(self.at, key, level + 1))
        return result

    def part(self, start: int, key: str, level: int) -> Any:
        value = self.value(level, key)
        if self.parts is not None:
            self.parts.append(Part(start, self.at, key, value))
        return value

    def more(self, closer: str, opened_at: int, after_item: bool) -> bool:
        """Step over a comma or the closing bracket, and say if another item follows."""
        end = self.at
        if comma := after_item and self.peek() == ",":
            self.at += 1
        following = self.peek()
        if following == closer:
            self.at += 1
            if comma:
                self.notes["dropped a trailing comma"] = None
            return False
        if following in ("", "}", "]"):
            line = self.text.count("\n", 0, opened_at) + 1
            problem = f"a closing {closer} is missing for the bracket on line {line}."
            raise self.error(problem, self.at if following else end)
        if after_item and not comma:
            raise self.error("a comma is missing here.", end)
        return True

    def string(self) -> str | None:
        start = self.at
        if not (quoted := self.take(_STRING)):
            if self.text.startswith(tuple("\"'“”‘’"), start):
                raise self.error("this text has no closing quote on its line.")
            return None
        if quoted[0] + quoted[-1] != '""':
            self.notes["straightened quotes"] = None
        if "\\" not in quoted:
            return quoted[1:-1]
        try:
            text = _ESCAPE.sub(_unescaped, quoted[1:-1])
            # Joins the halves of an emoji.
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except ValueError:
            problem = "this text has a bad escape. Write a backslash as \\\\."
            raise self.error(problem, start) from None

    def peek(self) -> str:
        """The next character that matters, or "" at the end."""
        self.take(_SPACE)
        while self.take(_COMMENT, "skipped comments"):
            self.take(_SPACE)
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str], note: str = "") -> str:
        if not (match := pattern.match(self.text, self.at)):
            return ""
        self.at = match.end()
        if note:
            self.notes[note] = None
        return match[0]

    def error(self, problem: str, at: int | None = None) -> JsonError:
        return JsonError(problem, self.original, self.at if at is None else at)


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r".", " ", match[0])


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPES.get(escape[1]) or chr(int(escape[1][1:], 16))
