"""The code that a student has run, newest first. It outlasts every session."""

from memory.errors import LabError
from memory.saving.work import Work
from memory.short_term.limits import MAX_CODE_CHARACTERS

VERSIONS_KEPT = 12


def versions(work: Work, name: str = "mine") -> list[str]:
    return [str(code) for code in work.peek(f"code/{name}") or ()]


def latest(work: Work, name: str = "mine") -> str:
    return next(iter(versions(work, name)), "")


def check(code: str) -> None:
    if not code.strip():
        raise LabError("There is no code to run. Start from an example.")
    if len(code) > MAX_CODE_CHARACTERS:
        raise LabError(f"A strategy can have {MAX_CODE_CHARACTERS:,} characters.")


def keep(work: Work, code: str, name: str = "mine", *, run: bool = True) -> None:
    """Code that was not run goes second, behind the code that is in use."""
    check(code)
    earlier = versions(work, name)
    first = [code] if run else [next(iter(earlier), ""), code]
    work.put(f"code/{name}", list(dict.fromkeys(first + earlier))[:VERSIONS_KEPT])
