"""Set up and start Memory Lab, with nothing but Python 3.11 or newer.

python run.py         start the app; further options go to Streamlit, as in --server.port 8600
python run.py --class serve a whole room, with a link and a join code
python run.py --store mem0   keep facts in Mem0, and install it if need be
python run.py test    run the tests; further options go to pytest
"""

import hashlib
import os
import re
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(args: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (This is the one file that an older Python may run.)
        sys.exit(
            "Memory Lab needs Python 3.11 or newer, and this is "
            f"{sys.version.split()[0]}."
        )
    if args[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = args[:1] == ["test"]
    if "--store" in args[:-1]:
        at = args.index("--store")
        os.environ["STORE"], args = args[at + 1], args[:at] + args[at + 2 :]
    if args and not testing and not args[0].startswith("-"):
        sys.exit(f"There is no command {args[0]!r}.\n\n{__doc__}")
    prepare(testing)
    tests = ["pytest", "-n", "auto", "--maxprocesses=4", "--dist=worksteal", *args[1:]]
    command = tests if testing else ["memory.cli.launch", *args]
    os.chdir(ROOT)
    if os.name != "nt":  # Become the program, so that stopping this process stops it.
        os.execv(PYTHON, [str(PYTHON), "-m", *command])
    return subprocess.call([PYTHON, "-m", *command])


def prepare(testing: bool) -> None:
    """Install what is missing.

    A stamp of the requirements makes the second time instant.
    """
    import tomllib

    if not PYTHON.exists() or not any(VENV.glob("*/pip*")):
        print("Creating .venv ...", flush=True)
        try:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(
                f"Could not create {VENV}: {error}\nOn Debian or Ubuntu, install "
                "python3-venv first."
            )
    install("app", *requirements())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    dotenv = (
        (ROOT / ".env").read_bytes().replace(b"\0", b"")
        if (ROOT / ".env").is_file()
        else b""
    )
    wanted = {
        "redis": os.environ.get("REDIS_URL")
        or re.search(rb"(?m)^[^#\n]*REDIS_URL", dotenv),
        "mem0": os.environ.get("STORE", "").lower() == "mem0"
        or re.search(rb"(?mi)^[^#\n]*STORE\W+mem0", dotenv),
    }
    for name in (name for name in wanted if testing or wanted[name]):
        extra = project["project"]["optional-dependencies"][name]
        install(name, extra)
    if testing:
        install("test", project["dependency-groups"]["test"])


def requirements() -> tuple[list[str], list[str]]:
    """Those that the app needs, and those that it can do without."""
    parts = (ROOT / "requirements.txt").read_text("utf-8").split("# Optional")
    needed, optional = (re.findall(r"(?m)^\w[^;\n]*", part) for part in parts)
    return needed, optional


def install(name: str, needed: list[str], optional: Sequence[str] = ()) -> None:
    stamp = VENV / f"{name}.stamp"
    digest = hashlib.sha256(" ".join([*needed, *optional]).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing the {name} libraries, once only. This takes a minute or two ...")
    if problem := pip([*needed, *optional]):
        problem = pip(needed) if optional else problem
        if problem:
            sys.exit(f"{problem}\nThe installation failed. {advice(problem)}")
        for each in optional:
            if problem := pip([each]):
                print(f"Going on without {each}. {advice(problem)}")
                digest = digest if lacks_a_wheel(problem) else "try again next time"
    stamp.write_text(digest)


def pip(wanted: list[str]) -> str:
    """Returns pip's complaint, or "". It compiles nothing."""
    sys.stdout.flush()
    options = ["--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    command = [str(PYTHON), "-m", "pip", "install", *options, *wanted]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    return (done.stderr or "pip failed.") if done.returncode else ""


def lacks_a_wheel(problem: str) -> bool:
    """pip says "No matching distribution" with no network too, but after retrying."""
    is_missing = re.search("No matching distribution|ResolutionImpossible", problem)
    return bool(is_missing) and not re.search("Retrying|Could not fetch URL", problem)


def advice(problem: str) -> str:
    if lacks_a_wheel(problem):
        python = sys.version.split()[0]
        return (
            f"It has no build for Python {python} on this computer. With Python 3.13 "
            "there may be one: delete .venv, and run this with that."
        )
    return "Check the network and the free disk space, then run this again."


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
