"""python -m memory class: serve a room, see what it has used, and clear up after."""

import argparse
import ipaddress
import os
import sys

from memory.cli.serving import public_options, run_app, run_replicas
from memory.config import Config, load_config
from memory.errors import LabError
from memory.runtime.classroom import allowance, host
from memory.runtime.classroom.identity import Passes, join_code
from memory.saving.storage.choice import storage_for


def add_commands(parser: argparse.ArgumentParser) -> None:
    add = parser.add_subparsers(dest="action", required=True).add_parser
    serve = add("serve", help="serve the room; further options go to Streamlit")
    serve.add_argument("--replicas", type=int, default=1, metavar="N", help="processes")
    add("usage", help="each student's sessions, turns and tokens, with no chat text")
    add("renew", help="give everyone their whole allowance again")
    about = "delete every session, fact and allowance, and the join code"
    wipe = add("wipe", help=about)
    wipe.add_argument("--yes", action="store_true", help="do not ask first")


def run(args: argparse.Namespace) -> int:
    config = load_config({"CLASS_MODE": "1"})
    storage = storage_for(config)
    if args.action == "serve":
        return _serve(config, args.for_streamlit, args.replicas)
    if args.action == "usage":
        print(host.usage(config, storage))
    elif args.action == "renew":
        allowance.renew(storage)
        print("Every allowance is whole again.")
    else:
        where = "Redis" if config.redis_url else config.home
        what = f"everyone's sessions, facts and progress in {where}"
        if not (args.yes or _agrees(f"Delete {what}?")):
            raise LabError(f"Nothing was deleted. With --yes, this deletes {what}.")
        links = (storage.get("installation", "links") or "").split()
        host.wipe(config, storage)
        print(f"Deleted {what}.")
        if links:
            print("The old join code and your old link no longer work. Use these:")
            _announce(config, links)
    return 0


def _serve(config: Config, options: list[str], replicas: int) -> int:
    from memory.models.providers import responder_for

    if config.provider == "openai":
        # A bad key or address is the instructor's to hear of, and not the class's.
        responder_for(config)
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name, default in (("address", "0.0.0.0"), ("port", "8501")):
        default = os.environ.get(f"STREAMLIT_SERVER_{name.upper()}") or default
        parser.add_argument(f"--server.{name}", dest=name, default=default)
    server, rest = parser.parse_known_args(options)
    if not (server.port.isdecimal() and 1 <= replicas <= 32):
        raise LabError("The port must be a number, and --replicas from 1 to 32.")
    public = config.public_url
    _announce(config, [public] if public else room_links(server.address, server.port))
    print("Press Ctrl+C to stop.", flush=True)
    flags = [f"--server.address={server.address}", "--server.headless=true"]
    flags.append("--logger.hideWelcomeMessage=true")  # It would print a different link.
    flags += [*public_options(config.public_url), *rest]
    os.environ["CLASS_MODE"] = "1"
    if replicas > 1:
        return run_replicas(flags, server.address, int(server.port), replicas)
    return run_app([f"--server.port={server.port}", *flags])


def _announce(config: Config, links: list[str]) -> None:
    storage = storage_for(config)
    storage.write({"installation": {"links": " ".join(links)}})
    room = f"{links[0]}/room?key={Passes.of(storage).instructor_key}"
    lines = [f"  Link:       {link}" for link in links]
    lines += [f"  Join code:  {join_code(config, storage)}", f"  Yours only: {room}"]
    print("", *lines, "", sep="\n")


def room_links(address: str, port: str) -> list[str]:
    """On every interface, there is a link for each network that this computer is on."""
    hosts = [address]
    if address in ("0.0.0.0", "::"):
        import psutil

        up = [name for name, state in psutil.net_if_stats().items() if state.isup]
        found = [each for name in up for each in psutil.net_if_addrs().get(name, ())]
        ipv4 = [each.address for each in found if each.family.name == "AF_INET"]
        ips = map(ipaddress.ip_address, ipv4)
        usable = [str(ip) for ip in ips if not (ip.is_loopback or ip.is_link_local)]
        hosts = usable or ["localhost"]
    return [f"http://{f'[{name}]' if ':' in name else name}:{port}" for name in hosts]


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    return input(f"{question} Type yes: ").strip().lower() == "yes"
