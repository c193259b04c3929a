"""A student's predictions, answers, edits and results, saved by the cell's title."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from memory.activities.course.cells import Question, Sort
from memory.activities.course.notebook import Notebook
from memory.activities.course.results import Result
from memory.saving.kept_work import KeptWork


class _CellWork(BaseModel):
    answers: dict[str, str | None] = {}  # By what follows the cell's number in the key.
    edits: dict[str, Any] = {}
    revealed: bool = False
    result: Result | None = None


def save(course: KeptWork, book: Notebook) -> None:
    """Work on a cell that has since left the lesson's file stays as it is."""
    before = course.get(_name(book)) or {}
    after = {
        title: work for title, work in before.items() if title not in _titles(book)
    }
    for i, title in enumerate(_titles(book)):
        if work := _work_on(book, i).model_dump(mode="json", exclude_defaults=True):
            after[title] = work
    if after != before:
        course.put(_name(book), after)


def load(course: KeptWork, book: Notebook) -> Notebook:
    saved = course.get(_name(book)) or {}
    for i, cell in enumerate(book.lesson.cells):
        with suppress(ValidationError):  # The cell may have become another kind.
            work = _CellWork.model_validate(saved.get(cell.title, {}))
            book.answers |= {f"{i}{key}": said for key, said in work.answers.items()}
            book.revealed |= {i} if work.revealed else set()
            book.results |= {i: work.result} if work.result else {}
            if work.edits:
                book.edits[i] = cell.model_validate(cell.model_dump() | work.edits)
    return book


def _work_on(book: Notebook, i: int) -> _CellWork:
    answers = {
        key.removeprefix(str(i)): said
        for key, said in list(book.answers.items())
        if key.split(".")[0] == str(i)
    }
    usual = book.lesson.cells[i].model_dump()
    edits = {k: v for k, v in book.cell(i).model_dump().items() if v != usual[k]}
    # The other kinds have a run to show, which is not saved.
    revealed = i in book.revealed and isinstance(book.cell(i), Question | Sort)
    result = book.results.get(i)
    return _CellWork(answers=answers, edits=edits, revealed=revealed, result=result)


def _name(book: Notebook) -> str:
    return f"lesson/{book.lesson.name}"


def _titles(book: Notebook) -> list[str]:
    return [cell.title for cell in book.lesson.cells]
