"""manifest.csv: which documents there are, as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass

from memory.errors import LabError
from memory.text_files import decode

ID = r"\w[\w.-]{0,30}"
_REQUIRED = ("id", "batch", "path")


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
            raise LabError(
                f"Line {line} has more cells than the header. Put quotes around a cell with a comma."
            )
        entry = _entry(line, dict(zip(header, cells, strict=False)))
        if (twin := entries.setdefault(entry.id.casefold(), entry)) is not entry:
            raise LabError(f"Line {line}: the id “{entry.id}” is already used on line {twin.line}.")
    if not entries:
        raise LabError("It lists no documents.")
    return sorted(entries.values(), key=lambda entry: entry.batch)


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the first row that names the columns, under whichever separator makes it so."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
        except csv.Error as error:
            raise LabError(f"Line {reader.line_num}: {error}.") from None
        for i, (line, cells) in enumerate(rows):
            if set(header := [cell.lower() for cell in cells]).issuperset(_REQUIRED):
                if twice := next((name for name in header if name and header.count(name) > 1), None):
                    raise LabError(f"Line {line} has the column “{twice}” twice.")
                return header, [row for row in rows[i + 1 :] if any(row[1]) and row[1] != cells]
    raise LabError("No line has the column names id, batch and path.")


def _entry(line: int, row: dict[str, str]) -> Entry:
    if missing := next((name for name in _REQUIRED if not row.get(name)), None):
        raise LabError(f"Line {line} has no {missing}.")
    if not re.fullmatch(ID, row["id"]):
        raise LabError(f"Line {line}: an id is one short word such as D1, and not “{row['id']}”.")
    if not (batch := re.fullmatch(r"(?i)(?:batch )?(\d{1,3})(?:[.,]0{1,2})?", row["batch"])):
        raise LabError(f"Line {line}: a batch is a whole number, and not “{row['batch']}”.")
    path = row["path"].replace("\\", "/")
    questions = tuple(re.findall(r"[^\s,;]+", row.get("questions", "")))
    return Entry(line, row["id"], int(batch[1]), path, row.get("title") or path.split("/")[-1], questions)
