"""Which libraries have no wheel, for each Python and kind of computer. It needs uv.

python .ci/wheels.py [PYTHON ...]

It fails if one that the app cannot do without is among them.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from run import requirements

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
COMPUTERS = {  # uv's name, and the version of macOS.
    "Windows, Intel": ("x86_64-pc-windows-msvc", ""),
    "macOS 12, Intel": ("x86_64-apple-darwin", "12.0"),
    "macOS 13, Intel": ("x86_64-apple-darwin", "13.0"),
    "macOS 14, Arm": ("aarch64-apple-darwin", "14.0"),
    "Linux, Intel": ("x86_64-manylinux_2_28", ""),
    "Linux, Arm": ("aarch64-manylinux_2_28", ""),
}


def lacking(python: str, computer: str, wanted: list[str]) -> list[str]:
    platform, macos = COMPUTERS[computer]
    command = ["uv", "pip", "compile", "-q", "--only-binary=:all:", "-"]
    command += [f"--python-version={python}", f"--python-platform={platform}"]
    env = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    text = "\n".join(wanted)
    done = subprocess.run(command, input=text, env=env, text=True, capture_output=True)
    if not done.returncode:
        return []
    if "No solution found" not in done.stderr:
        sys.exit(done.stderr)
    half = len(wanted) // 2
    halves = (wanted[:half], wanted[half:]) if half else ()
    return [x for each in halves for x in lacking(python, computer, each)] or wanted


def report(place: tuple[str, str]) -> bool:
    needed, optional = (lacking(*place, wanted) for wanted in requirements())
    missing = [f"NEEDED: {each}" for each in needed] + optional
    print(f"{' on '.join(place)}: {' '.join(missing) or 'all there'}", flush=True)
    return not needed


if __name__ == "__main__":
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(report, product(sys.argv[1:] or PYTHONS, COMPUTERS)))
    sys.exit(not all(found))
