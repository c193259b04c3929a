"""The real code that a lesson shows, and the programs that it hands out."""

import ast
import textwrap
from pathlib import Path

from memory.errors import LabError

ENGINE = Path(__file__).parent.parent
TAKEAWAY = Path(__file__).parent / "takeaway"


def source_of(reference: str) -> str:
    """Read from the file each time, so it is always the code that ran. Nothing is imported or run.

    >>> source_of("short_term/strategies.py:trim").startswith("def trim(")
    True
    """
    file, _, name = reference.partition(":")
    known = {path.relative_to(ENGINE).as_posix(): path for path in ENGINE.rglob("*.py")}
    if file in known:
        text = known[file].read_text("utf-8")
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                return textwrap.dedent("\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno]))
    raise LabError(f"There is no code at “{reference}”. Write it like short_term/strategies.py:trim")


def takeaway(name: str) -> str:
    known = {path.name: path for path in sorted(TAKEAWAY.glob("*.py"))}
    if name not in known:
        raise LabError(f"There is no file “{name}” to hand out. Choose from {', '.join(known)}.")
    return known[name].read_text("utf-8")
