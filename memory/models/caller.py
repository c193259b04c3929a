"""Who is asking the model, and what they want to hear while it works."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


def ignore(_: object) -> None:
    """A callback for those who only want the finished answer."""


@dataclass(frozen=True)
class Caller:
    user: str = ""  # In a class, students take turns at the model.
    lane: int = 0  # The local model keeps what it has read for each lane.
    # Whether the request has only our own words, as in a script. Any other is never kept
    # on disk. It is reused for its own user alone, or "reused" would tell one student
    # what another has typed.
    is_public: bool = False
    is_awaited: Callable[[], bool] = lambda: True  # Whether a person is waiting for it.
    on_call: Callable[[Any], None] = ignore  # It gets each call's `Underway`.
    on_progress: Callable[[str], None] = ignore  # It may raise, to stop the work.


ANYONE = Caller()
