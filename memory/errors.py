"""The one error type that is meant for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError
from pydantic_core import ErrorDetails

Place = tuple[str | int, ...]  # The way to a value, such as ("cell", 2, "say").


class LabError(Exception):
    """Something could not be done. The message names the cause, and any way out."""


class Unavailable(LabError):
    """The database cannot be reached, or has no room. What it held is untouched."""


class OutOfTokens(LabError):
    """A student's allowance, or the class's, has too little left."""


class Billed(LabError):
    """There is no answer, and the server charged for these tokens all the same."""

    def __init__(self, message: str, input_tokens: int, output_tokens: int) -> None:
        super().__init__(message)
        self.input_tokens, self.output_tokens = input_tokens, output_tokens


class StrategyFailed(LabError):
    """A student's own strategy has a mistake. `line` is 0 if it is on no one line."""

    def __init__(self, message: str, line: int = 0, printed: str = "") -> None:
        super().__init__(message)
        self.line, self.printed = line, printed


class Mistake(LabError):
    """One value in a file or in the settings is wrong."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


@contextmanager
def prefixed(words: str) -> Iterator[None]:
    """Put these words, such as a file's name, before a refusal or a system error."""
    try:
        yield
    except LabError as error:
        raise LabError(f"{words} {error}") from None
    except OSError as error:
        raise LabError(f"{words} {error.strerror or error}.") from None


@contextmanager
def inside(*place: str | int) -> Iterator[None]:
    """Turn any refusal into a `Mistake` at this place."""
    try:
        yield
    except ValidationError as error:
        name, problem = first_mistake(error)
        within = error.errors()[0]["loc"]
        raise Mistake(f"“{name}” is wrong. {problem}.", *place, *within) from None
    except LabError as error:
        raise Mistake(str(error), *place, *getattr(error, "place", ())) from None


def first_mistake(
    error: ValidationError, first: ErrorDetails | None = None
) -> tuple[str, str]:
    """Which field a format refused, and why. It never quotes the data."""
    first = first or error.errors()[0]
    parts = (str(part + 1) if isinstance(part, int) else part for part in first["loc"])
    problem = first["msg"].removeprefix("Value error, ")
    return " ".join(parts), problem.replace("a valid tuple", "a list")
