"""How much of this computer the process may use, and whether llama.cpp runs on it."""

import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# On Linux, a container's limits are those of its control groups.
OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
TRIAL = "import xllamacpp; xllamacpp.get_device_info()"
ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # The second is Windows's code.


def memory() -> int:
    """In bytes. It is not what is free just now, so every start chooses alike."""
    files = (
        *_in_groups("", "memory.max"),
        *_in_groups("memory", "memory.limit_in_bytes"),
    )
    limits = [int(text) for text in files if text.isdecimal()]
    return min([int(psutil.virtual_memory().total), *limits])


def cores() -> int:
    """A second thread on the same core would only slow the model down."""
    counts = [psutil.cpu_count(logical=False) or 2]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))

    quotas = [text.split() for text in _in_groups("", "cpu.max")]
    older = (_in_groups("cpu", f"cpu.cfs_{name}_us") for name in ("quota", "period"))
    for quota, period in (*quotas, *zip(*older, strict=False)):
        if quota.isdecimal():  # Or else it is "max" or -1, which mean no limit.
            counts.append(math.floor(int(quota) / int(period)))
    return max(1, min(counts))


def why_llama_cannot_run() -> str:
    """Or "" if it can. It is tried in another process, because a failure ends that."""
    trial = subprocess.run([sys.executable, "-P", "-c", TRIAL], capture_output=True)
    if not trial.returncode:
        return ""
    if trial.returncode in ILLEGAL_INSTRUCTION:
        return "Its processor lacks instructions that llama.cpp needs, such as AVX2."

    said = trial.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2][:160]
    if said.startswith("ModuleNotFoundError"):
        return "xllamacpp is not installed, and may have no build for this computer."
    problem = f"llama.cpp did not start ({said or f'exit code {trial.returncode}'})."
    if sys.platform == "win32":
        problem += " Install the newest Microsoft Visual C++ Redistributable."
    return problem


def _in_groups(controller: str, name: str) -> Iterator[str]:
    """That file of our group and of each group above it. Version 2 has no controller."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                for each in (group, *group.parents):
                    with suppress(OSError):
                        yield (GROUPS / controller / each / name).read_text().strip()
