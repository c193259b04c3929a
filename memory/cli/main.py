"""python -m memory: the options, and the way from them to a conversation."""

import argparse
import io
import os
import sys
from pathlib import Path

from memory.cli.chat import chat
from memory.config import PROVIDERS, Config, load_config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.facts import current, utc_now
from memory.long_term.records import dump, to_record
from memory.long_term.store import FactFile, Snapshot
from memory.models.providers import responder_for
from memory.settings import STRATEGIES, Settings


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return {"chat": _chat, "facts": _print_facts, "check": _check}[args.command](args)
    except LabError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m memory", description="Memory Lab in the terminal.")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("chat", help="chat, one message a line from standard input").add_argument
    add("--strategy", choices=STRATEGIES, default="trim", help="what to send of the past (default: trim)")
    add("--max-turns", type=int, metavar="N", help="the window, in turns (default: 2)")
    add("--max-messages", type=int, metavar="N", help="the window, in messages")
    add(
        "--max-tokens",
        type=int,
        metavar="N",
        help="a budget for the whole request; alone, it sizes the window",
    )
    add("--refresh-every", type=int, metavar="K", help="turns between refreshes of the summary (default: 2)")
    add("--provider", choices=("auto", *PROVIDERS), help="what answers (default: auto)")
    add("--model", metavar="NAME", help="the openai responder's model")
    add("--summary-model", metavar="NAME", help="its model for summaries")
    add("--memory", type=Path, metavar="FILE", help="turn long-term memory on, and keep it in this file")
    add("--session-id", metavar="ID", help="a name for this chat, repeated in the JSON output")
    add("--json", action="store_true", help="print one JSON object a line")
    commands.add_parser("facts", help="print a memory file's current facts").add_argument("file", type=Path)
    check = commands.add_parser("check", help="fetch the models and try everything, before a class")
    check.add_argument("--provider", choices=("auto", *PROVIDERS), help="the responder to try")
    return parser


def _check(args: argparse.Namespace) -> int:
    from memory.readiness import check

    problems = 0
    for good, line in check(
        load_config({"PROVIDER": args.provider}), lambda note: print(note, file=sys.stderr)
    ):
        problems += not good
        print(line, flush=True)
    print("Not ready: see the lines marked ✗." if problems else "Ready for class.")
    return int(problems > 0)


def _print_facts(args: argparse.Namespace) -> int:
    if not (path := args.file).exists():
        raise LabError(f"{path}: there is no such file.")
    print(dump([to_record(fact) for fact in current(_open(path).load(), utc_now())]))
    return 0


def _open(path: Path) -> FactFile:
    store = FactFile(path)
    try:
        tidied = store.read().tidied
    except LabError as error:
        raise LabError(f"{path} was left as it is. {error}") from None
    if tidied:
        print(f"{path}: {', '.join(tidied)}.", file=sys.stderr)
    return store


def _chat(args: argparse.Namespace) -> int:
    names = ("provider", "model", "summary_model", "max_turns", "refresh_every", "session_id")
    config = load_config({name.upper(): getattr(args, name) for name in names})
    settings = _settings(args, config)
    store = _open(args.memory) if args.memory else Snapshot()
    return chat(Conversation(responder_for(config), settings, store), config.session_id, as_json=args.json)


def _settings(args: argparse.Namespace, config: Config) -> Settings:
    if args.max_turns is not None and args.max_messages is not None:
        raise LabError("Give --max-turns or --max-messages, not both.")
    sized_otherwise = args.max_turns is None and (args.max_messages, args.max_tokens) != (None, None)
    return Settings(
        strategy=args.strategy,
        max_turns=None if sized_otherwise else config.max_turns,
        max_messages=args.max_messages,
        max_tokens=args.max_tokens,
        refresh_every=config.refresh_every,
        long_term=args.memory is not None,
    )
