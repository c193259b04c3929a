"""One queue, which runs a chat's jobs in order and publishes what comes of them.

Streamlit stops a page's script whenever a control is touched. A reply that was being
produced in that script would be lost, so it is produced here, in a thread of its own.
"""

import itertools
import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.models.caller import ANYONE
from memory.models.responder import Responder
from memory.news import News
from memory.runtime.jobs import MAX_LANES, Discarded, InHand, Job, Live, Round
from memory.runtime.snapshot import ChatSnapshot, Lane
from memory.saving.copies import Copy, in_chat
from memory.saving.erasing import Eraser
from memory.settings import Settings

_first_caches = itertools.count(MAX_LANES, MAX_LANES)


class Worker:
    """A lesson or Replay needs one lane. chat.py has the user's own, with several."""

    def __init__(
        self,
        conversation: Conversation,
        save: Callable[[], None] = lambda: None,
        news: News | None = None,
    ) -> None:
        """`save` is called whenever there may be something new to save."""
        self.lanes, self.save, self.news = [conversation], save, news or News()
        self._notice = self._error = ""
        self._queue: deque[Round] = deque()
        self._lives: list[Live] = []  # One for each lane, while a job runs.
        self._running: Round | None = None
        self.is_tidying = False  # Nobody waits for what is left of the job.
        self._changed = threading.Condition()
        self._snapshot: ChatSnapshot | None = None
        self._version_at_rest = 0
        self._first_cache = next(_first_caches)

    # What a page can see.

    @property
    def snapshot(self) -> ChatSnapshot:
        with self._changed:
            if not self._snapshot or self._snapshot.version != self.news.version:
                self._snapshot = self._take_snapshot()
            return self._snapshot

    @property
    def version_at_rest(self) -> int:
        """It stands still while there is work to do, and then it catches up."""
        with self._changed:
            if not self.busy:
                self._version_at_rest = self.news.version
            return self._version_at_rest

    @property
    def conversation(self) -> Conversation:
        """The first lane."""
        return self.lanes[0]

    @property
    def history(self) -> History:
        return self.conversation.history

    @property
    def settings(self) -> Settings:
        return self.conversation.settings

    @property
    def live(self) -> Live | None:
        return next(iter(self._lives), None)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def notice(self) -> str:
        return self._notice

    @notice.setter
    def notice(self, notice: str) -> None:
        self._notice = notice
        self.news.publish()

    @property
    def error(self) -> str:
        return self._error

    @error.setter
    def error(self, error: str) -> None:
        self._error = error
        self.news.publish()

    # What can be asked of it.

    def submit(self, job: Job | Round) -> None:
        with self._changed:
            self._queue.append(Round(job.on_its_lane) if isinstance(job, Job) else job)
            if not self.busy:
                self._start_next()
            self.dismiss()

    def together(self) -> AbstractContextManager[object]:
        """No job ends inside this, so no failure comes between what is submitted."""
        return self._changed

    def dismiss(self) -> None:
        self._notice = self._error = ""
        self.news.publish()

    def interrupt(self, then: Conversation | None = None) -> None:
        """Discard what is in flight and what is queued. `then` replaces the chat."""
        with self._changed:
            # The old thread may be stuck on the network. It keeps the old objects,
            # where it can do no harm.
            self.lanes = [then] if then else [replace(lane) for lane in self.lanes]
            for live in self._lives:
                live.discarded = True
            for lane, live in zip(
                [] if then else self.lanes, self._lives, strict=False
            ):
                lane.restore(_with_calls_of(live, lane.history))
            self._queue.clear()
            self._start_next()
            self.dismiss()

    def use(self, responder: Responder) -> None:
        if responder is not self.conversation.responder:
            for lane in self.lanes:
                lane.use(responder)
            self.news.publish()

    def copies(self, eraser: Eraser, name: str) -> Iterator[Copy]:
        for lane in self.lanes:
            yield from in_chat(eraser, lane, name)
        if eraser.finds([live.reply for live in self._lives]):
            yield Copy(f"{name}: the reply that is on its way", self.interrupt)

    def wait(
        self, seconds: float | None = None, until: Callable[[], bool] = lambda: False
    ) -> bool:
        """Wait until nothing is left to do. Returns False if the time ran out first."""
        with self._changed:
            return self._changed.wait_for(lambda: not self.busy or until(), seconds)

    # The queue.

    @property
    def _jobs(self) -> list[Round]:
        return [job for job in (self._running, *self._queue) if job]

    def _start_next(self) -> None:
        self._running = self._queue.popleft() if self._queue else None
        self._lives, self.is_tidying = [], False
        if not (job := self._running):
            for lane in self.lanes:
                lane.use(caller=ANYONE)
            self._changed.notify_all()
            return
        for number in range(len(self.lanes)):
            live = Live(self.news, self._first_cache + number, self._is_awaited)
            if job.message and number < job.message.view.lanes:
                live.question = job.message.text
            self._lives.append(live)
            self.lanes[number].use(caller=live.caller)
        lanes = list(map(InHand, self.lanes, self._lives))
        threading.Thread(target=self._do, args=(job, lanes), daemon=True).start()

    def _is_awaited(self) -> bool:
        return not self.is_tidying or bool(self._queue)

    def _do(self, job: Round, lanes: list[InHand]) -> None:
        notice, error, live = None, "", lanes[0].live
        try:
            notice = job.run(lanes)
        except Discarded:
            if live.discarded:  # Or else the job has given up by itself.
                return
        except LabError as failure:
            error = str(failure)
        # Nobody else would see it, and the page would wait for ever.
        except Exception as bug:
            logging.getLogger(__name__).exception("A job failed")
            fault = f"Memory Lab hit a fault of its own ({type(bug).__name__})."
            error = f"{fault} The terminal has the details."
        with self._changed:
            if not live.discarded:
                self._finish(job, error)
        self.save()
        with self._changed:
            if not live.discarded:
                self._notice, self._error = notice or self._notice, error or self._error
                if error and job.is_in_sequence:  # The rest must not overtake it.
                    self._queue = deque(x for x in self._queue if not x.is_in_sequence)
                self._start_next()
                self.news.publish()

    def _finish(self, job: Round, error: str) -> None:
        """The last step of a job, before it is saved. One lane needs none."""

    def _take_snapshot(self) -> ChatSnapshot:
        version, copies = self.news.version, [replace(lane) for lane in self.lanes]
        lives = itertools.chain(self._lives, itertools.repeat(None))
        lanes = tuple(map(Lane.of, copies, lives))
        waiting = tuple(job.message.text for job in self._queue if job.message)
        return ChatSnapshot(version, lanes, waiting, self._notice, self._error)


def _with_calls_of(live: Live, history: History) -> History:
    """A job that is stopped has still made its calls, and they cost the same."""
    logged = {each.call.id for each in history.calls[-len(live.calls) :]}
    turn_id = len(history.transcript) + bool(live.question)
    for call in live.calls:
        if call.id not in logged:
            history = history.with_call(turn_id, call.so_far())
    return history
