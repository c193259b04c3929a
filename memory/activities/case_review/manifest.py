"""manifest.csv: which documents there are, as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass

from pydantic import BaseModel, Field, ValidationError

from memory.errors import LabError, first_mistake
from memory.text.decoding import decode

ID = r"\w[\w.-]{0,30}"
_REQUIRED = ("id", "batch", "path")
_RULES = {
    "id": "an id is one short word such as D1",
    "batch": "a batch is a whole number",
}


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


def read_manifest(data: bytes) -> list[Entry]:
    header, rows = _table(decode(data)[0])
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
