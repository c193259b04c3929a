"""What a load test needs: a real Streamlit server, a model server on loopback, and
students with no browser.
"""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed
from websockets.typing import Subprotocol

APP = Path(__file__).parent.parent / "app.py"


@contextmanager
def streamlit_server(
    env: dict[str, str], script: Path = APP, folder: Path = APP.parent
) -> Iterator[tuple[int, int]]:
    """Its port on loopback, and its process id.

    Streamlit takes its settings from `folder`.
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        f"--server.port={port}",
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--logger.level=error",
    ]
    options.append("--browser.gatherUsageStats=false")
    command = [sys.executable, "-m", "streamlit", "run", str(script), *options]
    env = (
        os.environ | env | {"PYTHONDONTWRITEBYTECODE": ""}
    )  # Or only our own code is compiled at every start.
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            yield port, process.pid
        finally:
            process.kill()


@contextmanager
def model_server(answer: Callable[[list[str]], str], seconds: float) -> Iterator[str]:
    """A Responses API that streams `answer(messages)`, word by word, over `seconds`.

    Gives its address.
    """

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            words = answer([message["content"] for message in body["input"]]).split(" ")
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for word in words:
                time.sleep(seconds / len(words))
                self.event(type="response.output_text.delta", delta=f"{word} ")
            self.event(
                type="response.completed", response={"output": [], "usage": None}
            )

        def event(self, **data: object) -> None:
            self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    ThreadingHTTPServer.request_queue_size = 512
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


class Student:
    """Speaks the browser's side of Streamlit's websocket, so the server does all its
    usual work.
    """

    def __init__(self, port: int, cookie: str) -> None:
        self._address, self._cookie = f"ws://127.0.0.1:{port}/_stcore/stream", cookie
        # The markup at each place on the page.
        self.screen: dict[tuple[int, ...], str] = {}
        self.all_seen: set[str] = set()
        self._widgets: dict[str, str] = {}
        self._at_rest = False
        self._changed = asyncio.Event()
        self._timers: list[asyncio.Task[None]] = []

    async def arrive(self) -> None:
        self._socket = await connect(
            self._address,
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": self._cookie},
            proxy=None,
            open_timeout=120,
            ping_interval=None,
        )
        self._listening = asyncio.create_task(self._listen())
        await self._run()
        await self.at_rest()

    async def say(self, text: str) -> None:
        state = WidgetState(id=self._widgets["chat_input"])
        state.chat_input_value.data = text
        await self._run(state)

    async def press(self, label: str) -> None:
        await self._run(WidgetState(id=self._widgets[label], trigger_value=True))

    async def until(self, holds: Callable[[], object]) -> None:
        async with asyncio.timeout(900):
            while not holds():
                await self._changed.wait()
                self._changed.clear()

    async def at_rest(self) -> None:
        await self.until(lambda: self._at_rest and not self.count("busy-page"))

    def count(self, markup: str) -> int:
        return sum(markup in html for html in self.screen.values())

    async def _run(self, *states: WidgetState) -> None:
        message, self._at_rest = BackMsg(), False
        message.rerun_script.widget_states.widgets.extend(states)
        await self._socket.send(message.SerializeToString())

    async def _tick(self, seconds: float, fragment_id: str) -> None:
        message = BackMsg()
        message.rerun_script.fragment_id = fragment_id
        message.rerun_script.is_auto_rerun = True
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(seconds)
                await self._socket.send(message.SerializeToString())

    async def _listen(self) -> None:
        with suppress(ConnectionClosed):  # The server is killed at the end.
            await self._read()

    async def _read(self) -> None:
        async for data in self._socket:
            message = ForwardMsg.FromString(
                data if isinstance(data, bytes) else data.encode()
            )
            element = message.delta.new_element
            match element.WhichOneof("type"):
                case "html":
                    self.screen[tuple(message.metadata.delta_path)] = element.html.body
                    self.all_seen.add(element.html.body)
                case "button":
                    self._widgets[element.button.label] = element.button.id
                case "chat_input":
                    self._widgets["chat_input"] = element.chat_input.id
                case "exception":
                    raise RuntimeError(f"The page raised {element.exception.type}.")
            match message.WhichOneof("type"):
                case "script_finished":
                    self._at_rest = (
                        message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                    )
                case "new_session" if not message.new_session.fragment_ids_this_run:
                    while self._timers:
                        self._timers.pop().cancel()
                case "auto_rerun":
                    tick = self._tick(
                        message.auto_rerun.interval, message.auto_rerun.fragment_id
                    )
                    self._timers.append(asyncio.create_task(tick))
            self._changed.set()
