"""What the student wrote in the lessons, as cells for My program."""

from memory.activities.course.loading import COURSE, read_lesson
from memory.activities.course.workbook import Workbook
from memory.activities.program.notebook import Cell
from memory.runtime import own_code
from memory.saving.work import Work

REPLACES = "Run this, and it replaces the functions of the same names above."
TRY_IT = 'print(chat("I am vegetarian"))'


def written_in_lessons(work: Work) -> dict[str, str]:
    """The code of each lesson in which the student has run some of their own."""
    window = read_lesson("02-window", (COURSE / "02-window.toml").read_bytes())
    edits = (cell.edits.get("settings", {}) for cell in Workbook(window, work).cells)
    found = {
        "choose, from lesson 2": next((x["code"] for x in edits if "code" in x), ""),
        "remember and recall, from lesson 4": own_code.latest(work, "remembers"),
        "remember and recall, from lesson 5": own_code.latest(work, "forgets"),
    }
    return {title: code for title, code in found.items() if code}


def as_cells(title: str, code: str) -> list[Cell]:
    about = Cell(is_python=False, text=f"### My {title}\n{REPLACES}")
    return [about, Cell(is_python=True, text=f"{code.strip()}\n\n\n{TRY_IT}")]
