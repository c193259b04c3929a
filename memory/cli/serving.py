"""Starting the web app."""

import os
import subprocess
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the pages inside the package, so that it adds no top-level `app` or
# `pages`.
APP = next(
    path
    for path in (_PACKAGE / "web" / "app.py", _PACKAGE.parent / "app.py")
    if path.exists()
)


def run_app(options: list[str]) -> int:
    if not any(option.startswith("--server.address") for option in options):
        # Streamlit's own default is every network.
        options = ["--server.address=127.0.0.1", *options]
    # Without -P, a folder named `memory` or `pages` where the user happens to be would
    # be imported as ours.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP), *options]
    if os.name != "nt":  # Become the server, so that stopping this process stops it.
        os.execv(sys.executable, command)
    return subprocess.call(command)
