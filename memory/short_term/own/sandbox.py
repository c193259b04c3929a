"""Runs a student's code in Monty: a Python in another process, with no files, network
or environment, and with limits on time and memory.
"""

import atexit
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic_monty import Monty, MontyError, OSPolicy, ResourceLimits

from memory.errors import StrategyFailed
from memory.short_term.limits import MAX_CODE_CHARACTERS
from memory.short_term.own import mistakes, unboxed
from memory.short_term.own.deleting import without_del
from memory.short_term.own.mistakes import MAX_MEGABYTES, MAX_SECONDS, Mistake

MAX_PRINTED_CHARACTERS = 5000
# With the same chat and code, the request is the same each time that it is built.
_STEADY: OSPolicy = {"sleep": "zero", "random_start": {"seed": 0}}
_NOTING = """
_lines = [0]
def _returning(line, value):
    _lines.append(line)
    return value
"""


@dataclass
class Sandbox:
    code: str  # The student's.
    before: str = ""  # Our own code, which runs first.
    inputs: dict[str, Any] = field(default_factory=dict)
    helpers: dict[str, Callable[..., object]] = field(default_factory=dict)
    turns: int = 0  # The limits grow with these two.
    characters: int = 0
    printed: str = ""

    def __post_init__(self) -> None:
        self.code = tidied(self.code)

    def evaluate(self, expression: str) -> Any:
        """Run their code, and then this. A mistake raises StrategyFailed."""
        if len(self.code) > MAX_CODE_CHARACTERS:
            size = f"It has {len(self.code):,} characters"
            mistake = Mistake(f"{size}, and the limit is {MAX_CODE_CHARACTERS:,}.")
            raise self.failure(mistake)
        try:
            return self._run(self.code, expression, self._print)
        except MontyError as error:
            raise self.failure(mistakes.explain(error, self.code)) from None

    def line_of_return(self, name: str, expression: str) -> int:
        """Which return of that function runs last, found by running it all again."""
        with suppress(MontyError, RecursionError):
            code = mistakes.noting_returns(self.code, name)
            line = self._run(code, f"{expression}\n_lines[-1]", lambda *_: None)
            return line if isinstance(line, int) else 0
        return 0

    def failure(self, mistake: Mistake) -> StrategyFailed:
        return StrategyFailed(str(mistake), mistake.line, self.printed)

    def _run(self, code: str, expression: str, on_print: Callable[..., None]) -> Any:
        if unboxed.has(code):
            names = self.inputs | self.helpers
            return unboxed.evaluate(code, _NOTING + self.before, names, expression)
        limits: ResourceLimits = {
            "max_feed_duration_secs": MAX_SECONDS + self.turns / 5000,
            "max_memory": MAX_MEGABYTES * 1_000_000 + 16 * self.characters,
            "max_suspensions": 2000 + 4 * self.turns,
        }
        ours: Any = {"print_callback": on_print, "external_lookup": self.helpers}
        with pool().checkout(limits=limits, os_policy=_STEADY) as session:
            session.feed_run(_NOTING + self.before, inputs=self.inputs)
            session.feed_run(without_del(code), **ours)
            return session.feed_run(expression, **ours)

    def _print(self, stream: str, text: str) -> None:
        self.printed += text[: MAX_PRINTED_CHARACTERS - len(self.printed)]


def tidied(code: str) -> str:
    """Code that is copied from a slide has no-break spaces."""
    return code.replace("\u00a0", " ").encode("utf-8", "replace").decode()


@cache
def pool() -> Monty:
    """It has a process for each of a class, so nobody queues behind an endless loop."""
    pool = Monty(
        max_processes=40,
        request_timeout=60,
        # Where it can, it counts only the code's own time, and not a busy computer's.
        execution_clock="cpu" if sys.platform == "linux" else "wall",
    ).__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool
