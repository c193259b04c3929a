"""Compute each distinct request once, even when its twins arrive before it is done.

This is sound only for a greedy model, whose answer depends on nothing but the request.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from memory.errors import LabError
from memory.models.caller import ANYONE, Caller
from memory.models.fair_queue import FairQueue, Request
from memory.models.responder import OnText

Produce = Callable[[], Generator[str, None, None]]


@dataclass
class _Job:
    pieces: list[str] = field(default_factory=list)
    readers: list[str] = field(default_factory=list)  # Who is waiting for it.
    request: Request | None = None
    done: bool = False
    error: Exception | None = None


class SharedAnswers:
    def __init__(self, max_answers: int = 256) -> None:
        self._max_answers = max_answers
        self._jobs: OrderedDict[Hashable, _Job] = OrderedDict()
        self._changed = threading.Condition()
        self.queue = FairQueue()

    def read(
        self,
        key: Hashable,
        produce: Produce,
        on_text: OnText,
        caller: Caller = ANYONE,
        share: float = 0,
    ) -> tuple[list[str], bool]:
        """Stream the answer to `on_text`. Return its pieces, and if it was reused."""
        key = (key, "" if caller.is_public else caller.user)
        with self._changed:
            reused = key in self._jobs
            job = self._jobs.setdefault(key, _Job())
            job.readers.append(caller.user)
            self._jobs.move_to_end(key)
            if len(self._jobs) > self._max_answers:
                self._jobs.popitem(last=False)
        if not reused:
            job.request = Request(
                partial(self._compute, job, produce),
                share,
                caller.user,
                caller.is_awaited,
            )
            self.queue.submit(job.request)
        try:
            self._follow(job, on_text)
        finally:
            with self._changed:
                job.readers.remove(caller.user)
                unwanted = not job.readers and not job.done
                if (unwanted or job.error) and self._jobs.get(key) is job:
                    del self._jobs[key]
        if job.error:
            message = f"The local model failed ({job.error}). Try again."
            raise LabError(message) from job.error
        return job.pieces, reused

    def place_of(self, reader: str) -> int:
        """From 1, among the requests that wait. Zero if the reader has none waiting."""
        with self._changed:
            readers = {job.request: job.readers for job in self._jobs.values()}
        wanted = filter(None, map(readers.get, self.queue.waiting()))
        return next((n for n, each in enumerate(wanted, 1) if reader in each), 0)

    def clear(self) -> None:
        self.queue.drop_idle_work()
        with self._changed:
            self._jobs.clear()

    def _follow(self, job: _Job, on_text: OnText) -> None:
        seen, done = 0, False
        while not done:
            with self._changed:
                if len(job.pieces) == seen and not job.done:
                    self._changed.wait(0.5)
                fresh, done = job.pieces[seen:], job.done
            seen += len(fresh)
            # Called even with nothing new, so that a waiting reader can give up.
            on_text("".join(fresh))

    def _compute(self, job: _Job, produce: Produce) -> None:
        try:
            with closing(produce()) as pieces:
                while job.readers and (piece := next(pieces, None)) is not None:
                    with self._changed:
                        job.pieces.append(piece)
                        self._changed.notify_all()
        except Exception as error:  # Handed to the readers, who are in other threads.
            job.error = error
        with self._changed:
            job.done, job.request = True, None
            self._changed.notify_all()
