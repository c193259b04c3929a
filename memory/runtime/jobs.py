"""A piece of work for a `Worker`, and what a page can see of it while it runs."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from memory.conversation import Conversation


class Discarded(Exception):
    """Raised inside a job whose result is no longer wanted."""


@dataclass
class Live:
    """What the worker is doing right now."""

    question: str = ""
    reply: str = ""
    status: str = ""
    discarded: bool = False
    again: bool = False  # The reply is to replace the last one.
    unanswered: tuple["Job", ...] = ()  # Its own job, until that has become a turn.
    started: float = field(default_factory=time.monotonic)
    # Held while facts are being learned from the message.
    learning: threading.Lock = field(default_factory=threading.Lock)

    def add_text(self, piece: str) -> None:
        self.check()
        self.reply += piece

    def set_status(self, status: str) -> None:
        self.check()
        self.status = status

    def check(self) -> None:
        if self.discarded:
            raise Discarded


@dataclass(frozen=True)
class Job:
    # It may return a notice for the user.
    run: Callable[[Conversation, Live], str | None]
    text: str = ""  # What the user typed, which is given back if the job fails.


def until_ready(chat: Conversation, live: Live) -> None:
    """Choosing another responder ends the wait."""
    while chat.responder.preparing:
        live.set_status("Waiting for the model to be ready")
        time.sleep(0.1)
    live.set_status("")
