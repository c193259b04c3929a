"""A case is a folder: questions in case.toml, and documents listed in manifest.csv."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from memory.errors import LabError, Mistake, first_mistake, prefixed
from memory.text.decoding import decode
from memory.text.toml_files import read_toml

SAMPLES = Path(__file__).parent / "cases"
MAX_FILE_BYTES = 200_000
Answer = Literal["yes", "no", "unknown"]
ID = r"\w[\w.-]{0,30}"
_REQUIRED = ("id", "batch", "path")
_RULES = {
    "id": "an id is one short word such as D1",
    "batch": "a batch is a whole number",
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    id: str = Field(pattern=f"^{ID}$")
    ask: str = Field(min_length=1)
    # A missing safeguard is a gap. A broken rule is a violation.
    about: Literal["control", "conduct"]
    problem_if: Literal["yes", "no"] = "no"
    next: str = ""
    # For marking the responder afterwards. It is never sent.
    expect: Answer | None = None

    @field_validator("about", "problem_if", "expect", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value


class _Brief(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str = Field(min_length=1)
    concerns: tuple[str, ...] = ()
    question: tuple[Question, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Document:
    id: str
    batch: int  # From 1, with no gaps.
    title: str
    path: str
    text: str
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Case:
    title: str
    concerns: tuple[str, ...]
    questions: tuple[Question, ...]
    documents: tuple[Document, ...]

    @property
    def readings(self) -> list[tuple[Document, Question]]:
        """The work, in order."""
        return [(each, asked) for each in self.documents for asked in each.questions]

    def document(self, id: str) -> Document | None:
        named = (each for each in self.documents if each.id.casefold() == id.casefold())
        return next(named, None)


class _Row(BaseModel):
    id: str = Field(pattern=f"^{ID}$")
    batch: str = Field(pattern=r"(?i)^(?:batch )?\d{1,3}(?:[.,]0{1,2})?$")
    path: str
    title: str = ""
    questions: str = ""


@dataclass(frozen=True)
class Entry:
    line: int
    id: str
    batch: int
    path: str
    title: str
    questions: tuple[str, ...]  # What to ask of it. Empty means everything.


def load_cases(home: Path) -> tuple[dict[str, Case], list[str]]:
    """The sample, those in `home`/cases, and the mistakes in any that did not load."""
    cases, mistakes = {}, []
    own = sorted((home / "cases").glob("[!._]*/"))
    for folder in [*sorted(SAMPLES.glob("*/")), *own]:
        try:
            cases[folder.name] = load_case(folder)
            mistakes += _doubts(folder)
        except LabError as error:
            mistakes.append(f"{folder.name}/{error}")
    return cases, mistakes


def load_case(folder: Path) -> Case:
    with prefixed("case.toml:"):
        brief = read_toml(_read(folder, "case.toml"), _brief)
    with prefixed("manifest.csv:"):
        entries = read_manifest(_read(folder, "manifest.csv"))
        batches = sorted({entry.batch for entry in entries})
        documents = tuple(_document(folder, e, batches, brief) for e in entries)
    return Case(brief.title, brief.concerns, brief.question, documents)


def _doubts(folder: Path) -> list[str]:
    """For each file of a case that has loaded, why it may have been misread."""
    listed = (entry.path for entry in read_manifest(_read(folder, "manifest.csv")))
    names = ("case.toml", "manifest.csv", *listed)
    doubts = {name: decode(_read(folder, name)).doubt for name in names}
    return [f"{folder.name}/{name}: {doubt}" for name, doubt in doubts.items() if doubt]


def _brief(fields: dict[str, Any]) -> _Brief:
    brief = _Brief.model_validate(fields)
    ids = [question.id.casefold() for question in brief.question]
    for n, id in enumerate(ids):
        if id in ids[:n]:
            raise Mistake("Two questions have the same id.", "question", n, "id")
    return brief


def _document(folder: Path, row: Entry, batches: list[int], brief: _Brief) -> Document:
    by_id = {question.id.casefold(): question for question in brief.question}
    with prefixed(f"line {row.line}, {row.path}:"):
        if unknown := [id for id in row.questions if id.casefold() not in by_id]:
            raise LabError(f"case.toml has no question “{unknown[0]}”.")
        if not (text := decode(_read(folder, row.path)).text).strip():
            raise LabError("It is empty.")
    named = dict.fromkeys(by_id[id.casefold()] for id in row.questions)
    asked = tuple(named) or brief.question
    batch = batches.index(row.batch) + 1
    return Document(row.id, batch, row.title, row.path, text, asked)


def read_manifest(data: bytes) -> list[Entry]:
    """Which documents there are, from the file as a spreadsheet saves it."""
    header, rows = _table(decode(data).text)
    entries: dict[str, Entry] = {}
    for line, cells in rows:
        if any(cells[len(header) :]):
            advice = "Put quotes around a cell with a comma."
            raise LabError(f"Line {line} has more cells than the header. {advice}")
        entry = _entry(line, dict(zip(header, cells, strict=False)))
        if twin := entries.get(entry.id.casefold()):
            used = f"is already used on line {twin.line}"
            raise LabError(f"Line {line}: the id “{entry.id}” {used}.")
        entries[entry.id.casefold()] = entry
    if not entries:
        raise LabError("It lists no documents.")
    return sorted(entries.values(), key=lambda entry: entry.batch)


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the first row that names the columns, under any separator."""
    for separator in ",;\t|":
        file = io.StringIO(text)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        rows = []
        try:
            for row in reader:
                rows.append((reader.line_num, [" ".join(cell.split()) for cell in row]))
        except csv.Error as error:
            raise LabError(f"Line {reader.line_num}: {error}.") from None
        for line, cells in rows:
            header = [cell.lower() for cell in cells]
            if not set(header).issuperset(_REQUIRED):
                continue
            if twice := [name for name in header if name and header.count(name) > 1]:
                raise LabError(f"Line {line} has the column “{twice[0]}” twice.")
            below = [(number, row) for number, row in rows if number > line]
            return header, [(n, row) for n, row in below if any(row) and row != cells]
    raise LabError("No line has the column names id, batch and path.")


def _entry(line: int, cells: dict[str, str]) -> Entry:
    filled = {name: cell for name, cell in cells.items() if cell}
    try:
        row = _Row.model_validate(filled)
    except ValidationError as error:
        name, _ = first_mistake(error)
        if name not in filled:
            raise LabError(f"Line {line} has no {name}.") from None
        rule = f"{_RULES[name]}, and not “{filled[name]}”"
        raise LabError(f"Line {line}: {rule}.") from None
    path = row.path.replace("\\", "/")
    batch = int(re.findall(r"\d+", row.batch)[0])
    questions = tuple(re.findall(r"[^\s,;]+", row.questions))
    return Entry(line, row.id, batch, path, row.title or path.split("/")[-1], questions)


def _read(folder: Path, name: str) -> bytes:
    """Links are followed first, so that one cannot lead out of the workspace either."""
    try:
        path = (folder / name).resolve()
        if PureWindowsPath(name).anchor or not path.is_relative_to(folder.resolve()):
            raise LabError("This path leaves the case's folder.")
        if not path.is_file():
            raise LabError("There is no such file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabError(f"It is over the limit of {MAX_FILE_BYTES // 1000} kB.")
        return path.read_bytes()
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", "its links go round")
        raise LabError(f"It could not be opened ({cause}).") from None
