"""The real code that a lesson shows, and the programs that it hands out."""

import inspect
import re
import textwrap
from itertools import groupby
from pathlib import Path

from memory.errors import LabError

ENGINE = Path(__file__).parents[2]
TAKEAWAY = Path(__file__).parent / "takeaway"
SOLUTION = "homework_solution.py"
_GONE = "# This version of Memory Lab has no code at"


def source_of(references: str) -> str:
    """One reference a line. After a second colon, some words choose the lines to show.

    >>> print(source_of("long_term/file/records.py:file_text:text = "))
    def file_text(facts: Facts) -> str:
        ...
        text = dump({"version": VERSION, "facts": records}) + "\\n"
        ...
    """
    shown = []
    for reference in references.strip().split("\n"):
        file, name, words, *_ = (*reference.split(":", 2), "", "")
        source = _function(f"{file}:{name}".removesuffix(":"))
        shown.append(_lines_with(source, words.split("|")) if words else source)
    return "\n\n".join(shown)


def missing_code(references: str) -> list[str]:
    lines = filter(None, references.strip().split("\n"))
    return [line for line in lines if source_of(line).startswith(_GONE)]


def _lines_with(source: str, words: list[str]) -> str:
    first, *rest = source.split("\n")
    kept = (x if any(each in x for each in words) else "    ..." for x in rest)
    first += "" if first.endswith(":") or not rest else "...):"
    return "\n".join([first, *(line for line, _ in groupby(kept))])


def _function(reference: str) -> str:
    """Read afresh, so it is always the code that ran. Nothing is imported or run."""
    file, _, name = reference.partition(":")
    if not (re.fullmatch(r"\w[\w/]{1,200}\.py", file) and name.isidentifier()):
        example = "short_term/strategies.py:trim"
        raise LabError(f"There is no code at “{reference}”. Write it like {example}")
    path = ENGINE / file
    # Not `ast.parse`, which Python 3.11 can fail when two threads call it at once.
    lines = path.read_text("utf-8").splitlines(keepends=True) if path.is_file() else []
    opening = re.compile(rf"( *)(?:def|class) {name}[(:]")
    found = [(m[1], n) for n, x in enumerate(lines) if (m := opening.match(x))]
    if not found:  # A lesson outlives the code that it points at.
        return f"{_GONE} {reference}."
    block = inspect.getblock(lines[min(found)[1] :])  # The outermost.
    return textwrap.dedent("".join(block)).rstrip()


def takeaway(name: str) -> str:
    known = [path.name for path in sorted(TAKEAWAY.glob("*.py"))]
    if name not in known:
        choices = ", ".join(known)
        raise LabError(f"There is no file “{name}” to hand out. Choose from {choices}.")
    code = (TAKEAWAY / name).read_text("utf-8")
    return _solved(takeaway("homework.py"), code) if name == SOLUTION else code


def _solved(homework: str, solution: str) -> str:
    """One whole program: the homework, with solved functions in place of its TODOs."""
    first, finished = "def keep_recent", "\n\n# Everything below here is finished."
    top = homework[: homework.index(first)]
    top = top.replace("Fill in each TODO.", "This is one solution.")
    top = top.replace("import os\n", "import os\nimport re\n")
    solved = solution[solution.index(first) :]
    return top + solved + homework[homework.index(finished) :]
