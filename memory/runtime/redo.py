"""Two ways to recover in front of a class: take the last turn back, or ask it again."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Exchange, History, Replaced
from memory.long_term.facts import name_facts
from memory.long_term.ledger import Changes
from memory.long_term.overruling import unlearn
from memory.long_term.store import Store
from memory.models.caller import ignore
from memory.models.responder import OnText
from memory.short_term.summary import Summary


class TakenBack(NamedTuple):
    exchange: Exchange
    undone: Changes  # In the store.
    keeps_an_edit: bool  # Of the summary.


def take_back(chat: Conversation, store: Store) -> TakenBack:
    """Remove the last turn, what `store` learned from it, and any summary of it."""
    last = _last_exchange(chat, "take back")
    undone, was_edited = unlearn(last.learned, store), _has_edit_of_last(chat.history)
    chat.restore(without_last_turn(chat.history))
    return TakenBack(last, undone, was_edited and chat.history.summary.is_edited)


def without_last_turn(history: History) -> History:
    """The summary before that turn stands again, with any edit that came after it."""
    before = history.without_last_turn()
    if not _has_edit_of_last(history):
        return before
    edit, earlier = history.summary, before.summary
    unedited = next((x for x in reversed(history.summaries) if x.call), Summary())
    taken_out = set(unedited.lines) - set(edit.lines)
    added = [
        line for line in edit.lines if line not in (*unedited.lines, *earlier.lines)
    ]
    lines = [*(line for line in earlier.lines if line not in taken_out), *added]
    if not lines or tuple(lines) == earlier.lines:
        return before
    watched = tuple(x for x in edit.watched if x.survives_in("\n".join(lines)))
    return before.with_summary(Summary(earlier.covers, tuple(lines), watched=watched))


OnTurn = Callable[[Exchange], None]


def ask_again(
    chat: Conversation,
    on_text: OnText = ignore,
    *,
    on_turn: OnTurn = ignore,
) -> Exchange:
    new = replace_reply(chat, on_text)
    on_turn(new)
    chat.refresh_if_due()
    return new


def replace_reply(chat: Conversation, on_text: OnText = ignore) -> Exchange:
    """Ask the last question again, under today's settings.

    It is asked on a fork, so a failure changes nothing but the log of calls.
    """
    last, now = _last_exchange(chat, "ask again"), chat.history
    question = last.turn.question
    before, needs_summary = before_asking_again(now)
    fork = chat.fork(history=before)
    try:
        if needs_summary:
            fork.refresh(question, cause="you asked again")
        fork.reply(question, on_text)
    finally:
        chat.restore(replace(now, calls=fork.history.calls))
    history = fork.history.with_last(
        learned=last.learned,
        replaced=None if last.borrowed else Replaced(last.call, last.settings),
        script=last.script,
        script_line=last.script_line,
    )
    chat.restore(history)
    return history.exchanges[-1]


def before_asking_again(now: History) -> tuple[History, bool]:
    """The past of the last question, and whether its summary must be refreshed first."""
    before = replace(now.without_last_turn(), calls=now.calls)
    if _has_edit_of_last(now):  # The user wants to see what their summary does.
        before = replace(now, transcript=before.transcript, exchanges=before.exchanges)
    had_the_old_reply = before.summary.reaches < now.summary.reaches
    has_only_borrowed = all(exchange.borrowed for exchange in now.exchanges[-2:])
    return before, had_the_old_reply or has_only_borrowed


def _has_edit_of_last(history: History) -> bool:
    """Whether the user has edited a summary that stands in for the last turn."""
    summary = history.summary
    return summary.is_edited and summary.reaches == len(history.transcript)


def describe(taken: TakenBack) -> str:
    exchange, undone, keeps_an_edit = taken
    words = f"Taken back: “{exchange.turn.question[:200]}”"
    if any(change.after for change in undone):
        words += " What was learned from it is undone."
    if back := [change.before for change in undone if change.before]:
        words += f" Stored again: {name_facts(back)}."
    elif exchange.learned.erased:
        words += " What it asked to forget stays forgotten."
    if keeps_an_edit:
        words += " Your edit of the summary is kept."
    return words


def _last_exchange(chat: Conversation, purpose: str) -> Exchange:
    if not chat.history.exchanges:
        raise LabError(f"There is no turn to {purpose} yet.")
    return chat.history.exchanges[-1]
