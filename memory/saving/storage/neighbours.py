"""The other processes that use one SQLite file, which has no way to tell them of a write.

Each process that listens leaves a file named PID-PORT in a folder beside the database.
A writer sends a short message to each of those ports, on loopback.
"""

import atexit
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

LOOPBACK = "127.0.0.1"


def listen(folder: Path, hear: Callable[[bytes], None]) -> None:
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind((LOOPBACK, 0))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    entry = folder / f"{os.getpid()}-{receiver.getsockname()[1]}"
    entry.touch(0o600)
    atexit.register(entry.unlink, missing_ok=True)

    def receive() -> None:
        while True:
            hear(receiver.recv(65_536))

    threading.Thread(target=receive, daemon=True).start()


def tell(folder: Path, message: bytes) -> None:
    """A message that is lost only delays a page, because every write checks first."""
    with suppress(OSError, ValueError):
        for entry in folder.glob("*-*"):
            pid, port = map(int, entry.name.split("-"))
            if not psutil.pid_exists(pid):
                entry.unlink(missing_ok=True)
            elif pid != os.getpid():
                with socket.socket(type=socket.SOCK_DGRAM) as sender:
                    sender.sendto(message, (LOOPBACK, port))
