"""One model, many askers.

llama.cpp works on several requests at once, which is quicker than one after another.
This queue decides which requests those are. Askers take turns, so ten requests from one
student do not hold up the next student.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

Work = Callable[[], None]
AT_ONCE = 8
IDLE = "idle"  # The asker of work that is done only when there is no other.
# Work that nobody waits for lets replies go first, but only for this many seconds.
PATIENCE = 20
# A step of idle work cannot be stopped, and one request often follows another at once.
# So idle work begins only when there has been no request for this many seconds.
QUIET = 1.0


@dataclass(eq=False)
class Request:
    work: Work
    share: float = 0  # How much of the model's cache it needs, from 0 to 1.
    asker: str = ""
    is_awaited: Callable[[], bool] = lambda: True
    since: float = field(default_factory=time.monotonic)
    round: int = 0  # Each asker has one request in a round.

    def is_urgent(self) -> bool:
        return self.is_awaited() or time.monotonic() - self.since > PATIENCE


class FairQueue:
    def __init__(self, at_once: int = AT_ONCE, quiet: float = QUIET) -> None:
        self._at_once, self._quiet = at_once, quiet
        self._timer: threading.Timer | None = None
        self._waiting: list[Request] = []
        self._running: list[Request] = []
        self._round = 0
        self._idle_work: dict[Hashable, Iterator[Work]] = {}
        self._lock = threading.RLock()
        self._threads = ThreadPoolExecutor(at_once)

    def submit(self, request: Request) -> None:
        with self._lock:
            others = (*self._running, *self._waiting)
            after = [x.round + 1 for x in others if x.asker == request.asker]
            request.round = max([self._round, *after])
            self._waiting.append(request)
            self._start_more()

    def when_idle(self, name: Hashable, steps: Iterator[Work]) -> None:
        """Run the steps one by one, whenever there is nothing else to do.

        They replace any steps of the same name, and go before those of other names.
        """
        with self._lock:
            self._idle_work.pop(name, None)
            self._idle_work[name] = steps
            self._start_more()

    def drop_idle_work(self) -> None:
        with self._lock:
            self._idle_work.clear()

    def waiting(self) -> list[Request]:
        """What has not started, in the order that it will run unless more arrives."""
        with self._lock:
            return sorted(self._waiting, key=lambda x: (not x.is_urgent(), x.round))

    def _start_more(self, *, was_idle: bool = False) -> None:
        while self._waiting and self._has_room_for(request := self.waiting()[0]):
            self._waiting.remove(request)
            self._round = max(self._round, request.round)
            self._start(request)

        if self._timer:
            self._timer.cancel()
        if self._idle_work and not self._running:
            seconds = 0 if was_idle else self._quiet
            self._timer = threading.Timer(seconds, self._start_idle_work)
            self._timer.daemon = True
            with suppress(RuntimeError):  # Python is closing down.
                self._timer.start()

    def _start_idle_work(self) -> None:
        with self._lock:
            while self._idle_work and not self._running:
                name = next(reversed(self._idle_work))
                if step := next(self._idle_work[name], None):
                    self._start(Request(step, asker=IDLE, is_awaited=lambda: False))
                else:
                    del self._idle_work[name]

    def _has_room_for(self, request: Request) -> bool:
        running = self._running
        would_delay = not request.is_urgent() and any(x.is_awaited() for x in running)
        is_full = len(running) >= self._at_once
        is_too_large = sum(x.share for x in running) + request.share > 1
        return not running or not (would_delay or is_full or is_too_large)

    def _start(self, request: Request) -> None:
        def run() -> None:
            try:
                request.work()
            finally:
                with self._lock:
                    self._running.remove(request)
                    self._start_more(was_idle=request.asker == IDLE)

        self._running.append(request)
        with suppress(RuntimeError):  # Python is closing down.
            self._threads.submit(run)
