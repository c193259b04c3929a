"""Trim and summarize as sessions for the OpenAI Agents SDK.

The SDK itself is never imported.

session = SummarizingSession("chat-1", max_turns=8, refresh_every=4)
result = await Runner.run(agent, "Hello", session=session)
"""

import asyncio
import copy
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any

from memory.config import load_config
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.log import Log
from memory.models.items import group_turns, readable
from memory.models.providers import responder_for
from memory.models.quote import QuoteResponder
from memory.models.responder import Answer, OnText
from memory.settings import Settings
from memory.transcript import Turn

__all__ = ["SummarizingSession", "TrimmingSession"]
Summarizer = Callable[[str], str | Awaitable[str]]


class TrimmingSession:
    """Gives the agent its last `max_turns` whole turns.

    It keeps every item, in memory, for as long as it lives.
    """

    session_settings: Any = None

    def __init__(self, session_id: str, max_turns: int = 8) -> None:
        self.session_id = session_id
        self._items: list[Any] = []
        self._turns: list[list[Any]] = []
        self._chat = Conversation(
            QuoteResponder(), Settings(max_turns=max_turns, long_term=False)
        )
        self._lock = asyncio.Lock()

    async def get_items(self, limit: int | None = None) -> list[Any]:
        async with self._lock:
            context = self._chat.build_context()
            notes = [note.text for note in context.notes if note.source == "summary"]
            items = [
                {"type": "message", "role": "system", "content": text} for text in notes
            ]
            items += [
                item
                for span in context.spans
                for turn in span.turns
                for item in self._turns[turn.id - 1]
            ]
        if limit is None:
            limit = getattr(self.session_settings, "limit", None)
        return copy.deepcopy(
            items if limit is None else items[max(0, len(items) - limit) :]
        )

    async def add_items(self, items: Iterable[Any]) -> None:
        async with self._lock:
            self._hold([*self._items, *copy.deepcopy(list(items))])

    async def pop_item(self) -> Any:
        async with self._lock:
            last = self._items[-1] if self._items else None
            self._hold(self._items[:-1])
            return last

    async def clear_session(self) -> None:
        async with self._lock:
            self._hold([])

    def _hold(self, items: list[Any]) -> None:
        turns, history = group_turns(items), self._chat.history
        same = next(
            (
                i
                for i, (a, b) in enumerate(zip(turns, self._turns, strict=False))
                if a != b
            ),
            len(self._turns),
        )
        same = min(same, len(turns))
        fresh = [
            Turn(id, tuple(map(readable, turn)))
            for id, turn in enumerate(turns[same:], same + 1)
        ]
        if (
            history.summary.covers > same
        ):  # The summary speaks of a turn that has changed, so its turns wait again.
            history = History()
        transcript = Log([*self._chat.history.transcript[:same], *fresh])
        refreshed_after = min(history.refreshed_after, len(turns))
        self._chat.restore(
            replace(history, transcript=transcript, refreshed_after=refreshed_after)
        )
        self._items, self._turns = items, turns


class SummarizingSession(TrimmingSession):
    """Gives the agent a guarded summary, the turns that wait for it, and the last
    `max_turns` turns.

    `summarizer` takes a prompt and returns notes, and may be async. Without one, the
    settings choose the model.
    """

    def __init__(
        self,
        session_id: str,
        max_turns: int = 8,
        refresh_every: int = 4,
        summarizer: Summarizer | None = None,
    ) -> None:
        if not (summarizer is None or callable(summarizer)):
            raise TypeError(
                "summarizer must be a function. To name a model, set SUMMARY_MODEL."
            )
        super().__init__(session_id, max_turns)
        self._chat.switch(
            replace(
                self._chat.settings, strategy="summarize", refresh_every=refresh_every
            )
        )
        self._chat.use(
            _Function(summarizer) if summarizer else responder_for(load_config())
        )

    async def add_items(self, items: Iterable[Any]) -> None:
        items = list(items)
        if (
            items
            and items[0].get("role") == "user"
            and self._items
            and not self._has_replied
        ):
            # The last turn ended on a tool's result, which we can tell only now.
            await self._refresh()
        await super().add_items(items)
        if self._has_replied:  # The runner adds a turn in several parts.
            await self._refresh()

    @property
    def _has_replied(self) -> bool:
        return bool(self._items) and self._items[-1].get("role") == "assistant"

    async def _refresh(self) -> None:
        async with self._lock:
            # If we are cancelled, its thread runs on and changes only this copy.
            chat = self._chat.fork()
            if isinstance(chat.responder, _Function):
                chat.responder.loop = asyncio.get_running_loop()
            await asyncio.to_thread(chat.refresh_if_due)
            self._chat = chat
            if chat.history.warning:
                logging.getLogger(__name__).warning(chat.history.warning)


class _Function(QuoteResponder):
    """Someone's own summarizer, as a responder.

    It borrows Quote's limit and its estimate of tokens.
    """

    name = "Your summarizer"
    loop: asyncio.AbstractEventLoop

    def __init__(self, summarizer: Summarizer) -> None:
        super().__init__()
        self._summarizer = summarizer

    def answer(self, context: Context, on_text: OnText) -> Answer:
        async def finish(pending: Awaitable[str]) -> str:
            return await pending

        try:
            notes = self._summarizer(context.question)
            if inspect.isawaitable(notes):
                notes = asyncio.run_coroutine_threadsafe(
                    finish(notes), self.loop
                ).result()
        except Exception as error:  # A failed summary must not fail the agent's turn.
            raise LabError(
                f"The summarizer raised {type(error).__name__}: {error}"
            ) from error
        if not isinstance(notes, str):
            raise LabError(
                "The summarizer must return text, and it returned "
                f"{type(notes).__name__}."
            )
        return Answer(notes)
