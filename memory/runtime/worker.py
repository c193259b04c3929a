"""Runs a conversation's commands in order, in a thread of its own.

Streamlit stops a page's script whenever a control is touched. A reply that was being
produced in that script would be lost, so it is produced here, and the page only
watches.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Exchange, History
from memory.models.calling import watched
from memory.models.fair_queue import is_awaited
from memory.models.local.slots import lane
from memory.runtime.jobs import Discarded, Job, Live, Outgoing, until_ready
from memory.saving.journal import ChatState
from memory.settings import Settings
from memory.short_term.strategies import strategy_of

MAX_LEARNING_SECONDS = 60  # The longest that a reset waits.
Said = Exchange | Outgoing  # A turn, or a message that is to become one.


@dataclass
class Worker:
    conversation: Conversation
    # Called when there may be something new to save. In the app, it is Autosave.save.
    on_change: Callable[[], None] = lambda: None
    live: Live | None = None
    notice: str = ""
    error: str = ""
    _queue: deque[Job] = field(default_factory=deque)
    _changed: threading.Condition = field(default_factory=threading.Condition)

    @property
    def history(self) -> History:
        return self.conversation.history

    @property
    def settings(self) -> Settings:
        return self.conversation.settings

    @property
    def state(self) -> ChatState:
        return ChatState(self.history, self.settings)

    @property
    def busy(self) -> bool:
        return self.live is not None

    @property
    def replying(self) -> bool:
        """Whether it is busy with a reply, and not with a summary or a command."""
        live = self.live
        return bool(live and (live.question or live.again))

    @property
    def seconds_on_job(self) -> float:
        return time.monotonic() - live.started if (live := self.live) else 0

    @property
    def answering(self) -> Context | None:
        """The request whose reply is on its way."""
        context = (self.live and self.live.request) or self.conversation.asking
        return context if context and context.purpose == "reply" else None

    @property
    def messages(self) -> list[Outgoing]:
        """The message that is being answered, and those that wait behind it."""
        with self._changed:
            jobs = (self.live, *self._queue)
            return [job.message for job in jobs if job and job.message]

    @property
    def expected(self) -> list[Said]:
        """The turns that it will have once its work is done, if nothing fails."""
        with self._changed:
            turns: list[Said] = list(self.history.exchanges)
            for job in filter(None, (self.live, *self._queue)):
                if job.message:
                    turns.append(job.message)
                elif job.takes_back:
                    del turns[-1:]
            return turns

    def catch_up(self, turns: list[Said], job_for: Callable[[Said], Job]) -> None:
        """Queue the turns that it lacks, all at once so that no failure comes between."""
        with self._changed:
            for turn in turns[len(self.expected) :]:
                self.submit(job_for(turn))

    def finish_learning(self) -> None:
        """Clearing the chat just after a reply must not lose what the user told us."""
        live = self.live
        if live and live.learning.acquire(timeout=MAX_LEARNING_SECONDS):
            live.learning.release()

    def change(self, settings: Settings) -> None:
        """Takes effect at once. A reply that is on its way keeps its own request."""
        if self.conversation.switch(settings) and not self._is_summarized():
            self.summarize_waiting()

    def _is_summarized(self) -> bool:
        """A job with nothing to do would still make the page look busy."""
        chat = self.conversation
        with suppress(LabError):
            return not (self.busy or chat.responder.preparing or chat.waiting())
        return False

    def summarize_waiting(self) -> None:
        def refresh(chat: Conversation, live: Live) -> None:
            if chat.history.transcript:
                until_ready(chat, live)
                chat.refresh(on_progress=live.set_status)

        if strategy_of(self.settings).has_summary:
            self.submit(Job(refresh))

    def submit(self, job: Job) -> None:
        with self._changed:
            self._queue.append(job)
            self.dismiss()
            if self.live is None:
                self._start_next()

    def dismiss(self) -> None:
        self.error, self.notice = "", ""

    def interrupt(self, then: Conversation | None = None) -> None:
        """Discard what is in flight and what is queued. `then` replaces the chat."""
        with self._changed:
            chat = replace(self.conversation)
            if self.live:
                self.live.discarded = True
                chat.restore(_with_calls_of(self.live, chat.history))
            # The old thread may be stuck on the network. It keeps the old object, where
            # it can do no harm.
            self.conversation, self.live = then or chat, None
            self._queue.clear()
            self.dismiss()
            self._changed.notify_all()

    def reset(self, history: History | None = None) -> None:
        """Start afresh: empty, or from the given past."""
        self.finish_learning()
        self.interrupt()
        self.conversation.restore(history or History())

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until nothing is left to do. Returns False if the time ran out first."""
        with self._changed:
            return self._changed.wait_for(lambda: self.live is None, seconds)

    def _start_next(self) -> None:
        if self._queue:
            job = self._queue.popleft()
            question = job.message.text if job.message else ""
            self.live = Live(job.message, job.takes_back, question)
            work = (job, self.conversation, self.live)
            threading.Thread(target=self._do, args=work, daemon=True).start()
        else:
            self.live = None
            self._changed.notify_all()

    def _do(self, job: Job, chat: Conversation, live: Live) -> None:
        notice, error = None, ""
        lane.set(id(self))  # The local model keeps a cache for each chat.
        is_awaited.set(lambda: not live.is_tidying or bool(self._queue))
        watched.set(live.calls)
        try:
            notice = job.run(chat, live)
        except Discarded:
            pass
        except LabError as failure:
            error = str(failure)
        # Nobody else would see it, and the page would wait for ever.
        except Exception as bug:
            logging.getLogger(__name__).exception("A job failed")
            fault = f"Memory Lab hit a fault of its own ({type(bug).__name__})."
            error = f"{fault} The terminal has the details."
        self.on_change()
        with self._changed:
            if live.discarded:
                return
            self.notice, self.error = notice or self.notice, error or self.error
            if error and live.message:  # The later messages must not overtake it.
                self._queue = deque(job for job in self._queue if not job.message)
            self._start_next()


def _with_calls_of(live: Live, history: History) -> History:
    """A job that is stopped has still made its calls, and they cost the same."""
    logged = {id(each.call) for each in history.calls[-len(live.calls) :]}
    turn_id = len(history.transcript) + bool(live.question)
    for call in [each.so_far() for each in live.calls]:
        if id(call) not in logged:
            history = history.with_call(turn_id, call)
    return history
