"""Ask a past question again on a fork, and see how two requests differ."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from memory.context import Context
from memory.conversation import Conversation
from memory.history import History
from memory.log import Log
from memory.long_term.store import Snapshot
from memory.models.caller import ignore
from memory.models.responder import Call, OnText
from memory.runtime.leaving_out import Part, without
from memory.short_term import limits
from memory.text.turn_names import name_runs


def rewind(chat: Conversation, turn_id: int) -> Conversation:
    """A fork of the chat as it was just before that turn, with nothing charged yet."""
    exchange = chat.history.exchanges[turn_id - 1]
    transcript = chat.history.transcript[: turn_id - 1]
    exchanges = chat.history.exchanges[: turn_id - 1]
    past = History(transcript, exchanges, Log([exchange.summary]), task=exchange.task)
    facts = Snapshot(exchange.selection.stored)
    return chat.fork(exchange.settings, history=past, store=facts)


def under_strategy(
    fork: Conversation,
    question: str,
    strategy: str,
    on_text: OnText = ignore,
    code: str = "",
) -> Call:
    """`code` is the student's as it is now, which may be newer than the turn."""
    code = code or fork.settings.code
    if fork.switch(replace(fork.settings, strategy=strategy, code=code)):
        fork.refresh(question)
    return fork.reply(question, on_text).call


def without_part(
    fork: Conversation, context: Context, part: Part, on_text: OnText = ignore
) -> Call:
    smaller = without(replace(context, counter=fork.responder.counter), [part])
    limits.check_size(smaller, fork.settings, fork.responder)
    return fork.ask(smaller, on_text, is_new_turn=True)


def request_changes(before: Context, after: Context) -> list[tuple[str, str]]:
    def lines(context: Context) -> list[str]:
        sent = [(each.role, each.text.split("\n")) for each in context.request()]
        return [f"{role}: {line}" for role, text in sent for line in text if line]

    return changes(lines(before), lines(after))


def changes(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """
    >>> changes(["a", "b"], ["b", "c"])
    [('removed', 'a'), ('kept', 'b'), ('added', 'c')]
    """
    result = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for action, i, j, k, m in matcher.get_opcodes():
        if action == "equal":
            result += [("kept", line) for line in old[i:j]]
        else:
            result += [("removed", line) for line in old[i:j]]
            result += [("added", line) for line in new[k:m]]
    return result


def only_in(this: Context, other: Context) -> list[str]:
    """The names of the parts that `this` sends and `other` does not."""
    theirs = {note.text for note in other.notes}
    # Retrieved messages are named as turns.
    ours = [note for note in this.notes if note.source != "retrieved"]
    notes = [note.label for note in ours if note.text not in theirs]
    turns = sorted(this.source_by_turn().keys() - other.source_by_turn().keys())
    return [*dict.fromkeys(notes), *([name_runs(turns)] if turns else [])]
