"""All the labs that one server has open. A user has one, however many tabs they have."""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from weakref import WeakValueDictionary

from memory.classroom.allowance import Allowance, Metered
from memory.config import Config
from memory.errors import LabError
from memory.long_term.fact_file import FactFile
from memory.long_term.media import InStorage
from memory.models.providers import responder_for
from memory.models.responder import Responder
from memory.sessions.shelf import Shelf, lifetime_of, sweep
from memory.storage.choice import storage_for
from memory.workbench.lab import Lab

SWEEP_SECONDS = 600


class Campus:
    def __init__(self, config: Config) -> None:
        self.config, self.storage = config, storage_for(config)
        # A lab goes when its last tab does. Everything in it is in storage, unless saving has failed.
        self._labs: WeakValueDictionary[str, Lab] = WeakValueDictionary()
        self._unsaved: set[Lab] = set()
        self._lock = threading.Lock()

    def lab(self, user: str) -> Lab:
        if (lab := self._labs.get(user)) is None:
            lab = self._open(user)
        with self._lock:
            return self._labs.setdefault(user, lab)

    def tidy(self, *, sweeping: bool) -> None:
        """Try again what could not be saved, and delete the sessions whose time is up."""
        with self._lock:
            labs = list(self._labs.values())
        for lab in labs:
            if lab.saving.problem:
                lab.saving.save()
        self._unsaved = {lab for lab in labs if lab.saving.problem}
        if sweeping:
            with suppress(LabError):
                sweep(self.storage, lifetime_of(self.config))

    def _open(self, user: str) -> Lab:
        config, storage = self.config, self.storage

        def responders(chosen: Config) -> Responder:
            if not config.class_mode or chosen.provider == "quote":
                return responder_for(chosen)
            if chosen != config:
                raise LabError("In a class, the instructor chooses the model.")
            return Metered(responder_for(config), Allowance(config, storage, user))

        return Lab(config, facts_of(config, user), responders, Shelf(storage, user, lifetime_of(config)))


def facts_of(config: Config, user: str) -> FactFile:
    if config.redis_url:
        return FactFile(InStorage(storage_for(config), f"facts:{user}"))
    return FactFile(config.home / "facts" / f"{user}.json")


@lru_cache(maxsize=1)
def campus_for(config: Config) -> Campus:
    campus = Campus(config)

    def caretaker() -> None:
        swept = -float("inf")
        while campus is _newest[0]:
            due = time.monotonic() - swept > SWEEP_SECONDS
            campus.tidy(sweeping=due)
            swept = time.monotonic() if due else swept
            time.sleep(5)

    _newest[:] = [campus]
    threading.Thread(target=caretaker, daemon=True).start()
    return campus


_newest: list[Campus] = []
