"""Shorthand for a student's saved lab.

Each `open_workspace` is like a new server process on the same storage.
"""

from memory.runtime import saying
from memory.runtime.jobs import FIRST_LANE
from memory.runtime.reach import WholeWorkspace
from memory.runtime.workspaces import Workspaces
from memory.saving.copies import places
from memory.saving.erasing import Eraser
from memory.saving.storage.choice import storage_for


def open_workspace(config, user="wren"):
    return Workspaces(config).workspace(user)


def tell(workspace, *lines, view=FIRST_LANE):
    for line in lines:
        saying.say(workspace, line, view)
        settled(workspace)
    return settled(workspace)


def settled(workspace):
    assert all(worker.wait(20) for worker in workspace.workers)
    workspace.saving.catch_up()
    return workspace


def survivors(workspace):
    return places(
        WholeWorkspace(workspace).audit(Eraser(workspace.fact_review.forgotten))
    )


def unsent(workspace):
    return [message.text for message in workspace.chat.unsent]


def questions(workspace):
    """Each lane's."""
    lanes = workspace.chat.lanes
    return [[turn.question for turn in lane.history.transcript] for lane in lanes]


def use(workspace, responder):
    workspace.chat.use(responder)
    return workspace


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
