"""python -m memory class: serve a room, see what it has used, and clear up
afterwards.
"""

import argparse
import ipaddress
import os
import sys

from memory.cli.serving import public_options, run_app, run_replicas
from memory.config import Config, load_config
from memory.errors import LabError
from memory.runtime.classroom import allowance, host
from memory.runtime.classroom.identity import Passes
from memory.runtime.classroom.joining import join_code
from memory.saving.storage.choice import storage_for


def add_commands(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser(
        "serve", help="serve the room; further options go to Streamlit"
    ).add_argument("--replicas", type=int, default=1, metavar="N", help="processes")
    actions.add_parser(
        "usage", help="each student's sessions, turns and tokens, with no chat text"
    )
    actions.add_parser("renew", help="give everyone their whole allowance again")
    wipe = actions.add_parser(
        "wipe", help="delete every session, fact and allowance, and the join code"
    )
    wipe.add_argument("--yes", action="store_true", help="do not ask first")


def run(args: argparse.Namespace) -> int:
    config = load_config({"CLASS_MODE": "1"})
    storage = storage_for(config)
    if args.action == "serve":
        return _serve(config, args.for_streamlit, args.replicas)
    if args.action == "usage":
        print(host.usage(config, storage))
    elif args.action == "renew":
        storage.write({}, drop=[allowance.KEY])
        print("Every allowance is whole again.")
    else:
        what = (
            "everyone's sessions, facts and progress in "
            f"{'Redis' if config.redis_url else config.home}"
        )
        if not (
            args.yes
            or (
                sys.stdin.isatty()
                and input(f"Delete {what}? Type yes: ").strip().lower() == "yes"
            )
        ):
            raise LabError(f"Nothing was deleted. With --yes, this deletes {what}.")
        host.wipe(config, storage)
        print(f"Deleted {what}.")
    return 0


def _serve(config: Config, options: list[str], replicas: int = 1) -> int:
    from memory.models.providers import responder_for

    if config.provider == "openai":
        # A bad key or address is the instructor's to hear of, and not the class's.
        responder_for(config)
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    address, port = (
        os.environ.get(f"STREAMLIT_SERVER_{name}") for name in ("ADDRESS", "PORT")
    )
    parser.add_argument(
        "--server.address", dest="address", default=address or "0.0.0.0"
    )
    parser.add_argument("--server.port", dest="port", default=port or "8501")
    server, rest = parser.parse_known_args(options)
    if not (server.port.isdecimal() and 1 <= replicas <= 32):
        raise LabError("The port must be a number, and --replicas from 1 to 32.")
    storage = storage_for(config)
    links = (
        [config.public_url]
        if config.public_url
        else room_links(server.address, server.port)
    )
    room = f"{links[0]}/room?key={Passes.of(storage).instructor_key}"
    lines = [f"  Link:       {link}" for link in links]
    lines += [f"  Join code:  {join_code(config, storage)}", f"  Yours only: {room}"]
    print("", *lines, "", "Press Ctrl+C to stop.", sep="\n", flush=True)

    usual = {"server.address": server.address, "server.headless": "true"}
    usual["logger.hideWelcomeMessage"] = "true"  # It would print a different link.
    flags = [f"--{name}={value}" for name, value in usual.items()]
    flags += [*public_options(config.public_url), *rest]
    os.environ["CLASS_MODE"] = "1"
    if replicas > 1:
        return run_replicas(flags, server.address, int(server.port), replicas)
    return run_app([f"--server.port={server.port}", *flags])


def room_links(address: str, port: str) -> list[str]:
    """On every interface, there is a link for each network that this computer is on."""
    hosts = [address]
    if address in ("0.0.0.0", "::"):
        import psutil

        up = [name for name, state in psutil.net_if_stats().items() if state.isup]
        found = [
            a.address
            for name in up
            for a in psutil.net_if_addrs().get(name, ())
            if a.family.name == "AF_INET"
        ]
        usable = [
            ip
            for ip in map(ipaddress.ip_address, found)
            if not (ip.is_loopback or ip.is_link_local)
        ]
        hosts = [str(ip) for ip in usable] or ["localhost"]
    return [f"http://{f'[{name}]' if ':' in name else name}:{port}" for name in hosts]
