"""Replay's peak memory, as a multiple of the file's size. Each file has its own process.

python -m benchmarks.replay_memory [MEGABYTES]
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memory.errors import LabError
from memory.labs.replay.loading import conversations_in

ROLES = ("user", "assistant")


def message(n: int, words: int = 500) -> dict[str, str]:
    """One emoji makes Python keep a whole text at four bytes a character."""
    text = f"Message {n}. {'some, word ' * (words // 2)}{'😀' * (n % 20 == 0)}"
    return {"role": ROLES[n % 2], "content": text}


def chatgpt(n: int) -> dict[str, Any]:
    def node(i: int) -> dict[str, Any]:
        content = {"content_type": "text", "parts": [message(i, 40)["content"]]}
        said = {"author": {"role": ROLES[i % 2]}, "content": content, "metadata": {}}
        return {"id": str(i), "parent": str(i - 1), "children": [], "message": said}

    return {"title": f"Chat {n}", "mapping": {str(i): node(i) for i in range(40)}}


def as_json(make: Callable[[int], object]) -> Callable[[int], str]:
    return lambda n: json.dumps(make(n), ensure_ascii=False)


def call(n: int) -> dict[str, Any]:
    return {"messages": [message(2 * n)], "choices": [{"message": message(1)}]}


# For each: its start, a piece, what goes between two, and its end.
SHAPES: dict[str, tuple[str, Callable[[int], str], str, str]] = {
    "A ChatGPT export": ("[", as_json(chatgpt), ",", "]"),
    "One message a line": ("", as_json(message), "\n", ""),
    "One conversation": ('{"messages": [', as_json(message), ",", "]}"),
    "An API's log": ("", as_json(call), "\n", ""),
    "Pasted text": ("", lambda n: "{role}: {content}".format(**message(n)), "\n", ""),
    "Tiny messages": ("[", as_json(lambda n: message(n, 0)), ",", "]"),
    "Empty lists": ('{"messages": [', lambda n: "[]," * 1000 + "[]", ",", "]}"),
}


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def measure(path: Path) -> None:
    before, started = peak_bytes(), time.perf_counter()
    try:
        result = conversations_in(path.read_bytes())[0].read().contents
    except LabError as error:
        result = f"refused: {error}"
    times = (peak_bytes() - before) / path.stat().st_size
    print(f"{times:.1f} times, in {time.perf_counter() - started:.0f} s; {result}")


def main(megabytes: int = 199) -> None:
    for name, (start, piece, between, end) in SHAPES.items():
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "log")).open("wb") as file:
                file.write((start + piece(n := 0)).encode())
                while file.tell() < megabytes * 10**6:
                    file.write((between + piece(n := n + 1)).encode())
                file.write(end.encode())
            print(f"{name}: ", end="", flush=True)
            subprocess.run([sys.executable, "-m", __spec__.name, path], check=True)


if __name__ == "__main__":
    if sys.argv[1:] and not sys.argv[1].isdigit():
        measure(Path(sys.argv[1]))
    else:
        main(*map(int, sys.argv[1:]))
