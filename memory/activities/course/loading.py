"""Reading lesson files.

A mistake is reported by file and line, and costs only that lesson.
"""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from memory.activities.case_review.case import SAMPLES
from memory.activities.course.cells import (
    CaseRun,
    Cell,
    Contest,
    Files,
    Lesson,
    Logged,
    Question,
    Race,
    Sort,
    Step,
)
from memory.activities.course.sources import source_of, takeaway
from memory.errors import LabError, first_mistake
from memory.long_term.file.reader import read_facts
from memory.runtime import commands
from memory.runtime.overrides import override
from memory.runtime.script import experiments
from memory.settings import Settings
from memory.text.decoding import decode

COURSE = Path(__file__).parent / "lessons"
_KINDS: dict[str, type[Cell]] = {
    "say": Step,
    "script": Step,
    "strategies": Race,
    "case": CaseRun,
    "ask": Logged,
    "sort": Sort,
    "answer": Question,
    "challenge": Contest,
    "files": Files,
}
_SLIPS = {
    r"[=\[,]\s*[“”‘]": "Use straight quotes.",
    r"=\s*(?:True|False)\b": "Write true and false in lower case.",
}


class _Mistake(LabError):
    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__(problem)
        self.key = key


def load_lessons(home: Path) -> tuple[dict[str, Lesson], list[str]]:
    """The course, then the instructor's own from `home`/lessons, and the mistakes in
    those that did not load.
    """
    lessons, mistakes = {}, []
    own = (
        path
        for path in sorted((home / "lessons").glob("*"))
        if path.suffix.lower() == ".toml"
    )
    for path in (*sorted(COURSE.glob("*.toml")), *own):
        try:
            lessons[path.stem] = read_lesson(path.stem, path.read_bytes())
        except (LabError, OSError) as error:
            mistakes.append(f"{path.name}: {error}")
    for path in sorted((home / "lessons").glob("*.[tT][oO][mM][lL].*")):
        if path.suffix.lower() in (".txt", ".rtf", ".docx"):
            mistakes.append(
                f"{path.name} was not read. Save it as plain text, with a name that "
                "ends in .toml."
            )
    return lessons, mistakes


def find_lesson(lessons: Mapping[str, Lesson], wanted: str) -> Lesson | None:
    """By its name, or by the number that its name starts with."""
    numbered = (x for x in lessons.values() if x.name.split("-")[0] == wanted.zfill(2))
    return lessons.get(wanted) or next(numbered, None)


@lru_cache(maxsize=256)  # Every click on Lessons asks for them all.
def read_lesson(name: str, data: bytes) -> Lesson:
    text = decode(data)[0].replace("\u00a0", " ")  # A web page has no-break spaces.
    document = _toml(text)
    starts = [m.start() for m in re.finditer(r"(?m)^[ \t]*\[\[ *cell *\]\]", text)]
    with _located(text, 0, len(text)):
        _check_outline(document, len(starts))
    cells: list[Cell] = []
    ends = [*starts[1:], len(text)]
    for raw, start, end in zip(document["cell"], starts, ends, strict=True):
        with _located(text, start, end):
            cell = _cell(raw)
            if cell.title in [other.title for other in cells]:
                raise _Mistake("another cell has this title.", "title")
            earlier = [other.title for other in cells if isinstance(other, Step)]
            if isinstance(cell, Step) and cell.after not in ("", *earlier):
                raise _Mistake(
                    f"no earlier step has the title “{cell.after}”.", "after"
                )
            cells.append(cell)
    return Lesson(name, document["title"], tuple(cells))


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        at = re.search(r"\(at line (\d+)", str(error))
        number = int(at[1]) if at else text.rstrip().count("\n") + 1
        line, cause = text.split("\n")[number - 1], str(error).split(" (at ")[0]
        hints = [hint for slip, hint in _SLIPS.items() if re.search(slip, line)]
        problem = f"Line {number}: this is not valid TOML. {cause}."
        raise LabError(" ".join([problem, *hints])) from None


def _check_outline(document: dict[str, Any], sections: int) -> None:
    for key in document.keys() - {"title", "cell"}:
        outline = "A lesson has a title, then [[cell]] sections."
        raise _Mistake(f"“{key}” does not belong here. {outline}", key)
    cells = document.get("cell", [])
    if isinstance(cells, dict):
        raise _Mistake("write [[cell]], with two pairs of brackets.", "cell")
    if not isinstance(cells, list):
        raise _Mistake("write each cell as a [[cell]] section.", "cell")
    if not (isinstance(document.get("title"), str) and 0 < len(cells) == sections):
        raise _Mistake(
            'a lesson needs a title = "…" and at least one [[cell]] section.'
        )


def _cell(raw: dict[str, Any]) -> Cell:
    kind = next((kind for key, kind in _KINDS.items() if key in raw), Cell)
    if isinstance(raw.get("say"), str):
        raw = raw | {"say": [raw["say"]]}
    try:
        cell = kind.model_validate(raw)
    except ValidationError as error:
        raise _wrong_field(kind, error) from None
    with _about("code"):
        if cell.code:
            source_of(cell.code)
    with _about("files"):
        for file in getattr(cell, "files", ()):
            takeaway(file)
    if isinstance(cell, CaseRun):
        _check_known("case", cell.case, [path.name for path in SAMPLES.iterdir()])
    with _about("settings"):
        override(Settings(), getattr(cell, "settings", {}))
    return _step(cell) if isinstance(cell, Step) else cell


def _wrong_field(kind: type[Cell], error: ValidationError) -> _Mistake:
    # A mistyped "says" makes it the wrong kind of cell, so its other fields fail too.
    valid = {name for each in _KINDS.values() for name in each.model_fields}
    first = min(error.errors(), key=lambda each: each["loc"][0] in valid)
    key, problem = str(first["loc"][0]), first_mistake(error, first)[1]
    if first["type"] == "extra_forbidden":
        hint = f"It takes {', '.join(kind.model_fields)}"
        for likely in difflib.get_close_matches(key, {*kind.model_fields, *_KINDS}, 1):
            hint = f"You may mean “{likely}”"
        problem = f"This kind of cell has no such field. {hint}"
    return _Mistake(f"“{key}” is wrong. {problem}.", key)


def _check_known(key: str, name: str, known: list[str]) -> None:
    if name not in known:
        choices = ", ".join(known)
        raise _Mistake(f"there is no {key} “{name}”. Choose from {choices}.", key)


def _step(step: Step) -> Step:
    if step.script:
        step = _with_script(step)
    for command in filter(None, map(commands.parse, step.say)):
        typed = f"/{command.name} {command.argument}"
        is_known = f"/{command.name} " in commands.HELP.replace("/exit", "")
        if not (is_known or re.fullmatch(r"/fillers \d{1,2}", typed)):
            raise _Mistake(
                f"“{typed}” is not a command. Try /reset or /fillers 3.", "say"
            )
    with _about("settings"):
        override(Settings(), step.settings)
    with _about("memory"):
        read_facts(step.memory.encode())
    needs_phrase = step.check != "refused" and step.goal in (None, "comes_back")
    if needs_phrase and not step.trace.strip():
        raise _Mistake(
            'this step needs a phrase to follow, as in trace = "vegetarian".'
        )
    return step


def _with_script(step: Step) -> Step:
    _check_known("script", step.script, list(experiments()))
    script = experiments()[step.script]
    script = script.with_phrase(step.trace or script.trace)
    replaced = _WINDOW if step.settings.keys() & _WINDOW else set()
    pinned = {k: v for k, v in script.pinned.items() if k not in replaced}
    filled = {"say": script.lines + step.say, "trace": script.trace}
    return step.model_copy(update=filled | {"settings": pinned | step.settings})


_WINDOW = {"max_turns", "max_messages"}


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise _Mistake(f"in “{key}”: {error}", key) from None


@contextmanager
def _located(text: str, start: int, end: int) -> Iterator[None]:
    """TOML readers do not say where a value was, so look for its key between `start`
    and `end`.
    """
    try:
        yield
    except _Mistake as mistake:
        key = re.compile(
            rf"(?m)^[ \t]*(?:\[+(?:cell\.)?)?{re.escape(mistake.key)}[ \t]*[=.\]]"
        ).search(text, start, end)
        line = text.count("\n", 0, key.start() if key and mistake.key else start) + 1
        raise LabError(f"Line {line}: {mistake}") from None
