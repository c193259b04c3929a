"""Each page, terminal command and library call, at a usual size and at ten times that.

python -m benchmarks.everyday [pages] [terminal] [library]

The responder is Quote, so that the times are the app's own and not a model's.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.instant import AT_REST, CLICKED, opened
from memory import Conversation, Settings, load_responder
from memory.runtime.script import fillers
from pages.shell.navigation import PAGES

SIZES = (30, 300, 3000)  # In turns, or in facts.
Times = Iterator[tuple[str, float]]


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def lines_of(turns: int) -> list[str]:
    return [f"{line} ({n})" for n, line in enumerate(fillers(turns, []))]


def load(page: Page, url: str) -> None:
    page.goto(url)
    page.locator("[data-testid=stMain] button").first.wait_for()
    page.locator(AT_REST).wait_for()


def pages_with(browser: Browser, turns: int) -> Times:
    with opened(browser, "ours", turns=turns) as app:
        address = app.page.url
        for name in PAGES:
            path = "" if name == "overview" else name
            yield f"/{path}", seconds(partial(load, app.page, address + path), runs=3)


def command(home: Path, words: Sequence[str], lines: Sequence[str] = ()) -> float:
    run = partial(
        subprocess.run,
        [sys.executable, "-m", "memory", *words],
        input="\n".join(lines),
        env=os.environ | {"MEMORY_HOME": str(home), "PROVIDER": "quote"},
        capture_output=True,
        text=True,
        check=True,
    )
    return seconds(run)


def terminal(size: int) -> Times:
    with TemporaryDirectory() as folder:
        home, lines = Path(folder), lines_of(size)
        chat = ["chat", "--session-id", "long"]
        yield "chat, all of the turns", command(home, chat, lines)
        for line in ("/state", "/strategy summarize", "/audit planet", "/erase planet"):
            yield f"resume, and {line}", command(home, chat, [line])

        facts = home / "facts.json"
        facts.write_text(json.dumps({f"box_{n}": f"crate {n}" for n in range(size)}))
        yield "facts", command(home, ["facts", str(facts)])
        with_facts = ["chat", "--memory", str(facts)]
        yield "chat --memory, one turn", command(home, with_facts, ["I live in Riga."])

        log = home / "log.txt"
        log.write_text("".join(f"User: {line}\nAssistant: OK.\n" for line in lines))
        question = ["--question", "Which planet was it? => planet"]
        yield "replay", command(home, ["replay", str(log), *question])


def library(turns: int) -> Times:
    chat = Conversation(load_responder("quote"), Settings(long_term=False))
    for line in lines_of(turns):
        chat.send(line)

    for strategy in CLICKED:
        fork = chat.fork(Settings(strategy=strategy, long_term=False))
        send = partial(fork.send, "Which planet did we talk about?")
        yield f"the first send under {strategy}", seconds(send)
        yield f"a later send under {strategy}", seconds(send, runs=5)


def report(title: str, measure: Callable[[int], Times]) -> None:
    columns = [dict(measure(size)) for size in SIZES]
    print(f"{title:34}", *(f"{size:>9,}" for size in SIZES), "  times the one before")
    for name in columns[0]:
        row = [column[name] for column in columns]
        growth = ", ".join(f"{b / a:.1f}" for a, b in pairwise(row))
        print(f"  {name:32}", *(f"{1000 * x:6.1f} ms" for x in row), f"  {growth}")


def main(parts: list[str]) -> None:
    if "pages" in parts:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium-headless-shell"),
                args=["--disable-background-networking"],
            )
            report("Loading a page", partial(pages_with, browser))
    if "terminal" in parts:
        report("The terminal", terminal)
    if "library" in parts:
        report("The library", library)


if __name__ == "__main__":
    main(sys.argv[1:] or ["pages", "terminal", "library"])
