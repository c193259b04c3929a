"""python -m memory sandbox: the case review on the Agents SDK's real SandboxAgent.

A model's shell commands are real here, so only the terminal can start it.
"""

import argparse
import asyncio
import importlib.util
from pathlib import Path

from memory.cli.terminal import aside, write
from memory.config import load_config
from memory.errors import LabError
from memory.labs.case_review.case import load_cases


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="for the memo, the tips and the requests")
    add("--case", default="supplier-payments", metavar="NAME")
    add("--trigger", choices=("auto", "tokens", "phase"), default="phase")
    add("--tokens", type=int, default=8000, metavar="N", help="for the tokens trigger")
    on_host = "run the model's shell commands on this computer, and not in Docker"
    add("--on-host", action="store_true", help=on_host)


def run(args: argparse.Namespace) -> int:
    """The exit status is 1 unless there is a memo whose citations all hold."""
    config = load_config()
    if config.class_mode:
        raise LabError("A model's shell commands are never run in class mode.")
    if importlib.util.find_spec("agents") is None:
        raise LabError('The Agents SDK is not installed. Run: pip install ".[agents]"')
    cases, mistakes = load_cases(config.home)
    if args.case not in cases:
        wrong = f"There is no case “{args.case}”. Choose from {', '.join(cases)}."
        raise LabError("\n".join([wrong, *mistakes]))
    if args.tokens < 1000:
        raise LabError("--tokens must be 1,000 or more, which is the server's least.")
    from memory.labs import sandbox_agent

    case, folder = cases[args.case], args.folder
    plan = sandbox_agent.Plan(config, case, folder, args.trigger, args.tokens)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        files = asyncio.run(sandbox_agent.review(plan, args.on_host, aside))
        lines, holds = sandbox_agent.keep(case, files, folder)
    except OSError as error:
        raise LabError(f"{folder}: {error.strerror}.") from None
    write("\n".join([*lines, f"Open {plan.log} in Replay to see the requests.\n"]))
    return int(not holds)
