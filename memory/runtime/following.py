"""Taking up the settings of a link or an invitation. Nothing is lost by it.

Turns and lanes stay, and so does typed text that the link does not replace. The user's
own settings are set aside, so that one click puts them back.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from memory.more_settings import typed_in
from memory.runtime import links
from memory.runtime.script import WINDOW
from memory.runtime.workspace import Workspace
from memory.settings import Settings

SET_ASIDE = "own settings"


def follow(
    workspace: Workspace, query: Mapping[str, str], invitation: str = ""
) -> None:
    if not (invitation or links.has_settings(query)):
        return
    chat, own = workspace.chat, _own_settings(workspace)
    had_own, before = bool(workspace.saving.session.info.revision), _now(workspace)
    prefixes = [prefix for prefix in links.LANES if f"{prefix}strategy" in query]
    starts = [*before[1:], *before[:1] * len(prefixes)]
    # All are worked out first, so that a mistake in the link changes nothing.
    first = _merged(query, before[0], "")
    lanes = [_merged(query, *pair) for pair in zip(starts, prefixes, strict=False)]
    chat.change(first)
    for number, settings in enumerate(lanes):
        if number < len(chat.lanes):
            chat.change(settings, number)
        else:
            chat.add_lane(settings)
    after = _now(workspace)[: len(before)]
    if invitation or (had_own and after != before):
        saved = {"settings": list(map(asdict, own)), "theirs": list(map(asdict, after))}
        workspace.work.put(SET_ASIDE, saved | {"invitation": invitation})


def followed(workspace: Workspace) -> str | None:
    """The invitation's id, "" for a link, or None if nothing is set aside."""
    saved = workspace.work.peek(SET_ASIDE)
    return saved["invitation"] if saved else None


def go_back(workspace: Workspace) -> None:
    first, _, *others = _own_settings(workspace)
    for number, settings in enumerate([first, *others]):
        workspace.chat.change(settings, number)
    workspace.work.put(SET_ASIDE, None)


def _own_settings(workspace: Workspace) -> list[Settings]:
    """Those that were set aside, with whatever the user has changed since."""
    saved: dict[str, Any] = workspace.work.get(SET_ASIDE) or {"settings": []}
    result = _now(workspace)
    for i, own in enumerate(saved["settings"][: len(result)]):
        now = asdict(result[i])
        theirs = saved["theirs"][i] if "theirs" in saved else now
        changed = {name for name in now if now[name] != theirs.get(name)} | {"code"}
        if changed & set(WINDOW):
            changed |= set(WINDOW)
        result[i] = Settings(**own | {name: now[name] for name in changed})
    return result


def _now(workspace: Workspace) -> list[Settings]:
    """The chat's settings and then each lane's, as a link names them."""
    return [workspace.chat.settings, *(lane.settings for lane in workspace.chat.lanes)]


def _merged(query: Mapping[str, str], own: Settings, prefix: str) -> Settings:
    kept = {name: x for name, x in typed_in(own).items() if prefix + name not in query}
    return replace(links.from_query(query, own, prefix), **kept)
