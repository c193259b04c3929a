"""Shorthand for a student's saved lab. Each `open_lab` is like a new server process on the same storage."""

from memory.storage.choice import storage_for
from memory.workbench.campus import Campus


def open_lab(config, user="wren"):
    return Campus(config).lab(user)


def tell(lab, *lines, lanes=None):
    for line in lines:
        lab.say(line, lanes)
        assert all(worker.wait(20) for worker in lab.workers)
    lab.saving.catch_up()
    return lab


def said(lab):
    return [turn.question for turn in lab.chat.conversation.history.transcript]


def everything_in(config):
    """Every stored value, and for SQLite every byte of its files too."""
    storage = storage_for(config)
    values = [str(storage.read(key)) for key in storage.keys_like("")]
    files = [path.read_bytes().decode("latin-1") for path in config.home.rglob("*") if path.is_file()]
    return "\n".join(values + files)
