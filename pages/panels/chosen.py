"""Which request a screen is about. The chat's marks and the panel both draw this one.

A reply selects what the model saw. A change that you make selects what it will see next.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed, Unavailable
from memory.history import History, LoggedCall
from memory.long_term.facts import current
from memory.long_term.store import Snapshot
from memory.runtime.commands import ASKED_FOR
from memory.runtime.snapshot import ChatSnapshot
from pages.shell.page import Page
from pages.shell.state import TabMemory

LAST, NEXT = -2, -1  # Any other choice is a place in the list of calls.


@dataclass(frozen=True)
class Chosen:
    chat: Conversation  # As this page uses it.
    key: str
    which: int
    request: Context
    logged: LoggedCall | None = None  # If it has been sent and answered.
    error: str = ""
    draft: str = ""

    @property
    def is_on_its_way(self) -> bool:
        return self.which == LAST and not self.logged


def chooser(page: Page, draft: str = "") -> Callable[[], Chosen]:
    """For the regions of a page with one lane. `draft` is a question that is not sent."""
    return partial(page.once, lambda: chosen(page.chat, page.memory, draft))


def chosen(
    now: ChatSnapshot, memory: TabMemory, draft: str = "", key: str = "context"
) -> Chosen:
    chat, answering = now.first.conversation, now.first.answering
    which, calls = _follow_changes(now, memory, draft, key), chat.history.calls
    if which == LAST and answering:
        return Chosen(chat, key, LAST, answering)
    place = last_reply(chat.history) if which == LAST else which
    if 0 <= place < len(calls):
        return Chosen(chat, key, which, calls[place].call.context, calls[place])
    request, error = preview(chat, draft)
    return Chosen(chat, key, NEXT, request, error=error, draft=draft)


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


def last_reply(history: History) -> int:
    for i in reversed(range(len(history.calls) if history.exchanges else 0)):
        if history.calls[i].call.id == history.exchanges[-1].call.id:
            return i
    return NEXT


def _follow_changes(now: ChatSnapshot, memory: TabMemory, draft: str, key: str) -> int:
    lane = now.first
    history, settings = lane.history, lane.settings
    last = history.exchanges[-1] if history.exchanges else None
    reply = (len(history.exchanges), last and last.call.id, lane.is_replying)
    own, edits = hash((settings, history.task, draft)), _edits_since_the_reply(now)
    before = memory.recall(f"{key} before", None)
    memory.remember(f"{key} before", (reply, own, edits))
    if before is None:
        is_as_sent = last is None or last.settings == settings
        memory.remember(key, LAST if is_as_sent else NEXT)
    elif reply != before[0]:  # It may be seen only now, after an edit that came later.
        memory.remember(key, NEXT if edits else LAST)
    elif own != before[1] or (edits and edits != before[2]):
        memory.remember(key, NEXT)
    return NEXT if now.error else memory.recall(key, LAST)


def _edits_since_the_reply(now: ChatSnapshot) -> int:
    """A number for what the user has done to the summary and the facts. Zero if nothing.

    A turn changes both by itself, and that does not count.
    """
    chat, history = now.first.conversation, now.first.history
    if now.first.is_replying or not history.exchanges:
        return 0
    last, edits = history.exchanges[-1], set[object]()
    was_asked_for = any(x.cause == ASKED_FOR for x in history.compactions[-1:])
    summary = history.summary
    if summary.after_turn == last.turn.id and (summary.is_edited or was_asked_for):
        edits.add(summary.lines)
    if now.sends_facts and not history.is_unlearned:
        with suppress(LabError):
            expected = last.learned.apply(last.selection.stored, chat.clock())
            both = (current(x, chat.clock()) for x in (expected, chat.stored_facts()))
            was, is_now = ({fact.line for fact in facts} for facts in both)
            edits |= was ^ is_now
    return hash(frozenset(edits)) if edits else 0
