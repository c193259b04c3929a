"""The `memory-lab` command: start the app, or else run a terminal command."""

import sys
from contextlib import suppress

from memory.cli.main import main
from memory.cli.serving import public_options, run_app
from memory.config import load_config
from memory.errors import LabError


def launch() -> int:
    args = sys.argv[1:]
    if "--class" in args:
        args = ["class", "serve", *(arg for arg in args if arg != "--class")]
    if not args or (args[0].startswith("--") and args[0] != "--help"):
        config = None
        with suppress(LabError):  # The page explains a bad setting.
            config = load_config()
        url = config.public_url if config else ""
        if not (config and url and config.class_mode):
            return run_app([*public_options(url), *args])
        args = ["class", "serve", "--server.address=127.0.0.1", *args]
    return main(args, prog="memory-lab")


if __name__ == "__main__":
    sys.exit(launch())
