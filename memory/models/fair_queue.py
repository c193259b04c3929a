"""One model, many askers.

They take turns, so ten requests from one student do not hold up the next student.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from itertools import chain, zip_longest

Work = Callable[[], None]
# Whose request this thread is making.
asker: ContextVar[str] = ContextVar("asker", default="")


class FairQueue:
    def __init__(self) -> None:
        # One for each asker, in the order that they will be served.
        self._lines: dict[str, deque[Work]] = {}
        self._running: str | None = None
        self._lock = threading.Lock()
        # One at a time: on a CPU, batching is slower and changes the answers.
        self._model = ThreadPoolExecutor(max_workers=1)

    def submit(self, work: Work) -> None:
        with self._lock:
            self._lines.setdefault(asker.get(), deque()).append(work)
        self._model.submit(self._run_next)

    def when_idle(self, steps: Iterator[Work]) -> None:
        """Run the steps in order, each behind whatever is waiting by then."""

        def run_one() -> None:
            if self._lines:
                self.when_idle(steps)
            elif step := next(steps, None):
                step()
                self.when_idle(steps)

        with suppress(RuntimeError):  # Python is closing down.
            self._model.submit(run_one)

    def waiting(self) -> list[Work]:
        """What has not started, in the order that it will run unless more arrives."""
        with self._lock:
            owners = sorted(self._lines, key=lambda owner: owner == self._running)
            rounds = zip_longest(*(self._lines[owner] for owner in owners))
            return [work for work in chain(*rounds) if work]

    def _run_next(self) -> None:
        with self._lock:
            self._running = owner = next(iter(self._lines))
            work = self._lines[owner].popleft()
        try:
            work()
        finally:
            with self._lock:
                self._running = None
                # To the back, behind those who came meanwhile.
                if rest := self._lines.pop(owner):
                    self._lines[owner] = rest
