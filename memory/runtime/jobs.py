"""A piece of work for a `Worker`, and what a page can see of it while it runs."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import NamedTuple

from memory.context import Context
from memory.conversation import Conversation
from memory.models.caller import Caller
from memory.models.calling import Underway
from memory.models.download import DOWNLOADS
from memory.news import News
from memory.settings import Settings

MAX_LANES = 4


class Discarded(Exception):
    """Raised inside a job whose result is no longer wanted."""


@dataclass(frozen=True)
class View:
    """How much of the chat a page shows. A lane that is not shown calls no model."""

    lanes: int = 1
    has_facts_switch: bool = False  # Then saved facts are sent only while that is on.

    def sends_facts(self, settings: Settings) -> bool:
        """`settings` are the first lane's, whose switches are for the whole chat."""
        is_switched_off = self.has_facts_switch and not settings.facts_on_short_term
        return settings.long_term and not is_switched_off


FIRST_LANE, ALL_LANES = View(), View(MAX_LANES)


@dataclass(eq=False)
class Outgoing:
    """A message on its way to becoming a turn."""

    text: str
    view: View = FIRST_LANE
    script: str = ""  # The id of the script that it comes from, if any.
    script_line: int | None = None
    is_unchanged: bool = True  # Not if the user has changed the script's saved facts.
    is_judged: bool = True  # Or else only exact forms are learned from it.
    id: str = field(default_factory=lambda: token_hex(4))


@dataclass
class Live:
    """What one lane is doing right now."""

    news: News = field(default_factory=News)
    cache: int = 0  # The local model keeps one for each lane.
    is_awaited: Callable[[], bool] = lambda: True

    question: str = ""
    again: bool = False  # The reply is to replace the last one.
    request: Context | None = None  # The one that is being replied to.
    reply: str = ""
    status: str = ""
    calls: list[Underway] = field(default_factory=list)
    discarded: bool = False

    @property
    def caller(self) -> Caller:
        """A conversation with this reports here."""
        return Caller(
            lane=self.cache,
            is_awaited=self.is_awaited,
            on_call=self._note_call,
            on_progress=self.set_status,
        )

    def begin_reply(self, question: str = "") -> None:
        """With no question, it is the last one again."""
        self.question, self.again, self.status = question, not question, ""
        self.news.publish()

    def add_text(self, piece: str) -> None:
        self.check()
        self.reply += piece
        self.news.report_progress()

    def set_status(self, status: str) -> None:
        self.check()
        self.status = status
        self.news.report_progress()

    def end_reply(self, *_: object) -> None:
        self.question, self.again, self.request, self.reply = "", False, None, ""
        self.news.publish()

    def check(self) -> None:
        if self.discarded:
            raise Discarded

    def _note_call(self, call: Underway) -> None:
        self.calls.append(call)
        if call.context.purpose == "reply":
            self.request = call.context
            self.news.publish()


class InHand(NamedTuple):
    """A lane, as a job has it."""

    chat: Conversation
    live: Live


Run = Callable[[Conversation, Live], str | None]  # It may return a notice for the user.


@dataclass(frozen=True)
class Job:
    """Work on one lane."""

    run: Run
    lane: int = 0

    def on_its_lane(self, lanes: list[InHand]) -> str | None:
        if self.lane >= len(lanes):  # It was removed while this waited.
            return None
        chat, live = lanes[self.lane]
        return self.run(chat, live)


@dataclass(frozen=True)
class Round:
    """Work on all of the lanes."""

    run: Callable[[list[InHand]], str | None]
    message: Outgoing | None = None
    script_line: int | None = None
    # It makes sense only if the messages and script lines before it have worked.
    is_in_sequence: bool = False


def until_ready(chat: Conversation, live: Live) -> None:
    """Wait for the model's download. Choosing another responder ends the wait."""
    if not chat.responder.preparing:
        return
    live.set_status("Waiting for the model to be ready")
    changed = threading.Event()
    with DOWNLOADS.listening(changed.set), live.news.listening(changed.set):
        while chat.responder.preparing and not live.discarded:
            changed.wait()
            changed.clear()
    live.set_status("")
