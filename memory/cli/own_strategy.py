"""In the terminal, a strategy can be given as a file."""

from pathlib import Path

from memory.errors import LabError
from memory.short_term.limits import MAX_CODE_CHARACTERS
from memory.text.decoding import decode


def is_a_file(name: str) -> bool:
    return name.strip("\"'").lower().endswith(".py")


def read_code(name: str) -> str:
    path = Path(name.strip("\"'")).expanduser()
    try:
        with path.open("rb") as file:
            data = file.read(4 * MAX_CODE_CHARACTERS + 5)  # UTF-32, and its mark.
        code = decode(data)[0] if len(data) < 4 * MAX_CODE_CHARACTERS + 5 else None
    except OSError as error:
        raise LabError(f"{path}: {error.strerror}.") from None
    except LabError as error:
        raise LabError(f"{path}: {error}") from None
    if code is None or len(code) > MAX_CODE_CHARACTERS:
        raise LabError(f"{path} is over {MAX_CODE_CHARACTERS:,} characters.")
    if not code.strip():
        raise LabError(f"{path} is empty. It needs: def choose(turns, question):")
    return code
