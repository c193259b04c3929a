"""Two ways to recover in front of a class: take the last turn back, or ask it again."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from memory.context import Context
from memory.conversation import Conversation, OnTurn
from memory.errors import LabError
from memory.history import Exchange, Replaced
from memory.long_term.facts import name_facts
from memory.long_term.ledger import Changes
from memory.long_term.overruling import unlearn
from memory.long_term.store import Store
from memory.models.responder import OnText, ignore


class TakenBack(NamedTuple):
    exchange: Exchange
    undone: Changes  # In the store.


def take_back(chat: Conversation, store: Store) -> TakenBack:
    """Remove the last turn, what `store` learned from it, and any summary of it."""
    last = _last_exchange(chat, "take back")
    undone = unlearn(last.learned, store)
    chat.restore(chat.history.without_last_turn())
    return TakenBack(last, undone)


def ask_again(
    chat: Conversation,
    on_text: OnText = ignore,
    *,
    on_request: Callable[[Context], None] = ignore,
    on_turn: OnTurn = ignore,
    on_progress: OnText = ignore,
) -> Exchange:
    """Replace the last reply, under today's settings.

    It is made on a fork, so a failure changes nothing but the log of calls.
    """
    last = _last_exchange(chat, "ask again")
    question = last.turn.question
    before = chat.history.without_last_turn()
    fork = chat.fork(history=replace(before, calls=chat.history.calls))
    try:
        # It had the old reply in it.
        if fork.history.summary.reaches < chat.history.summary.reaches:
            fork.refresh(question, lambda _: on_text(""), cause="you asked again")
        on_request(fork.build_context(question))
        new = fork.reply(question, on_text)
    finally:
        chat.restore(replace(chat.history, calls=fork.history.calls))
    replaced = Replaced(last.call, last.settings)
    new = replace(new, learned=last.learned, replaced=replaced)
    new = replace(new, script=last.script, script_line=last.script_line)
    chat.restore(replace(fork.history, exchanges=fork.history.exchanges[:-1].plus(new)))
    on_turn(new)
    chat.refresh_if_due(on_progress)
    return new


def describe(taken: TakenBack) -> str:
    exchange, undone = taken
    words = f"Taken back: “{exchange.turn.question[:200]}”"
    if any(change.after for change in undone):
        words += " What was learned from it is undone."
    if back := [change.before for change in undone if change.before]:
        words += f" Stored again: {name_facts(back)}."
    elif exchange.learned.erased:
        words += " What it asked to forget stays forgotten."
    return words


def _last_exchange(chat: Conversation, purpose: str) -> Exchange:
    if not chat.history.exchanges:
        raise LabError(f"There is no turn to {purpose} yet.")
    return chat.history.exchanges[-1]
