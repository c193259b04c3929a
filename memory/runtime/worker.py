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
from typing import Generic, TypeVar

from memory.context import Context
from memory.conversation import Conversation, Learn
from memory.errors import LabError
from memory.history import History
from memory.long_term.learning import Learned
from memory.long_term.store import Store
from memory.models.local.slots import lane
from memory.models.responder import OnText, ignore
from memory.runtime import redo
from memory.runtime.jobs import Discarded, Job, Live, until_ready
from memory.settings import Settings
from memory.short_term.strategies import strategy_of

T = TypeVar("T")
MAX_LEARNING_SECONDS = 60  # The longest that a reset waits.


@dataclass
class Worker:
    conversation: Conversation
    # Called when there may be something new to save. In the app, it is Autosave.save.
    on_change: Callable[[], None] = lambda: None
    live: Live | None = None
    notice: str = ""
    error: str = ""
    # The message that failed, and those that were queued behind it.
    unsent: tuple[Job, ...] = ()
    _queue: deque[Job] = field(default_factory=deque)
    _changed: threading.Condition = field(default_factory=threading.Condition)

    @property
    def history(self) -> History:
        return self.conversation.history

    @property
    def settings(self) -> Settings:
        return self.conversation.settings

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
        context = self.conversation.asking
        return context if context and context.purpose == "reply" else None

    @property
    def queued(self) -> list[str]:
        """The messages that wait behind the one being answered."""
        with self._changed:
            return [job.text for job in self._queue if job.text]

    @property
    def pending(self) -> list[str]:
        """Every message that has been typed and has not become a turn."""
        with self._changed:
            in_hand = self.live.unanswered if self.live else ()
            return [job.text for job in (*self.unsent, *in_hand)] + self.queued

    def send(
        self,
        text: str,
        learn: Learn | None = None,
        on_learned: Callable[[Learned], None] = ignore,
        prepare: Callable[[Conversation], None] = ignore,
    ) -> None:
        """Queue a turn. `_do` runs `Conversation.send`, and `on_change` saves it."""
        self.submit(self.message(text, learn, on_learned, prepare))

    def message(
        self,
        text: str,
        learn: Learn | None = None,
        on_learned: Callable[[Learned], None] = ignore,
        prepare: Callable[[Conversation], None] = ignore,
    ) -> Job:
        def turn(chat: Conversation, live: Live) -> None:
            def learn_and_tell(chat: Conversation, on_progress: OnText) -> Learned:
                with live.learning:
                    learned = (learn or Conversation.learn)(chat, on_progress)
                    on_learned(learned)
                return learned

            until_ready(chat, live)
            prepare(chat)
            chat.send(
                text,
                live.add_text,
                on_turn=lambda _: self._answered(live),
                on_progress=live.set_status,
                learn_instead=learn_and_tell,
            )

        return Job(turn, text)

    def finish_learning(self) -> None:
        """Clearing the chat just after a reply must not lose what the user told us."""
        live = self.live
        if live and live.learning.acquire(timeout=MAX_LEARNING_SECONDS):
            live.learning.release()

    def ask_again(self) -> None:
        def again(chat: Conversation, live: Live) -> None:
            if self.unsent:  # The message that this was meant for has failed.
                return
            until_ready(chat, live)
            live.again = True
            redo.ask_again(
                chat,
                live.add_text,
                on_turn=lambda _: self._answered(live),
                on_progress=live.set_status,
            )

        if self.unsent:
            self.retry()
        else:
            self.submit(Job(again))

    def take_back(
        self, store: Store, on_taken: Callable[[Learned], None] = ignore
    ) -> None:
        """`store` is where the turn's facts went, which for a lane is not its own."""

        def undo(chat: Conversation, live: Live) -> str:
            if self.unsent:  # The last message never became a turn.
                *earlier, last = self.unsent
                self.unsent, self.error = tuple(earlier), self.error if earlier else ""
                return f"Taken back: “{last.text}”"
            taken = redo.take_back(chat, store)
            on_taken(taken.learned)
            return redo.describe(taken)

        self.submit(Job(undo))

    def stop(self) -> None:
        """Give up on the reply. Its message, and those behind it, are kept."""
        with self._changed:
            if not self.live:
                return
            queued = [job for job in self._queue if job.text]
            unsent = (*self.unsent, *self.live.unanswered, *queued)
            self.interrupt()
            self.unsent, self.notice = unsent, "Stopped."

    def change(self, settings: Settings) -> None:
        """Takes effect at once.

        A reply that is on its way keeps the request that it was sent.
        """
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
            self.notice = ""
            if not self.unsent:
                self.error = ""
            if self.live is None:
                self._start_next()

    def retry(self, *, skip_first: bool = False) -> None:
        with self._changed:
            jobs, self.unsent, self.error = self.unsent[skip_first:], (), ""
            for job in jobs:
                self.submit(job)

    def withdraw(self) -> str:
        """Give the first unsent message back, and send those behind it."""
        with self._changed:
            first = self.unsent[0].text if self.unsent else ""
            self.retry(skip_first=True)
        return first

    def dismiss(self) -> None:
        self.unsent, self.error, self.notice = (), "", ""

    def interrupt(self, then: Conversation | None = None) -> None:
        """Discard what is in flight and what is queued. `then` replaces the chat."""
        with self._changed:
            if self.live:
                self.live.discarded = True
            # The old thread may be stuck on the network. It keeps the old object, where
            # it can do no harm.
            self.conversation, self.live = then or replace(self.conversation), None
            self._queue.clear()
            self.dismiss()
            self._changed.notify_all()

    def reset(self, history: History | None = None) -> None:
        """Start afresh: empty, or from the given past."""
        self.finish_learning()
        self.interrupt()
        self.conversation.restore(history or History())

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until there is nothing left to do.

        Returns False if the time ran out first.
        """
        with self._changed:
            return self._changed.wait_for(lambda: self.live is None, seconds)

    def _answered(self, live: Live) -> None:
        live.unanswered = ()
        self.on_change()
        live.question, live.reply, live.again = "", "", False

    def _start_next(self) -> None:
        if self._queue:
            job = self._queue.popleft()
            self.live = Live(job.text, unanswered=(job,) if job.text else ())
            work = (job, self.conversation, self.live)
            threading.Thread(target=self._do, args=work, daemon=True).start()
        else:
            self.live = None
            self._changed.notify_all()

    def _do(self, job: Job, chat: Conversation, live: Live) -> None:
        notice, error = None, ""
        lane.set(id(self))  # The local model keeps a cache for each chat.
        try:
            notice = job.run(chat, live)
        except Discarded:
            pass
        except LabError as failure:
            error = str(failure)
        # Nobody else would see it, and the page would wait for ever.
        except Exception as bug:
            logging.getLogger(__name__).exception("A job failed")
            error = (
                f"Memory Lab hit a fault of its own ({type(bug).__name__}). The "
                "terminal has the details."
            )
        self.on_change()
        with self._changed:
            if live.discarded:
                return
            self.notice, self.error = notice or self.notice, error or self.error
            if error and live.question:
                self.unsent = (job, *(queued for queued in self._queue if queued.text))
                self._queue = deque(queued for queued in self._queue if not queued.text)
            self._start_next()


class Once(Generic[T]):
    """Work that several workers need, and only the first does.

    A failure is tried again.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: list[T] = []

    def __call__(self, work: Callable[[], T]) -> T:
        with self._lock:
            if not self._results:
                self._results.append(work())
        return self._results[0]
