"""Which request a lane shows. Its marks, its box, its bar and its verdict all use this one."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from memory.activities.insight.what_if import rewind
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed, Unavailable
from memory.history import Exchange, History
from memory.long_term.facts import current
from memory.long_term.store import Snapshot
from memory.runtime import redo
from memory.runtime.commands import ASKED_FOR
from memory.runtime.jobs import Live
from memory.runtime.snapshot import Lane
from memory.settings import Settings
from memory.short_term import limits
from memory.transcript import Transcript

Moment = Literal[
    "sent",
    "sending",
    "next",  # Its question has not been asked yet.
    "again",  # The last question, as Ask again would send it.
    "never",  # An earlier question that this lane was not asked.
]


@dataclass(frozen=True)
class Shown:
    chat: Conversation  # A copy of the lane, as it is now.
    request: Context
    turn_id: int  # Of the request's question.
    moment: Moment
    answered: Exchange | None = None  # That turn, if it has a reply.
    error: str = ""  # Why a part of the request could not be built.
    # Its waiting turns will be summarized before it is sent, so it will be smaller.
    summarizes_first: bool = False
    live: Live | None = None

    @classmethod
    def of(
        cls, lane: Lane, ready: str = "", *, sends_facts: bool = True, turn_id: int = 0
    ) -> "Shown":
        """The request that is on its way, or else that of a turn. Zero is the last.

        While nothing has been asked, it is the one for the question `ready`.
        """
        chat, history = lane.conversation, lane.history
        if lane.answering:
            shown = cls(chat, lane.answering, lane.turn_in_hand, "sending")
        elif lane.question or not history.exchanges or history.exchanges[-1].is_example:
            shown = cls.coming(chat, lane.question or ready)
        elif 0 < turn_id < len(history.exchanges) and not lane.is_replying:
            shown = cls._earlier(chat, history.exchanges[turn_id - 1])
        else:
            shown = cls._last(chat, sends_facts)
        return replace(shown, live=lane.live)

    @classmethod
    def sent(cls, chat: Conversation, exchange: Exchange) -> "Shown":
        return cls(chat, exchange.call.context, exchange.turn.id, "sent", exchange)

    @classmethod
    def coming(cls, chat: Conversation, question: str = "") -> "Shown":
        request, error = preview(chat, question)
        needs_room = limits.needs_room(request, chat.settings, chat.responder)
        turn_id = len(chat.history.transcript) + 1
        return cls(chat, request, turn_id, "next", None, error, needs_room)

    @classmethod
    def _last(cls, chat: Conversation, sends_facts: bool) -> "Shown":
        """As it was sent. After a change, it is what Ask again would send."""
        last = chat.history.exchanges[-1]
        is_untouched = last.settings == chat.settings and not (
            last.borrowed
            or _has_edited_the_notes(chat.history)
            or (sends_facts and _has_edited_the_facts(chat))
        )
        if is_untouched:
            return cls.sent(chat, last)

        before, needs_summary = redo.before_asking_again(chat.history)
        again = cls.coming(replace(chat, history=before), last.turn.question)
        is_waiting = bool(again.request.turns_from("waiting"))
        first = again.summarizes_first or (needs_summary and is_waiting)
        is_the_same = again.request.request() == last.call.context.request()
        if is_the_same and not (first or last.borrowed or again.error or again.excess):
            return replace(cls.sent(chat, last), request=again.request)
        return replace(
            again, chat=chat, moment="again", answered=last, summarizes_first=first
        )

    @classmethod
    def _earlier(cls, chat: Conversation, exchange: Exchange) -> "Shown":
        if not exchange.borrowed:
            return cls.sent(chat, exchange)
        then = replace(rewind(chat, exchange.turn.id), settings=chat.settings)
        would_be = cls.coming(then, exchange.turn.question)
        return replace(would_be, chat=chat, moment="never", answered=exchange)

    @property
    def past(self) -> Transcript:
        return self.chat.history.transcript[: self.turn_id - 1]

    @property
    def settings(self) -> Settings:
        """Those of this request. For an earlier turn, they may not be the lane's now."""
        is_earlier = self.turn_id < len(self.chat.history.transcript)
        if self.answered and self.moment == "sent" and is_earlier:
            return self.answered.settings
        return self.chat.settings

    @property
    def options(self) -> dict[str, Any]:
        """What goes with the messages, such as the model's name."""
        if self.answered and self.moment == "sent":
            return self.answered.call.options
        return self.chat.responder.options(self.request)

    @cached_property
    def tokens(self) -> int:
        return self.request.tokens

    @property
    def limit(self) -> int:
        return limits.max_request_tokens(self.settings, self.chat.responder)

    @property
    def excess(self) -> int:
        """By how many tokens it is too large to send."""
        if self.summarizes_first or self.moment in ("sent", "sending"):
            return 0
        return max(0, self.tokens - self.limit)


def preview(chat: Conversation, question: str = "") -> tuple[Context, str]:
    """The next request, and any error. A broken store or strategy is left out of it."""
    try:
        return chat.build_context(question), ""
    except StrategyFailed as error:
        rest = replace(chat, settings=replace(chat.settings, strategy="none"))
        return preview(rest, question)[0], str(error)
    except LabError as error:
        without = preview(replace(chat, store=Snapshot()), question)[0]
        # The banner says when storage is down.
        return without, "" if isinstance(error, Unavailable) else str(error)


# A turn changes the summary and the facts by itself, and that is not an edit.


def _has_edited_the_notes(history: History) -> bool:
    last, summary = history.exchanges[-1], history.summary
    was_asked_for = any(each.cause == ASKED_FOR for each in history.compactions[-1:])
    is_new = summary.after_turn == last.turn.id and (summary.is_edited or was_asked_for)
    return is_new or history.task != last.task


def _has_edited_the_facts(chat: Conversation) -> bool:
    if chat.history.is_unlearned:
        return False
    last, now = chat.history.exchanges[-1], chat.clock()
    with suppress(LabError):
        expected = current(last.learned.apply(last.selection.stored, now), now)
        stored = current(chat.stored_facts(), now)
        return {fact.line for fact in expected} != {fact.line for fact in stored}
    return False
