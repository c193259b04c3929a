"""Taking up the instructor's settings. No turn, lane or typed text is lost by it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from memory.runtime import links
from memory.runtime.workspace import Workspace
from memory.settings import Settings

_TYPED = ("instructions", "welcome", "summary_prompt")


def follow(workspace: Workspace, query: Mapping[str, str]) -> Callable[[], None]:
    """Returns the way back to the student's own settings."""
    lanes = workspace.compare
    before = [(w, w.settings) for w in (workspace.chat, *lanes.workers)]
    for (worker, own), prefix in zip(before, ("", *links.LANES), strict=False):
        worker.change(_merged(query, own, prefix))
    for prefix in links.LANES[len(lanes.workers) :]:
        if f"{prefix}strategy" in query:
            lanes.add(_merged(query, before[0][1], prefix))

    def go_back() -> None:
        for worker, own in before:
            now = worker.settings
            worker.change(replace(own, code=now.code, **_typed_in(now, unless=query)))

    return go_back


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
