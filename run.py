"""Set up and start Memory Lab, with nothing but Python 3.11 or newer.

python run.py         start the app; further options go to Streamlit, as in --server.port 8600
python run.py --class serve a whole room, with a link and a join code
python run.py --store mem0   keep facts in Mem0, and install it if need be
python run.py test    run the tests; further options go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ADVICE = (
    "Check the network and the free disk space, then run this again. If pip found no "
    "matching distribution, delete .venv and run this with Python 3.13."
)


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
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the program too.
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
    needed, optional = requirements()
    install("memory-lab", needed)
    for package in optional:  # One by one, as any may have no build.
        install(package.partition(">")[0], [package], is_optional=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras = project["project"]["optional-dependencies"]
    for name in ("redis", "mem0") if testing else extras_in_use():
        install(name, extras[name])
    if testing:
        install("test", project["dependency-groups"]["test"])


def requirements() -> list[list[str]]:
    """The libraries that are needed, and then those that are optional."""
    parts = (ROOT / "requirements.txt").read_text("utf-8").split("# Optional")
    return [[x for x in part.splitlines() if x[:1].isalpha()] for part in parts]


def extras_in_use() -> list[str]:
    """Those that the environment or .env asks for. The app's own reader says which."""
    code = "from memory.config import load_config; print(*load_config().extras)"
    ask = [str(PYTHON), "-c", code]
    return subprocess.run(ask, cwd=ROOT, capture_output=True, text=True).stdout.split()


def install(name: str, packages: list[str], *, is_optional: bool = False) -> None:
    stamp = VENV / f"{name}.stamp"
    digest = hashlib.sha256(" ".join(packages).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing the libraries for {name}, once only ...")
    if pip(packages):
        stamp.write_text(digest)
    elif is_optional:
        print(f"Going on without {name}. {ADVICE}")
    else:
        sys.exit(f"The installation failed. {ADVICE}")


def pip(packages: list[str]) -> bool:
    """Returns whether it worked. It compiles nothing."""
    sys.stdout.flush()
    options = ["--quiet", "--disable-pip-version-check", "--only-binary=:all:"]
    return not subprocess.call([PYTHON, "-m", "pip", "install", *options, *packages])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
