"""Shorthand for a student's saved lab.

Each `open_workspace` is like a new server process on the same storage.
"""

from memory.runtime.workspaces import Workspaces
from memory.saving.copies import places
from memory.saving.erasing import Eraser
from memory.saving.storage.choice import storage_for


def open_workspace(config, user="wren"):
    return Workspaces(config).workspace(user)


def tell(workspace, *lines, lanes=None):
    for line in lines:
        workspace.say(line, lanes)
        settled(workspace)
    return settled(workspace)


def settled(workspace):
    assert all(worker.wait(20) for worker in workspace.workers)
    workspace.saving.catch_up()
    return workspace


def survivors(workspace):
    return places(workspace.audit(Eraser(workspace.fact_review.forgotten)))


def unsent(lanes):
    return [message.text for message in lanes.unsent]


def said(workspace):
    return [turn.question for turn in workspace.chat.conversation.history.transcript]


def everything_in(config):
    """Every stored value, and for SQLite every byte of its files too."""
    storage = storage_for(config)
    values = [str(storage.read(key)) for key in storage.keys_like("")]
    files = [
        path.read_bytes().decode("latin-1")
        for path in config.home.rglob("*")
        if path.is_file() and path.name != ".lock"  # Windows cannot read a held lock.
    ]
    return "\n".join(values + files)
