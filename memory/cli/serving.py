"""Starting the web app."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from memory.errors import prefixed

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the pages inside the package, so that it adds no top-level `app` or
# `pages`.
_IN_A_WHEEL = _PACKAGE / "web" / "app.py"
APP = _IN_A_WHEEL if _IN_A_WHEEL.exists() else _PACKAGE.parent / "app.py"
# Without -P, a folder named `memory` or `pages` where the user happens to be would be
# imported as ours.
_STREAMLIT = [sys.executable, "-P", "-m", "streamlit", "run", str(APP)]


def public_options(url: str) -> list[str]:
    """What Streamlit must be told, to be reached at PUBLIC_URL through a proxy."""
    if not url:
        return []
    parts = urlsplit(url)
    options = {
        "server.baseUrlPath": parts.path.strip("/"),
        "server.corsAllowedOrigins": f"{parts.scheme}://{parts.netloc}",
        "server.headless": "true",
    }
    if parts.scheme == "https":  # Or an upload fails in another site's iframe.
        options["server.xsrfCookieSameSite"] = "none"
        options["server.xsrfCookiePartitioned"] = "true"
    return [f"--{name}={value}" for name, value in options.items()]


def run_app(options: list[str]) -> int:
    if not any(option.startswith("--server.address") for option in options):
        # Streamlit's own default is every network.
        options = ["--server.address=127.0.0.1", *options]
    command = [*_STREAMLIT, *options]
    if os.name != "nt":  # Become the server, so that stopping this process stops it.
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the server too.
    return subprocess.call(command)


def run_replicas(options: list[str], address: str, port: int, count: int) -> int:
    """They listen on the next ports, on loopback, and share the database."""
    ports = range(port + 1, port + 1 + count)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # So that they end too.
    with ExitStack() as stack:
        for each in ports:
            own = ["--server.address=127.0.0.1", f"--server.port={each}"]
            replica = subprocess.Popen([*_STREAMLIT, *options, *own])
            stack.callback(stack.enter_context(replica).terminate)
        with prefixed(f"Port {port} cannot be used:"):
            asyncio.run(_share_out(address, port, ports))
    return 0


async def _share_out(address: str, port: int, replicas: range) -> None:
    """One port for several replicas. It passes bytes along, and reads none of them."""
    # A computer stays with one replica, which has its uploads and downloads.
    given: dict[str, int] = {}

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        computer = writer.get_extra_info("peername")[0]
        first = given.setdefault(computer, len(given))
        for place in range(first, first + len(replicas)):  # If it is down, the next.
            with suppress(OSError):
                theirs = replicas[place % len(replicas)]
                back, onward = await asyncio.open_connection("127.0.0.1", theirs)
                # Its page is here now, even if the other returns.
                given[computer] = place
                await asyncio.gather(_pass(reader, onward), _pass(back, writer))
                return
        writer.close()

    async with await asyncio.start_server(serve, address, port) as server:
        await server.serve_forever()


async def _pass(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()
    writer.close()
