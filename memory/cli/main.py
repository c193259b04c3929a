"""python -m memory: the options, and the way from them to a conversation."""

import argparse
import io
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from memory.cli import classroom, replay, sandbox
from memory.cli.chat import chat
from memory.cli.saving import SavedChat
from memory.cli.strategy_file import is_a_strategy_file, read_strategy
from memory.cli.terminal import aside, write
from memory.config import PROVIDERS, Config, load_config
from memory.conversation import Conversation
from memory.errors import LabError, prefixed
from memory.history import History
from memory.long_term.facts import current, utc_now
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.records import dump, to_record
from memory.long_term.in_mem0.place import InMem0
from memory.long_term.store import Snapshot, Store
from memory.models.providers import responder_for
from memory.runtime.script import WINDOW
from memory.saving.journal import ChatState
from memory.saving.session_store import TERMINAL
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES

_NUMBERS = {  # Each is a setting, and a flag.
    "max_turns": "the window, in turns (default: 2)",
    "max_messages": "the window, in messages",
    "max_steps": "the window, in an agent's steps",
    "max_tokens": "a budget for the whole request; alone, it sizes the window",
    "keep_results": "clear all older tool results",
    "refresh_every": "turns between refreshes of the summary (default: 2)",
}
_PROVIDERS = ("auto", *PROVIDERS)


def main(argv: list[str] | None = None, prog: str = "python -m memory") -> int:
    parser = _parser(prog)
    args, unknown = parser.parse_known_args(argv)
    args.for_streamlit = unknown
    if args.for_streamlit and getattr(args, "action", "") != "serve":
        parser.error(f"unrecognized arguments: {' '.join(unknown)!r}")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return int(args.run(args))
    except LabError as error:
        aside(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _parser(prog: str) -> argparse.ArgumentParser:
    about = "Memory Lab in the terminal. By itself, memory-lab starts the app."
    parser = argparse.ArgumentParser(prog=prog, description=about)
    commands = parser.add_subparsers(dest="command", required=True)
    of = {}
    for name, run, purpose in (
        ("chat", _chat, "chat, one message a line from standard input"),
        ("replay", _chat, "ask a file's questions of its conversation"),
        ("facts", _print_facts, "print a memory file's current facts"),
        ("notebook", _print_notebook, "print a lesson as a Jupyter notebook"),
        ("pack", _pack, "copy the models into a folder, for a room with no network"),
        ("check", _check, "fetch the models and try everything, before a class"),
        ("sandbox", sandbox.run, "review a case with a real SandboxAgent"),
        ("class", classroom.run, "serve a class, and look after its data"),
    ):
        of[name] = commands.add_parser(name, help=purpose)
        of[name].set_defaults(run=run)
    _add_chat_options(of["chat"])
    _add_chat_options(of["replay"])
    replay.add_options(of["replay"])
    of["facts"].add_argument("file", type=Path)
    of["notebook"].add_argument("lesson", help="its number or its name")
    of["pack"].add_argument("folder", type=Path)
    of["check"].add_argument("--provider", choices=_PROVIDERS, help="the one to try")
    sandbox.add_options(of["sandbox"])
    classroom.add_commands(of["class"])
    return parser


def _add_chat_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    past = f"what to send of the past: {', '.join(ALL_STRATEGIES)} (default: trim)"
    add("--strategy", type=_strategy, metavar="NAME | FILE.py", help=past)
    for name, about in _NUMBERS.items():
        add(f"--{name.replace('_', '-')}", type=int, metavar="N", help=about)
    add("--provider", choices=_PROVIDERS, help="what answers (default: auto)")
    add("--model", metavar="NAME", help="the openai responder's model")
    add("--summary-model", metavar="NAME", help="its model for summaries")
    in_a_file = "keep long-term memory in this file"
    add("--memory", type=Path, metavar="FILE", help=in_a_file)
    add("--store", choices=("json", "mem0"), help="keep it in Mem0")
    add("--session-id", metavar="ID", help="save the chat under this id, or resume it")
    add("--json", action="store_true", help="print one JSON object a line")


def _strategy(name: str) -> str:
    if name not in ALL_STRATEGIES and not is_a_strategy_file(name):
        choices = f"choose from {', '.join(ALL_STRATEGIES)}, FILE.py"
        raise argparse.ArgumentTypeError(f"invalid choice: {name!r} ({choices})")
    return name


def _print_notebook(args: argparse.Namespace) -> int:
    from memory.activities.course import jupyter, loading

    lessons, mistakes = loading.load_lessons(load_config().home)
    if not (lesson := loading.find_lesson(lessons, args.lesson)):
        wrong = f"There is no lesson “{args.lesson}”. Choose from {', '.join(lessons)}."
        raise LabError("\n".join([wrong, *mistakes]))
    print(jupyter.notebook_of(lesson))
    return 0


def _check(args: argparse.Namespace) -> int:
    from memory.activities.readiness import check

    problems = 0
    config = load_config({"PROVIDER": args.provider})
    for good, line in check(config, _progress_bar):
        problems += not good
        write(f"{line}\n")
    print("Not ready: see the lines marked ✗." if problems else "Ready for class.")
    return int(problems > 0)


def _progress_bar(stage: str, fraction: float) -> None:
    done = round(20 * fraction)
    aside(f"[{'#' * done:20}] {stage}" if fraction else stage)


def _pack(args: argparse.Namespace) -> int:
    from memory.models.download import Download
    from memory.models.embeddings import MINILM
    from memory.models.local import catalog, kept_answers, sizes

    # A computer that is short of memory takes the small one.
    chosen = catalog.full_name(load_config().local_model)
    if Path(chosen).is_absolute():
        raise LabError(f"LOCAL_MODEL is a file already. Copy {chosen} yourself.")
    packed: list[Download[Any]] = [*map(catalog.download_of, {chosen, sizes.SMALL})]
    try:
        for model in (MINILM, *packed):
            aside(f"Packing {model.name}")
            model.pack(args.folder)
        kept_answers.pack(args.folder)
    except OSError as error:
        raise LabError(f"{args.folder}: {error.strerror or error}.") from None
    write(f"On each computer, set MODELS_FOLDER to its copy of {args.folder}\n")
    return 0


def _print_facts(args: argparse.Namespace) -> int:
    if not (path := args.file).exists():
        raise LabError(f"{path}: there is no such file.")
    print(dump([to_record(fact) for fact in current(_open(path).load(), utc_now())]))
    return 0


def _open(path: Path) -> FactFile:
    store = FactFile(path)
    with prefixed(f"{path} was left as it is."):
        reading = store.read()
    if reading.doubt:
        aside(f"{path}: {reading.doubt}")
    if reading.tidied:
        aside(f"{path}: {', '.join(reading.tidied)}.")
    return store


def _chat(args: argparse.Namespace) -> int:
    names = ["provider", "model", "summary_model", "max_turns", "refresh_every"]
    names += ["session_id", "store"]
    config = load_config({name.upper(): getattr(args, name) for name in names})
    store = _store(args, config)
    responder = responder_for(config)  # Before the session, whose requests it counts.
    is_saved = config.session_id and args.command == "chat"
    session = SavedChat(config) if is_saved else None
    usual = Settings(max_turns=config.max_turns, refresh_every=config.refresh_every)
    start = (session and session.saved) or ChatState(History(), usual)
    settings = _with_flags(start.settings, args, store)
    store.ledger.changes = start.changes
    conversation = Conversation(responder, settings, store, start.history)
    if args.command == "replay":
        return replay.replay(conversation, args)
    return chat(conversation, session, as_json=args.json)


def _store(args: argparse.Namespace, config: Config) -> Store:
    if args.memory and args.store == "mem0":
        raise LabError("Give --memory FILE or --store mem0, not both.")
    if args.memory:
        return _open(args.memory)
    if args.store == "json":
        raise LabError("Say which file, with --memory FILE.")
    if not args.store:
        return Snapshot()
    store = FactFile(InMem0(config, TERMINAL))
    store.load()  # A fault is told now, and not with each message.
    return store


def _with_flags(settings: Settings, args: argparse.Namespace, store: Store) -> Settings:
    if args.max_turns is not None and args.max_messages is not None:
        raise LabError("Give --max-turns or --max-messages, not both.")
    flags = {name: getattr(args, name) for name in ("strategy", *_NUMBERS)}
    given = {name: value for name, value in flags.items() if value is not None}
    if is_a_strategy_file(args.strategy or ""):
        given |= {"strategy": "mine", "code": read_strategy(args.strategy)}
    # These replace a saved window whole.
    if given.keys() & WINDOW:
        given = dict.fromkeys(WINDOW) | given
    return replace(settings, long_term=isinstance(store, FactFile), **given)
