"""Starting the web app."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from memory.cli.balancer import share_out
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
            asyncio.run(share_out(address, port, ports))
    return 0
