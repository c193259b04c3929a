"""Trim and summarize as sessions for the OpenAI Agents SDK.

The SDK itself is never imported.

session = SummarizingSession("chat-1", max_turns=8, refresh_every=4)
result = await Runner.run(agent, "Hello", session=session)
"""

import asyncio
import copy
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any

from memory.config import load_config
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.imported import ImportedMessage, ImportedTurn
from memory.log import Log
from memory.models.caller import ANYONE, Caller
from memory.models.items import group_turns, readable
from memory.models.providers import responder_for
from memory.models.quote import QuoteResponder
from memory.models.responder import Answer, OnText
from memory.settings import Settings
from memory.short_term.steps import CLEARED
from memory.transcript import Turn

__all__ = ["SummarizingSession", "TrimmingSession"]
Summarizer = Callable[[str], str | Awaitable[str]]


class TrimmingSession:
    """Gives the agent its last `max_turns` whole turns, or `max_steps` steps of them.

    With `keep_results`, older tool results give way to a placeholder. It keeps every
    item, in memory, for as long as it lives. Any thread or event loop may use it.
    """

    def __init__(
        self,
        session_id: str,
        max_turns: int = 8,
        *,
        max_steps: int | None = None,
        keep_results: int | None = None,
        session_settings: Any = None,
    ) -> None:
        self.session_id, self.session_settings = session_id, session_settings
        self._items: list[Any] = []
        self._turns: list[list[Any]] = []
        settings = Settings(
            max_turns=max_turns,
            max_steps=max_steps,
            keep_results=keep_results,
            long_term=False,
        )
        self._chat = Conversation(QuoteResponder(), settings)
        self._lock = threading.Lock()  # It is never held over an `await`.

    async def get_items(self, limit: int | None = None) -> list[Any]:
        with self._lock:
            context = self._chat.build_context()
            notes = [note.text for note in context.notes if note.source == "summary"]
            items = [{"type": "message", "role": "system", "content": x} for x in notes]
            items += [
                _as_sent(self._turns[turn.id - 1][message.place], message)
                for span in context.spans
                for turn in span.turns
                for message in ImportedTurn.of(turn).messages
            ]
        if limit is None and (given := self.session_settings):
            limit = given.get("limit") if isinstance(given, dict) else given.limit
        if limit is not None and limit >= 0:
            items = items[max(0, len(items) - limit) :]
        return copy.deepcopy(items)

    async def add_items(self, items: Iterable[Any]) -> None:
        with self._lock:
            self._hold([*self._items, *copy.deepcopy(list(items))])

    async def pop_item(self) -> Any:
        with self._lock:
            last = self._items[-1] if self._items else None
            self._hold(self._items[:-1])
            return last

    async def clear_session(self) -> None:
        with self._lock:
            self._hold([])

    def close(self) -> None:
        """There is nothing to close. It is here for code written for SQLiteSession."""

    def _hold(self, items: list[Any]) -> None:
        turns, history = group_turns(items), self._chat.history
        same, most = 0, min(len(turns), len(self._turns))
        while same < most and turns[same] == self._turns[same]:
            same += 1
        fresh = [_turn(id, turn) for id, turn in enumerate(turns[same:], same + 1)]
        transcript = Log([*history.transcript[:same], *fresh])
        # The summary speaks of a turn that has changed, so its turns wait again.
        if history.summary.covers > same:
            history = History()
        refreshed_after = min(history.refreshed_after, len(turns))
        history = replace(history, refreshed_after=refreshed_after)
        self._chat.restore(replace(history, transcript=transcript))
        self._items, self._turns = items, turns


class SummarizingSession(TrimmingSession):
    """Gives the agent a guarded summary, the turns that wait for it, and the window.

    `summarizer` takes a prompt and returns notes, and may be async. Without one, the
    settings choose the model. The other options are those of `TrimmingSession`.
    """

    def __init__(
        self,
        session_id: str,
        max_turns: int = 8,
        refresh_every: int = 4,
        summarizer: Summarizer | None = None,
        **options: Any,
    ) -> None:
        if not (summarizer is None or callable(summarizer)):
            advice = "To name a model, set SUMMARY_MODEL."
            raise TypeError(f"summarizer must be a function. {advice}")
        super().__init__(session_id, max_turns, **options)
        self._summarizer = summarizer
        settings = replace(self._chat.settings, refresh_every=refresh_every)
        self._chat.switch(replace(settings, strategy="summarize"))
        if not summarizer:
            self._chat.use(responder_for(load_config()))
        self._refreshing = threading.Lock()

    async def add_items(self, items: Iterable[Any]) -> None:
        items = list(items)
        # The last turn may have ended on a tool's result, which we can tell only now.
        starts_a_turn = bool(items) and items[0].get("role") == "user"
        follows_one = starts_a_turn and not self._has_replied
        await super().add_items(items)  # First, so that a cancelled wait loses nothing.
        if self._has_replied:  # The runner adds a turn in several parts.
            await self._refresh()
        elif follows_one:
            await self._refresh(unfinished=1)

    @property
    def _has_replied(self) -> bool:
        return [item.get("role") for item in self._items[-1:]] == ["assistant"]

    async def _refresh(self, unfinished: int = 0) -> None:
        """On a fork, so that the session can be used meanwhile."""
        if not self._refreshing.acquire(blocking=False):
            return  # The turns go on being sent until the next one.
        try:
            with self._lock:
                past = self._chat.history
                turns = past.transcript[: len(past.transcript) - unfinished]
                fork = self._chat.fork(history=replace(past, transcript=turns))
            if self._summarizer:
                fork.use(_Function(self._summarizer, asyncio.get_running_loop()))
            await asyncio.to_thread(fork.refresh_if_due)
            self._adopt(fork.history)
        finally:
            self._refreshing.release()

    def _adopt(self, refreshed: History) -> None:
        with self._lock:
            turns, covers = self._chat.history.transcript, refreshed.summary.covers
            if turns[:covers] == refreshed.transcript[:covers]:
                self._chat.restore(replace(refreshed, transcript=turns))
        if refreshed.warning:
            logging.getLogger(__name__).warning(refreshed.warning)


def _turn(id: int, items: list[Any]) -> Turn:
    return ImportedTurn(
        id, tuple(replace(readable(x), place=i) for i, x in enumerate(items))
    )


def _as_sent(item: Any, message: ImportedMessage) -> Any:
    """Only a function's output may be any text. A screenshot, say, stays as it is."""
    is_text = item.get("type") in ("function_call_output", "custom_tool_call_output")
    return item | {"output": CLEARED} if is_text and message.text == CLEARED else item


class _Function(QuoteResponder):
    """Someone's own summarizer, as a responder with Quote's limit and token count."""

    name = "Your summarizer"

    def __init__(self, summarizer: Summarizer, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__()
        self._summarizer, self.loop = summarizer, loop

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        async def finish(pending: Awaitable[str]) -> str:
            return await pending

        try:
            notes = self._summarizer(context.question)
            if inspect.isawaitable(notes):
                future = asyncio.run_coroutine_threadsafe(finish(notes), self.loop)
                notes = future.result()
        except Exception as error:  # A failed summary must not fail the agent's turn.
            kind = type(error).__name__
            raise LabError(f"The summarizer raised {kind}: {error}") from error
        if not isinstance(notes, str):
            kind = type(notes).__name__
            raise LabError(f"The summarizer must return text, and it returned {kind}.")
        return Answer(notes)
