"""The code that a student has run, newest first. It outlasts every session."""

from contextlib import suppress

from memory.errors import LabError
from memory.saving.kept_work import KeptWork
from memory.short_term.limits import MAX_CODE_CHARACTERS

VERSIONS_KEPT = 12


def versions(course: KeptWork, name: str = "mine") -> list[str]:
    with suppress(LabError):  # The page's banner says why.
        return [str(code) for code in course.get(f"code/{name}") or ()]
    return []


def latest(course: KeptWork, name: str = "mine") -> str:
    return next(iter(versions(course, name)), "")


def check(code: str) -> None:
    if not code.strip():
        raise LabError("There is no code to run. Start from an example.")
    if len(code) > MAX_CODE_CHARACTERS:
        raise LabError(f"A strategy can have {MAX_CODE_CHARACTERS:,} characters.")


def keep(course: KeptWork, code: str, name: str = "mine", *, run: bool = True) -> None:
    """Code that was not run goes second, behind the code that is in use."""
    check(code)
    earlier = versions(course, name)
    first = [code] if run else [next(iter(earlier), ""), code]
    course.put(f"code/{name}", list(dict.fromkeys(first + earlier))[:VERSIONS_KEPT])
