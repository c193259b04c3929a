"""Which request a screen is about. The chat's marks and the panel both draw this one.

A reply selects what the model saw. A change that you make selects what it will see next.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed, Unavailable
from memory.history import History, LoggedCall
from memory.long_term.store import Snapshot
from memory.runtime.worker import Worker
from pages.shell import state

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

    def binding(self, name: str, value: int | None) -> dict[str, Any]:
        choose = partial(state.remember, self.key)
        return state.bind(f"{self.key}_{name}", value, choose)


def chosen(
    worker: Worker, draft: str = "", *, facts: bool = True, key: str = "context"
) -> Chosen:
    """`draft` is a question that is not sent. Without `facts`, the store is left out."""
    chat, answering = replace(worker.conversation), worker.answering
    if not facts:
        chat.use(store=Snapshot())
    which, calls = _follow_changes(worker, chat, draft, key), chat.history.calls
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
        if history.calls[i].call == history.exchanges[-1].call:
            return i
    return NEXT


def _follow_changes(worker: Worker, chat: Conversation, draft: str, key: str) -> int:
    history, settings = chat.history, chat.settings
    last = history.exchanges[-1] if history.exchanges else None
    reply = (len(history.exchanges), last and last.call.seconds, worker.replying)
    own = hash((settings, history.task, draft))
    try:
        stored = hash(tuple(fact.line for fact in worker.conversation.stored_facts()))
    except LabError:
        stored = 0
    # A turn changes these two by itself, and that is not a change of yours.
    others = None if worker.busy else (stored, len(history.summaries))
    before = state.recall(f"{key} before", None)
    state.remember(f"{key} before", (reply, own, others))
    # Another tab's reply may be seen only now, after an edit that came later.
    summary = history.summary
    is_edited = not summary.call and 0 < summary.after_turn == len(history.exchanges)
    if before is None:
        state.remember(key, LAST if last is None or last.settings == settings else NEXT)
    elif reply != before[0]:
        state.remember(key, NEXT if is_edited and not worker.replying else LAST)
    elif own != before[1] or (others and before[2] not in (None, others)):
        state.remember(key, NEXT)
    return NEXT if worker.error else state.recall(key, LAST)
