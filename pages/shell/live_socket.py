"""Each tab's WebSocket. Changed regions go down it, and actions come up.

browser → {"tab": ID, "pass": …}             first, and once
server  → {"ready": true}
server  → {"run": …, "regions": {NAME: HTML}, "wake": RUN}
browser → {"id": …, "do": NAME, "value": TEXT}
server  → {"done": [ID], …}

live.js is the browser's half.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from memory.config import load_config
from memory.errors import LabError
from pages.shell import admission
from pages.shell.tab import OPEN_TABS, Tab

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)
MAX_CHARACTERS = 1_000_000
ACTIONS_A_SECOND, ACTIONS_AT_ONCE = 30, 100
GREETING_SECONDS = 10
# The words of a reply are sent at most this often. Other news is sent at once.
STREAMING_SECONDS = 0.06
# Why a socket was closed. The first two are WebSocket's own codes.
BAD_MESSAGE, TOO_LARGE = 1008, 1009
REFUSED, UNKNOWN_TAB, REPLACED = 4403, 4404, 4409

# Drawing and acting can wait for a lock or the disk. No tab may hold up another.
_threads = ThreadPoolExecutor(max_workers=500, thread_name_prefix="tab")


class _Greeting(BaseModel):
    tab: str
    held: str = Field("", alias="pass")  # Only from a browser that keeps no cookies.


class _Action(BaseModel):
    id: str = Field(min_length=1, max_length=40)
    do: str
    value: str = ""


class _Closing(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


def route() -> WebSocketRoute:
    base = st.get_option("server.baseUrlPath").strip("/")
    return WebSocketRoute(f"/{base}/live" if base else "/live", _serve)


async def _serve(socket: WebSocket) -> None:
    if not _is_from_our_page(socket):
        await socket.close()  # Before it is accepted, this is an HTTP 403.
        return
    await socket.accept()
    with suppress(WebSocketDisconnect, RuntimeError):  # The browser has gone.
        try:
            await _talk(socket)
        except _Closing as closing:
            await socket.close(closing.code)


def _is_from_our_page(socket: WebSocket) -> bool:
    with suppress(LabError):
        config, headers = load_config(), socket.headers
        host, origin = headers.get("host", ""), headers.get("origin", "")
        is_our_host = admission.is_our_host(config, host)
        return is_our_host and admission.is_our_origin(config, origin, host)
    return False


async def _talk(socket: WebSocket) -> None:
    try:
        greeting = await asyncio.wait_for(_receive(socket, _Greeting), GREETING_SECONDS)
    except TimeoutError:
        raise _Closing(BAD_MESSAGE) from None
    if not (tab := OPEN_TABS.get(greeting.tab)):
        raise _Closing(UNKNOWN_TAB)

    def check_pass() -> None:
        """Before every action too, since a student can be removed or a class wiped."""
        if admission.user_of(tab.workspaces, socket.cookies, greeting.held) != tab.user:
            raise _Closing(REFUSED)

    await _in_a_thread(check_pass)
    link = _Link(socket, tab, await _in_a_thread(tab.connect), check_pass)
    tasks = [asyncio.create_task(each) for each in (link.push(), link.take_actions())]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


@dataclass
class _Link:
    socket: WebSocket
    tab: Tab
    number: int  # Among this tab's sockets.
    check_pass: Callable[[], None]
    is_ready: bool = False
    done: list[str] = field(default_factory=list)  # Actions that are not confirmed yet.
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    async def push(self) -> None:
        """A slow browser only makes this wait. It then gets the newest state, and no queue."""
        loop, tab, is_timer = asyncio.get_running_loop(), self.tab, False

        def hear() -> None:
            if not self.changed.is_set():
                with suppress(RuntimeError):  # The server is closing down.
                    loop.call_soon_threadsafe(self.changed.set)

        while tab.socket == self.number:
            self.changed.clear()
            with ExitStack() as listening:
                sources = tab.sources
                versions = [news.version for news in sources]
                for news in sources:
                    listening.enter_context(news.listening(hear))
                if sources != tab.sources:  # A run has just finished.
                    continue
                has_sent, at = await self._send_updates(is_timer), time.monotonic()
                is_timer = not await _is_set_within(self.changed, tab.patience)
                is_only_progress = versions == [news.version for news in sources]
                pause = tab.page.pause_seconds if tab.page else 0
                if has_sent and is_only_progress and tab.page and tab.page.busy:
                    pause = max(pause, STREAMING_SECONDS)
                await asyncio.sleep(at + pause - time.monotonic())
        raise _Closing(REPLACED)

    async def _send_updates(self, is_timer: bool) -> bool:
        """An action is confirmed together with what it has changed."""
        if self.tab.page and not self.is_ready:
            self.is_ready = True
            await self.socket.send_json({"ready": True})
        done, self.done = self.done, []
        updates = partial(self.tab.updates, self.number, is_timer=is_timer)
        message = await _in_a_thread(updates) | ({"done": done} if done else {})
        if message:
            await self.socket.send_json(message)
        return "regions" in message

    async def take_actions(self) -> None:
        allowance, last = float(ACTIONS_AT_ONCE), time.monotonic()
        while True:
            action, now = await _receive(self.socket, _Action), time.monotonic()
            earned = (now - last) * ACTIONS_A_SECOND
            allowance, last = min(allowance + earned, ACTIONS_AT_ONCE) - 1, now
            if allowance < 0 or not self.is_ready:
                raise _Closing(BAD_MESSAGE)
            await _in_a_thread(partial(self._carry_out, action))
            self.done.append(action.id)
            self.changed.set()

    def _carry_out(self, action: _Action) -> None:
        self.check_pass()
        self.tab.act(action.do, action.value, action.id)


async def _receive(socket: WebSocket, model: type[Model]) -> Model:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    if len(text := message.get("text") or "") > MAX_CHARACTERS:
        raise _Closing(TOO_LARGE)
    try:
        return model.model_validate_json(text)
    except ValidationError:
        raise _Closing(BAD_MESSAGE) from None


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _in_a_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, work)
