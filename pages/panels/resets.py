"""The three ways to start again, each with what it keeps."""

from collections.abc import Callable
from functools import partial

from memory.runtime.reach import erase_store
from memory.runtime.workspace import Workspace
from pages.panels import widgets
from pages.shell import state
from pages.shell.frame import attempt


def resets(workspace: Workspace) -> None:
    choices: dict[str, tuple[Callable[[], None], str]] = {
        "Clear the chat": (
            workspace.clear_chat,
            "The turns and the summary go. Your settings and stored facts stay.",
        ),
        "Start a new session": (
            workspace.saving.new_session,
            "The chat and its settings start afresh. Stored facts stay, and Sessions "
            "keeps the old one.",
        ),
        "Erase long-term memory": (
            partial(erase_store, workspace),
            "Every stored fact goes, with no undo. The chat stays.",
        ),
    }

    def choose(name: str) -> None:
        attempt(choices[name][0])()
        state.put("resets", False)

    if menu := widgets.open_menu("Reset", 440, "resets"):
        for name, (_, survives) in choices.items():
            menu.button(name, on_click=choose, args=(name,), width="stretch")
            menu.caption(survives)
