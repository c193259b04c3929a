"""What a load test needs: a real Streamlit server, a model server on loopback, and
students with no browser.
"""

import asyncio
import itertools
import json
import os
import socket
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from socketserver import ThreadingTCPServer
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed
from websockets.typing import Subprotocol

APP = Path(__file__).parent.parent / "app.py"
RELEASE = "0ec22ae"  # The commit that some figures are set against.
_computers = itertools.count()


@contextmanager
def released_app() -> Iterator[Path]:
    """The app.py of the last release, from this clone's history."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=APP.parent)
    with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder) / "app.py"


@contextmanager
def streamlit_server(
    env: dict[str, str],
    script: Path = APP,
    folder: Path = APP.parent,
    replicas: int = 1,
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
    if replicas > 1:
        serve = ["-m", "memory", "class", "serve", f"--replicas={replicas}"]
        command = [sys.executable, *serve, *options]
    last = port + replicas if replicas > 1 else port
    # Or only our own code is compiled at every start.
    env = os.environ | env | {"PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", last)) == 0:
                        break
                time.sleep(0.01)
            yield port, process.pid
        finally:
            for replica in psutil.Process(process.pid).children():
                replica.kill()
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
            # A benchmark that has its figure stops the app in mid-reply.
            with suppress(ConnectionError):
                self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    ThreadingTCPServer.request_queue_size = 512
    ThreadingTCPServer.daemon_threads = True
    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}/v1"
        server.shutdown()


class Student:
    """Speaks the browser's side of Streamlit's socket and of the live one, so that the
    server does all its usual work. The last release has timers, and no live socket.
    """

    def __init__(self, port: int, cookie: str, page: str = "") -> None:
        self._page, self._page_hash = page, ""
        self._host, self._cookie = f"127.0.0.1:{port}", cookie
        # The balancer keeps a computer on one replica, so each has its own address.
        self._computer = f"127.0.0.{next(_computers) % 250 + 1}"
        # The markup at each place on the page, and in each region.
        self.screen: dict[object, str] = {}
        self._tab, self._run_of = "", dict[str, str]()
        self._pushed: dict[str, tuple[str, str]] = {}
        self._live: ClientConnection | None = None
        self.all_seen: set[str] = set()
        self._widgets: dict[str, str] = {}
        self._at_rest = False
        self._changed = asyncio.Event()
        self._timers: list[asyncio.Task[None]] = []

    async def arrive(self) -> None:
        protocols = [Subprotocol("streamlit")]
        self._socket = await self._connect("_stcore/stream", subprotocols=protocols)
        self._listening = asyncio.create_task(self._listen())
        self._listening.add_done_callback(lambda _: self._changed.set())
        await self._run()
        await self.at_rest()
        if self._tab:
            self._live = await self._connect("live", origin=f"http://{self._host}")
            await self._live.send(json.dumps({"tab": self._tab}))
            await self._live.recv()
            self._hearing = asyncio.create_task(self._read_pushes(self._live))

    async def _connect(self, path: str, **more: Any) -> ClientConnection:
        return await connect(
            f"ws://{self._host}/{path}",
            additional_headers={"Cookie": self._cookie},
            proxy=None,
            local_addr=(self._computer, 0),
            open_timeout=120,
            ping_interval=None,
            **more,
        )

    async def say(self, text: str) -> None:
        if self._live:
            action = {"id": token_hex(4), "do": "say", "value": text}
            await self._live.send(json.dumps(action))
            return
        state = WidgetState(id=self._widgets["chat_input"])
        state.chat_input_value.data = text
        await self._run(state)

    async def press(self, label: str) -> None:
        await self._run(WidgetState(id=self._widgets[label], trigger_value=True))

    async def choose(self, label: str, option: str) -> None:
        state = WidgetState(id=self._widgets[label])
        state.string_array_value.data.append(option)
        await self._run(state)

    async def leave(self) -> None:
        for each in filter(None, (self._socket, self._live)):
            await each.close()

    async def until(self, holds: Callable[[], object]) -> None:
        async with asyncio.timeout(300):
            while not holds():
                if self._listening.done():
                    raise ConnectionError from self._listening.exception()
                await self._changed.wait()
                self._changed.clear()

    async def at_rest(self) -> None:
        await self.until(lambda: self._at_rest and not self.count("class='busy-page"))

    def count(self, markup: str) -> int:
        return sum(html.count(markup) for html in self.screen.values())

    def _rerun(self) -> BackMsg:
        message = BackMsg()
        message.rerun_script.page_name = self._page
        message.rerun_script.page_script_hash = self._page_hash
        return message

    async def _run(self, *states: WidgetState) -> None:
        message, self._at_rest = self._rerun(), False
        message.rerun_script.widget_states.widgets.extend(states)
        await self._socket.send(message.SerializeToString())

    async def _tick(self, seconds: float, fragment_id: str) -> None:
        message = self._rerun()
        message.rerun_script.fragment_id = fragment_id
        message.rerun_script.is_auto_rerun = True
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(seconds)
                await self._socket.send(message.SerializeToString())

    async def _listen(self) -> None:
        with suppress(ConnectionClosed):  # The server is killed at the end.
            await self._read()

    async def _read_pushes(self, live: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            async for data in live:
                message = json.loads(data)
                for name, html in message.get("regions", {}).items():
                    self._pushed[name] = (message["run"], html)
                    if self._run_of.get(name) == message["run"]:
                        self._show(name, html)
                if message.get("wake"):
                    await self._run()
                self._changed.set()

    def _mount(self, component: str, data: Any) -> None:
        if component == "live":
            self._tab = data["tab"]
        elif component.endswith("region"):
            self._run_of[name := data["name"]] = data["run"]
            run, html = self._pushed.get(name, ("", ""))
            self._show(name, html if run == data["run"] else data["html"])

    def _show(self, place: object, html: str) -> None:
        self.screen[place] = html
        self.all_seen.add(html)

    async def _read(self) -> None:
        async for data in self._socket:
            message = ForwardMsg.FromString(
                data if isinstance(data, bytes) else data.encode()
            )
            element = message.delta.new_element
            match element.WhichOneof("type"):
                case "html":
                    self._show(tuple(message.metadata.delta_path), element.html.body)
                case "bidi_component":
                    component = element.bidi_component
                    self._mount(component.component_name, json.loads(component.json))
                case "button":
                    self._widgets[element.button.label] = element.button.id
                case "button_group":
                    self._widgets[element.button_group.label] = element.button_group.id
                case "chat_input":
                    self._widgets["chat_input"] = element.chat_input.id
                case "exception":
                    raise RuntimeError(f"The page raised {element.exception.type}.")
            match message.WhichOneof("type"):
                case "script_finished":
                    self._at_rest = (
                        message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                    )
                case "new_session" if not message.metadata.run.fragment_ids:
                    self.screen.clear()
                    while self._timers:
                        self._timers.pop().cancel()
                case "navigation":
                    self._page_hash = message.navigation.page_script_hash
                case "auto_rerun":
                    tick = self._tick(
                        message.auto_rerun.interval, message.auto_rerun.fragment_id
                    )
                    self._timers.append(asyncio.create_task(tick))
            self._changed.set()
