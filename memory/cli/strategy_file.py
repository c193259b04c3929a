"""A student's strategy, read from a Python file."""

from pathlib import Path

from memory.cli.terminal import text_of
from memory.errors import LabError, prefixed
from memory.short_term.limits import MAX_CODE_CHARACTERS


def is_a_strategy_file(name: str) -> bool:
    return name.strip("\"'").lower().endswith(".py")


def read_strategy(name: str) -> str:
    path = Path(name.strip("\"'")).expanduser()
    with prefixed(f"{path}:"), path.open("rb") as file:
        data = file.read(4 * MAX_CODE_CHARACTERS + 5)  # UTF-32, and its mark.
        is_whole = len(data) < 4 * MAX_CODE_CHARACTERS + 5
        code = text_of(data, str(path)) if is_whole else None
    if code is None or len(code) > MAX_CODE_CHARACTERS:
        raise LabError(f"{path} is over {MAX_CODE_CHARACTERS:,} characters.")
    if not code.strip():
        raise LabError(f"{path} is empty. It needs: def choose(turns, question):")
    return code
