"""Taking up the settings of a link or an invitation. Nothing is lost by it.

Turns and lanes stay, and so does typed text that the link does not replace. The user's
own settings are set aside, so that one click puts them back.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from memory.runtime import links
from memory.runtime.script import WINDOW
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.settings import Settings, typed_in

SET_ASIDE = "own settings"


def follow(
    workspace: Workspace, query: Mapping[str, str], invitation: str = ""
) -> None:
    if not (invitation or links.has_settings(query)):
        return
    workers, own = _workers(workspace), _own_settings(workspace)
    had_own = bool(workspace.saving.session.info.revision)
    prefixes = ["", *(p for p in links.LANES if f"{p}strategy" in query)]
    before = [worker.settings for worker in workers]
    starts = [*before, *before[:1] * len(prefixes)]
    # All are worked out first, so that a mistake in the link changes nothing.
    wanted = [_merged(query, *pair) for pair in zip(starts, prefixes, strict=False)]
    for worker, settings in zip(workers, wanted, strict=False):
        worker.change(settings)
    for settings in wanted[len(workers) :]:
        workspace.compare.add(settings)
    after = [worker.settings for worker in workers]
    if invitation or (had_own and after != before):
        saved = {"settings": list(map(asdict, own)), "theirs": list(map(asdict, after))}
        workspace.work.put(SET_ASIDE, saved | {"invitation": invitation})


def followed(workspace: Workspace) -> str | None:
    """The invitation's id, "" for a link, or None if nothing is set aside."""
    saved = workspace.work.peek(SET_ASIDE)
    return saved["invitation"] if saved else None


def go_back(workspace: Workspace) -> None:
    own = _own_settings(workspace)
    for worker, settings in zip(_workers(workspace), own, strict=True):
        worker.change(settings)
    workspace.work.put(SET_ASIDE, None)


def _own_settings(workspace: Workspace) -> list[Settings]:
    """Those that were set aside, with whatever the user has changed since."""
    saved: dict[str, Any] = workspace.work.get(SET_ASIDE) or {"settings": []}
    result = [worker.settings for worker in _workers(workspace)]
    for i, own in enumerate(saved["settings"][: len(result)]):
        now = asdict(result[i])
        theirs = saved["theirs"][i] if "theirs" in saved else now
        changed = {name for name in now if now[name] != theirs.get(name)} | {"code"}
        if changed & set(WINDOW):
            changed |= set(WINDOW)
        result[i] = Settings(**own | {name: now[name] for name in changed})
    return result


def _workers(workspace: Workspace) -> list[Worker]:
    return [workspace.chat, *workspace.compare.workers]


def _merged(query: Mapping[str, str], own: Settings, prefix: str) -> Settings:
    kept = {name: x for name, x in typed_in(own).items() if prefix + name not in query}
    return replace(links.from_query(query, own, prefix), **kept)
