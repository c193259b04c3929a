"""The cells of My program, and its file. Every change is saved as soon as it is made."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from pydantic import BaseModel, Field

from memory.errors import LabError
from memory.saving.work import Work
from memory.short_term.limits import MAX_CODE_CHARACTERS

CELLS, FILE = "code/my program", "program file"
MAX_CELLS, DELETED_KEPT, MAX_FILE_CHARACTERS = 50, 20, 100_000


class Cell(BaseModel):
    id: str = Field(default_factory=lambda: token_hex(4))
    is_python: bool
    text: str = ""
    place: int = 0  # For a cell that is deleted: where it stood.


class Cells(BaseModel):
    """Version 1 of what is saved."""

    version: int = 1
    cells: list[Cell]
    deleted: list[Cell] = []

    def place_of(self, id: str) -> int:
        for place, cell in enumerate(self.cells):
            if cell.id == id:
                return place
        raise LabError("That cell has been deleted, perhaps in another tab.")


@dataclass(frozen=True)
class Notebook:
    work: Work

    def read(self) -> Cells:
        saved = self.work.get(CELLS)
        return Cells.model_validate(saved) if saved else starter()

    def add(self, *new: Cell, after: str = "") -> None:
        """With no `after`, they go at the end."""
        with self._changing() as now:
            place = now.place_of(after) + 1 if after else len(now.cells)
            now.cells[place:place] = new

    def write(self, id: str, text: str, base: str) -> None:
        """If another tab has changed the cell since `base`, its version can be restored."""
        if len(text) > MAX_CODE_CHARACTERS:
            raise LabError(f"A cell can have {MAX_CODE_CHARACTERS:,} characters.")
        with self._changing() as now:
            for cell in (cell for cell in (*now.cells, *now.deleted) if cell.id == id):
                if cell.text not in (base, text) and cell in now.cells:
                    place = now.place_of(id) + 1
                    theirs = Cell(is_python=cell.is_python, text=cell.text, place=place)
                    now.deleted.append(theirs)
                cell.text = text

    def move(self, id: str, steps: int) -> None:
        with self._changing() as now:
            place = now.place_of(id)
            now.cells.insert(max(0, place + steps), now.cells.pop(place))

    def delete(self, id: str) -> None:
        with self._changing() as now:
            cell = now.cells.pop(place := now.place_of(id))
            if cell.text.strip():
                now.deleted.append(cell.model_copy(update={"place": place}))

    def restore(self, id: str) -> None:
        with self._changing() as now:
            for cell in [cell for cell in now.deleted if cell.id == id]:
                now.deleted.remove(cell)
                now.cells.insert(cell.place, cell)

    @property
    def file(self) -> str | None:
        """The text of memory.json, or None while there is no such file."""
        saved = self.work.get(FILE)
        return str(saved["text"]) if saved else None

    def save_file(self, text: str | None) -> None:
        if text and len(text) > MAX_FILE_CHARACTERS:
            raise LabError(f"memory.json can have {MAX_FILE_CHARACTERS:,} characters.")
        self.work.put(FILE, None if text is None else {"text": text})

    @contextmanager
    def _changing(self) -> Iterator[Cells]:
        yield (now := self.read())
        if len(now.cells) > MAX_CELLS:
            raise LabError(f"A notebook can have {MAX_CELLS} cells. Delete one first.")
        del now.deleted[:-DELETED_KEPT]
        self.work.put(CELLS, now.model_dump())


def check_json(text: str) -> None:
    """The student's `json.load` would fail on it, and the error would blame their code."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"Line {error.lineno} is not valid JSON: {error.msg}."
        raise LabError(f"{problem} The file is as it was.") from None
    except (ValueError, RecursionError):
        raise LabError("That JSON is too large, or too deeply nested.") from None


def starter() -> Cells:
    parts = tomllib.loads(Path(__file__).with_name("starter.toml").read_text("utf-8"))
    cells = []
    for number, part in enumerate(parts["part"], 1):
        cells.append(Cell(id=f"t{number}", is_python=False, text=part["text"].strip()))
        cells.append(Cell(id=f"p{number}", is_python=True, text=part["python"].strip()))
    return Cells(cells=cells)
