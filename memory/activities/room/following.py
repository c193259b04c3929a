"""Taking up the instructor's settings. No turn, lane or typed text is lost by it."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from memory.activities.room.board import Invitation
from memory.runtime import links
from memory.runtime.workspace import Workspace
from memory.settings import Settings

_TYPED = ("instructions", "welcome", "summary_prompt")


def follow(workspace: Workspace, invitation: Invitation) -> None:
    lanes, query = workspace.compare, invitation.query
    before = [(w, w.settings) for w in (workspace.chat, *lanes.workers)]
    own = {"invitation": invitation.id, "settings": [asdict(s) for _, s in before]}
    workspace.work.put("own settings", own)
    for (worker, settings), prefix in zip(before, ("", *links.LANES), strict=False):
        worker.change(_merged(query, settings, prefix))
    for prefix in links.LANES[len(lanes.workers) :]:
        if f"{prefix}strategy" in query:
            lanes.add(_merged(query, before[0][1], prefix))


def is_following(workspace: Workspace, invitation: Invitation) -> bool:
    own = workspace.work.peek("own settings")
    return bool(own) and own["invitation"] == invitation.id


def go_back(workspace: Workspace, invitation: Invitation) -> None:
    """Put the student's own settings back. What they have typed since then stays."""
    own = workspace.work.get("own settings") or {"settings": []}
    workers = (workspace.chat, *workspace.compare.workers)
    for worker, fields in zip(workers, own["settings"], strict=False):
        typed = _typed_in(worker.settings, unless=invitation.query)
        worker.change(Settings(**fields | typed | {"code": worker.settings.code}))
    workspace.work.put("own settings", None)


def _merged(query: Mapping[str, str], own: Settings, prefix: str) -> Settings:
    return replace(links.from_query(query, own, prefix), **_typed_in(own))


def _typed_in(settings: Settings, unless: Mapping[str, str] = {}) -> dict[str, Any]:
    """The texts that are the student's own: not ours, and not the instructor's."""
    texts = {name: getattr(settings, name) for name in _TYPED}
    return {
        name: text
        for name, text in texts.items()
        if text != getattr(Settings, name) and text not in unless.values()
    }
