"""Reading lesson files. A mistake is named by file and line, and costs one lesson."""

import difflib
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from memory.activities.course.cells import KINDS, Cell, Lesson, Step
from memory.activities.course.running import FILLERS
from memory.activities.course.sources import missing_code, source_of, takeaway
from memory.errors import LabError, Mistake, first_mistake, inside
from memory.long_term.file.reader import read_facts
from memory.runtime import commands
from memory.runtime.overrides import override
from memory.runtime.script import experiments
from memory.settings import Settings
from memory.text.decoding import decode
from memory.text.toml_files import read_toml

COURSE = Path(__file__).parent / "lessons"
PARTS = (
    "The class",
    "Exercises and homework",
    "Go further",
    "The labs",
    "From your instructor",
)
ON_THE_LABS = ("11-agents", "15-self-editing", "16-mem0", "17-tool-results")
PROGRAM = "program"  # My program is listed with the lessons, under this name.
_DOCUMENTS = (".txt", ".rtf", ".docx")
_WINDOW = {"max_turns", "max_messages"}


def load_lessons(home: Path) -> tuple[dict[str, Lesson], list[str]]:
    """The course, then the instructor's own from `home`/lessons, and any mistakes."""
    lessons, mistakes = {}, []
    ours = sorted(COURSE.glob("*.toml"))
    ours.sort(key=lambda path: PARTS.index(part_of(path.stem)))
    files = sorted((home / "lessons").glob("*"))
    own = [path for path in files if path.suffix.lower() == ".toml"]
    for path in ours + own:
        try:
            lessons[path.stem] = read_lesson(path.stem, data := path.read_bytes())
            if doubt := decode(data).doubt:
                mistakes.append(f"{path.name}: {doubt}")
            if path in own:  # It still opens, since a lesson may outlive our code.
                read_toml(data, _check_code)
        except (LabError, OSError) as error:
            mistakes.append(f"{path.name}: {error}")
    for path in files:
        if ".toml." in path.name.lower() and path.suffix.lower() in _DOCUMENTS:
            advice = "Save it as plain text, with a name that ends in .toml."
            mistakes.append(f"{path.name} was not read. {advice}")
    return lessons, mistakes


def part_of(name: str) -> str:
    if not (COURSE / f"{name}.toml").exists():
        return PARTS[4]
    if name in ON_THE_LABS:
        return PARTS[3]
    if name.isalpha():
        return PARTS[1]
    return PARTS[0] if name < "08" else PARTS[2]


def find_lesson(lessons: Mapping[str, Lesson], wanted: str) -> Lesson | None:
    """By its name, or by the number that its name starts with."""
    numbered = (x for x in lessons.values() if x.name.split("-")[0] == wanted.zfill(2))
    return lessons.get(wanted) or next(numbered, None)


@lru_cache(maxsize=256)  # Every click on Lessons asks for them all.
def read_lesson(name: str, data: bytes) -> Lesson:
    return read_toml(data, partial(_lesson, name))


def _lesson(name: str, fields: dict[str, Any]) -> Lesson:
    _check_outline(fields)
    cells: list[Cell] = []
    for i, raw in enumerate(fields["cell"]):
        with inside("cell", i):
            cell = _cell(raw)
            if cell.title in [other.title for other in cells]:
                raise Mistake("another cell has this title.", "title")
            earlier = [other.title for other in cells if isinstance(other, Step)]
            if isinstance(cell, Step) and cell.after not in ("", *earlier):
                raise Mistake(f"no earlier step has the title “{cell.after}”.", "after")
            cells.append(cell)
    return Lesson(name, fields["title"], tuple(cells), fields.get("goal", ""))


def _check_code(fields: dict[str, Any]) -> None:
    for i, cell in enumerate(fields["cell"]):
        for reference in missing_code(cell.get("code", "")):
            raise Mistake(f"there is no code at “{reference}”.", "cell", i, "code")


def _check_outline(fields: dict[str, Any]) -> None:
    for key in fields.keys() - {"title", "goal", "cell"}:
        outline = "A lesson has a title and a goal, then [[cell]] sections."
        raise Mistake(f"“{key}” does not belong here. {outline}", key)
    if not isinstance(fields.get("goal", ""), str):
        raise Mistake('write the goal as text, as in goal = "…".', "goal")
    cells = fields.get("cell", [])
    if not (isinstance(cells, list) and all(isinstance(x, dict) for x in cells)):
        problem = "write each cell as [[cell]], with two pairs of brackets."
        raise Mistake(problem, "cell")
    if not (isinstance(fields.get("title"), str) and cells):
        raise Mistake('a lesson needs a title = "…" and at least one [[cell]] section.')


def _cell(raw: dict[str, Any]) -> Cell:
    kind = next((kind for key, kind in KINDS.items() if key in raw), Cell)
    if isinstance(raw.get("say"), str):
        raw = raw | {"say": [raw["say"]]}
    try:
        cell = kind.model_validate(raw)
    except ValidationError as error:
        raise _wrong_field(kind, error) from None
    with inside("code"):
        if cell.code:
            source_of(cell.code)
    for n, file in enumerate(getattr(cell, "files", ())):
        with inside("files", n):
            takeaway(file)
    with inside("settings"):
        override(Settings(), getattr(cell, "settings", {}))
    return _step(cell) if isinstance(cell, Step) else cell


def _wrong_field(kind: type[Cell], error: ValidationError) -> Mistake:
    # A mistyped "says" makes it the wrong kind of cell, so its other fields fail too.
    valid = {name for each in KINDS.values() for name in each.model_fields}
    first = min(error.errors(), key=lambda each: each["loc"][0] in valid)
    key, problem = str(first["loc"][0]), first_mistake(error, first)[1]
    if first["type"] == "extra_forbidden":
        hint = f"It takes {', '.join(kind.model_fields)}"
        for likely in difflib.get_close_matches(key, {*kind.model_fields, *KINDS}, 1):
            hint = f"You may mean “{likely}”"
        problem = f"This kind of cell has no such field. {hint}"
    return Mistake(f"“{key}” is wrong. {problem}.", *first["loc"])


def _check_known(key: str, name: str, known: list[str]) -> None:
    if name not in known:
        choices = ", ".join(known)
        raise Mistake(f"there is no {key} “{name}”. Choose from {choices}.", key)


def _step(step: Step) -> Step:
    for n, line in enumerate(step.say):
        if not _can_be_said(line):
            problem = f"“{line}” is not a command. Try /reset or /fillers 3."
            raise Mistake(problem, "say", n)
    if step.script:
        step = _with_script(step)
    with inside("settings"):
        override(Settings(), step.settings)
    if step.is_diagnosis and not (step.fresh and step.quote):
        problem = "it runs as the page opens, so it needs fresh and quote."
        raise Mistake(problem, "predict")
    with inside("memory"):
        read_facts(step.memory.encode())
    needs_phrase = step.check != "refused" and step.goal in (None, "comes_back")
    if needs_phrase and not step.trace.strip():
        raise Mistake('this step needs a phrase to follow, as in trace = "vegetarian".')
    return step


def _can_be_said(line: str) -> bool:
    command = commands.parse(line)
    if not command or FILLERS.fullmatch(line.strip()):
        return True
    return f"/{command.name} " in commands.HELP.replace("/exit", "")


def _with_script(step: Step) -> Step:
    _check_known("script", step.script, list(experiments()))
    script = experiments()[step.script]
    script = script.with_phrase(step.trace or script.trace)
    replaced = _WINDOW if step.settings.keys() & _WINDOW else set()
    pinned = {k: v for k, v in script.pinned.items() if k not in replaced}
    filled = {"say": script.lines + step.say, "trace": script.trace}
    return step.model_copy(update=filled | {"settings": pinned | step.settings})
