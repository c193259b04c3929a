"""The workspaces that a server has open: one a user, however many tabs they have."""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from weakref import WeakValueDictionary

from memory.config import Config
from memory.errors import LabError
from memory.models.providers import responder_for
from memory.models.responder import Responder
from memory.runtime.classroom.allowance import Allowance, Metered
from memory.runtime.stores import facts_of
from memory.runtime.workspace import Workspace
from memory.saving.session_store import SessionStore, lifetime_of, sweep
from memory.saving.storage.choice import storage_for

SWEEP_SECONDS = 600


class Workspaces:
    def __init__(self, config: Config) -> None:
        self.config, self.storage = config, storage_for(config)
        # A workspace goes when its last tab does. Everything in it is in storage,
        # unless saving has failed.
        self._by_user: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._opening: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._unsaved: set[Workspace] = set()
        self._lock = threading.Lock()

    def workspace(self, user: str) -> Workspace:
        """After a restart a user's tabs all ask at once, and must get the same one."""
        with self._lock:
            opening = self._opening.setdefault(user, threading.RLock())
        with opening:
            workspace = self._by_user.get(user) or self._open(user)
            with self._lock:
                return self._by_user.setdefault(user, workspace)

    def save_again(self) -> None:
        """Try again what could not be saved."""
        with self._lock:
            opened = list(self._by_user.values())
        for workspace in opened:
            if workspace.saving.problem:
                workspace.saving.catch_up()
        self._unsaved = {workspace for workspace in opened if workspace.saving.problem}

    def _open(self, user: str) -> Workspace:
        config, storage = self.config, self.storage

        def responders(chosen: Config) -> Responder:
            if not config.class_mode or chosen.provider == "quote":
                return responder_for(chosen)
            if chosen != config:
                raise LabError("In a class, the instructor chooses the model.")
            return Metered(responder_for(config), Allowance(config, storage, user))

        sessions = SessionStore(storage, user, lifetime_of(config))
        return Workspace(config, facts_of(config, user), responders, sessions)


def workspaces_for(config: Config) -> Workspaces:
    with _starting:  # The cache alone would let two threads each make one.
        return _started(config)


@lru_cache(maxsize=1)
def _started(config: Config) -> Workspaces:
    workspaces = Workspaces(config)
    workspaces.storage.listen()

    def caretaker() -> None:
        swept = -float("inf")
        while workspaces is _newest[0]:
            workspaces.save_again()
            if time.monotonic() - swept > SWEEP_SECONDS:
                with suppress(LabError):
                    sweep(workspaces.storage, lifetime_of(config))
                swept = time.monotonic()
            time.sleep(5)

    _newest[:] = [workspaces]
    threading.Thread(target=caretaker, daemon=True).start()
    return workspaces


_newest: list[Workspaces] = []
_starting = threading.Lock()
