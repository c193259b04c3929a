"""The `memory-lab` command: start the app, or pass anything else on to the terminal
commands.
"""

import sys

from memory.cli.main import main
from memory.cli.serving import run_app


def launch() -> int:
    args = sys.argv[1:]
    if "--class" in args:
        args = ["class", "serve", *(arg for arg in args if arg != "--class")]
    if not args or (args[0].startswith("--") and args[0] != "--help"):
        return run_app(args)
    return main(args, prog="memory-lab")
