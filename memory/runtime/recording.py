"""Keeping the record of what the user did, from which a demo is made."""

from dataclasses import asdict, replace
from urllib.parse import urlencode

from memory.history import History
from memory.more_settings import TYPED
from memory.runtime import links
from memory.saving.record import Action, Actions
from memory.settings import Settings

MAX_ACTIONS = 1000  # A demo has far fewer.
# These are about the turn that they follow, and go when it is taken back.
_ABOUT_A_TURN = ("/again", "/compact", "/summary")


def switches(before: Settings, after: Settings, after_turn: int) -> Actions:
    """A new strategy comes last, because it may summarize under the other settings.

    >>> changed = switches(Settings(), Settings(strategy="full", max_turns=0), 3)
    >>> [action.line for action in changed]
    ['/use max_turns=0', '/strategy full']
    """
    old, new = asdict(before), asdict(after)
    names = [name for name in new if new[name] != old[name] and name not in links.NEVER]
    actions = [Action(after_turn, f"/use {x}=", new[x]) for x in names if x in TYPED]
    others = [name for name in names if name not in (*TYPED, "strategy")]
    if values := {name: "" if new[name] is None else new[name] for name in others}:
        actions.append(Action(after_turn, f"/use {urlencode(values)}"))
    if "strategy" in names:
        actions.append(Action(after_turn, f"/strategy {after.strategy}"))
    return tuple(actions)


def summary_edit(history: History) -> Action:
    text = "\n".join(history.summary.lines)
    return Action(len(history.transcript), "/summary", text)


def added(record: Actions, *new: Action) -> Actions:
    """Of several changes to one setting in a row, as in a drag, the last is enough."""
    for action in new:
        if (
            record
            and _setting_of(action)
            and _setting_of(action) == _setting_of(record[-1])
        ):
            record = record[:-1]
        record = (*record, action)
    return record[:MAX_ACTIONS]


def up_to(record: Actions, turns: int) -> Actions:
    """For a chat that now has this many turns. A switch still holds, so it stays."""
    return tuple(
        replace(action, after_turn=min(action.after_turn, turns))
        for action in record
        if action.after_turn <= turns or action.command not in _ABOUT_A_TURN
    )


def _setting_of(action: Action) -> tuple[int, str] | None:
    if not action.command.startswith("/use ") or "&" in action.command:
        return None
    return action.after_turn, action.command.partition("=")[0]
