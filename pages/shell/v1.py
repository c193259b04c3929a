"""The app as a server for a student's own program: /v1/responses, and the rest of OpenAI's shape.

Each request needs that student's key. It gets a reply from the responder that they have
on, and nothing else.
"""

import asyncio
import json
import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from typing import cast, get_args

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from memory.activities.program import answering, reading, writing
from memory.activities.program.keys import Keys
from memory.activities.program.reading import Unsupported, Wanted
from memory.activities.program.writing import Reply, Writer
from memory.config import load_config
from memory.errors import LabError, OutOfTokens, Unavailable
from memory.runtime.classroom.identity import join_code
from memory.runtime.classroom.roll import Roll
from memory.runtime.jobs import Discarded
from memory.runtime.workspace import Workspace
from memory.runtime.workspaces import workspaces_for
from memory.short_term.limits import TooLarge
from pages.shell import admission

MAX_BYTES = 1_000_000
REQUESTS_A_MINUTE, REQUESTS_AT_ONCE = 60, 3  # For each user.
NO_KEY = "The key is missing or wrong. Copy it from My program, on the Lessons page."
OWN_SERVER = (
    "These two lines are in Memory Lab's own .env, so it would ask itself. Move them to "
    "a .env in your program's folder, and start Memory Lab again."
)
Event = str | Reply | LabError  # A piece of the reply, its end, or its failure.

_threads = ThreadPoolExecutor(max_workers=300, thread_name_prefix="v1")
_recent: defaultdict[str, deque[float]] = defaultdict(deque)
_running = Counter[str]()


class _Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status, self.code, self.message = status, code, message


def route() -> Route:
    base = st.get_option("server.baseUrlPath").strip("/")
    path = f"/{base}/v1/{{rest:path}}" if base else "/v1/{rest:path}"
    return Route(path, _serve, methods=["GET", "POST", "DELETE"])


async def _serve(request: Request) -> Response:
    try:
        workspace = await asyncio.to_thread(_workspace_of, request)
        return await _by_path(request, workspace)
    except _Refusal as refusal:
        body = writing.error_body(refusal.message, refusal.code)
        return JSONResponse(body, refusal.status)
    except Unavailable as error:
        return JSONResponse(writing.error_body(str(error), "server_error"), 503)
    except LabError as error:
        code = (
            "context_length_exceeded"
            if isinstance(error, TooLarge)
            else "invalid_value"
        )
        parameter = error.parameter if isinstance(error, Unsupported) else None
        return JSONResponse(writing.error_body(str(error), code, parameter), 400)


def _workspace_of(request: Request) -> Workspace:
    config = load_config()
    if not admission.is_our_host(config, request.headers.get("host", "")):
        raise _Refusal(403, "unknown_host", "The app is not served under this name.")
    workspaces = workspaces_for(config)
    storage = workspaces.storage
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    user = Keys(storage, code := join_code(config, storage)).user_of(key.strip())
    is_removed = user and code and admission.is_removed(Roll(storage), user)
    if scheme.lower() != "bearer" or not user or is_removed:
        raise _Refusal(401, "invalid_api_key", NO_KEY)
    if key.strip() == config.api_key:
        raise LabError(OWN_SERVER)
    return workspaces.workspace(user)


async def _by_path(request: Request, workspace: Workspace) -> Response:
    path = request.path_params["rest"].strip("/")
    model = await asyncio.to_thread(answering.model_of, workspace.responder)
    about = {"id": model, "object": "model", "created": 0, "owned_by": "memory-lab"}
    if request.method == "GET" and path.partition("/")[0] == "models":
        return JSONResponse(
            about if "/" in path else {"object": "list", "data": [about]}
        )
    if request.method != "POST" or path not in get_args(reading.Route):
        raise Unsupported(f"{request.method} /v1/{path[:60]}", "path")

    wanted = reading.read(cast(reading.Route, path), await _json_of(request))
    writer, events = writing.writer_for(wanted, model), _events(workspace, wanted)
    first = await anext(events)
    while isinstance(first, str) and not wanted.is_streamed:
        if await request.is_disconnected():
            break
        first = await anext(events)
    if isinstance(first, LabError):
        await events.aclose()
        raise _as_refusal(first)
    if wanted.is_streamed:
        return StreamingResponse(
            _stream(writer, first, events),
            media_type="text/event-stream",
            headers={"X-Accel-Buffering": "no"},
        )
    await events.aclose()
    return JSONResponse(writer.whole(first) if isinstance(first, Reply) else {})


async def _json_of(request: Request) -> object:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BYTES:
            raise _Refusal(413, "too_large", f"A request can have {MAX_BYTES:,} bytes.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise LabError("The body is not valid JSON.") from None


async def _events(workspace: Workspace, wanted: Wanted) -> AsyncGenerator[Event, None]:
    """The model works in a thread. Closing this stops it."""
    loop, queue, is_closed = asyncio.get_running_loop(), asyncio.Queue[Event](), False

    def on_text(piece: str) -> None:
        if is_closed:
            raise Discarded
        if piece:
            loop.call_soon_threadsafe(queue.put_nowait, piece)

    def work() -> None:
        last: Event = LabError("Memory Lab hit a fault of its own.")
        try:
            last = answering.answer(workspace, wanted, on_text)
        except LabError as error:
            last = error
        finally:
            loop.call_soon_threadsafe(queue.put_nowait, last)

    with _within_the_rate(workspace.work.user):
        _threads.submit(work)
        try:
            while isinstance(event := await queue.get(), str):
                yield event
            yield event
        finally:
            is_closed = True


async def _stream(
    writer: Writer, first: Event, rest: AsyncGenerator[Event, None]
) -> AsyncIterator[str]:
    async with aclosing(rest):
        yield writer.start()
        event = first
        while isinstance(event, str):
            yield writer.piece(event)
            event = await anext(rest)
        yield (
            writer.end(event)
            if isinstance(event, Reply)
            else writer.failure(str(event))
        )


@contextmanager
def _within_the_rate(user: str) -> Iterator[None]:
    recent, now = _recent[user], time.monotonic()
    while recent and recent[0] < now - 60:
        recent.popleft()
    if len(recent) >= REQUESTS_A_MINUTE or _running[user] >= REQUESTS_AT_ONCE:
        limits = (
            f"{REQUESTS_A_MINUTE} requests a minute, and {REQUESTS_AT_ONCE} at once"
        )
        raise _Refusal(429, "rate_limit_exceeded", f"You can send {limits}.")
    recent.append(now)
    _running[user] += 1
    try:
        yield
    finally:
        _running[user] -= 1


def _as_refusal(error: LabError) -> Exception:
    if isinstance(error, OutOfTokens):
        return _Refusal(429, "insufficient_quota", str(error))
    if isinstance(error, TooLarge | Unavailable):
        return error
    return _Refusal(502, "server_error", str(error))
