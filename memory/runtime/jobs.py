"""A piece of work for a `Worker`, and what a page can see of it while it runs."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from memory.context import Context
from memory.conversation import Conversation
from memory.long_term.facts import Facts
from memory.long_term.learning import Learned
from memory.models.calling import Underway
from memory.runtime.commands import Command

T = TypeVar("T")


class Discarded(Exception):
    """Raised inside a job whose result is no longer wanted."""


class Once(Generic[T]):
    """Work that several lanes need, and only the first does. A failure is tried again."""

    def __init__(self, *result: T) -> None:
        self._lock, self._results = threading.Lock(), list(result)

    def __call__(self, work: Callable[[], T]) -> T:
        with self._lock:
            if not self._results:
                self._results.append(work())
        return self._results[0]


@dataclass(eq=False)
class Outgoing:
    """A message on its way to every lane."""

    text: str
    script: str = ""  # The id of the script that it comes from, if any.
    script_line: int = 0
    commands: tuple[Command, ...] = ()  # Those of the script that come just before it.
    sees_facts: bool = True
    is_answered: bool = False
    # Every lane is sent the same facts with it, and it is learned from only once.
    facts: Once[Facts] = field(default_factory=Once)
    learned: Once[Learned] = field(default_factory=Once)


@dataclass
class Live:
    """What the worker is doing right now."""

    message: Outgoing | None = None  # Until it has become a turn.
    takes_back: bool = False  # Until it has removed the last turn.
    question: str = ""
    request: Context | None = None  # If a fork is asking it.
    reply: str = ""
    status: str = ""
    sees_facts: bool = True  # Or else the lane's store looks empty to it.
    discarded: bool = False
    again: bool = False  # The reply is to replace the last one.
    is_tidying: bool = False  # The reply is shown. Learning and the summary are left.
    calls: list[Underway] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    # Held while facts are being learned from the message.
    learning: threading.Lock = field(default_factory=threading.Lock)

    def add_text(self, piece: str) -> None:
        self.check()
        self.reply += piece

    def set_status(self, status: str) -> None:
        self.check()
        self.status = status

    def end_reply(self, *_: object) -> None:
        self.message = self.request = None
        self.question, self.reply, self.again = "", "", False

    def check(self) -> None:
        if self.discarded:
            raise Discarded


Run = Callable[[Conversation, Live], str | None]  # It may return a notice for the user.


@dataclass(frozen=True)
class Job:
    run: Run
    message: Outgoing | None = None
    takes_back: bool = False


def until_ready(chat: Conversation, live: Live) -> None:
    """Wait for the model's download. Choosing another responder ends the wait."""
    while chat.responder.preparing:
        live.set_status("Waiting for the model to be ready")
        time.sleep(0.1)
    live.set_status("")
