"""What a newcomer waits for, in Chromium on the default model, beside the last release.

The model must be on disk. Each version gets an empty cache folder, on Linux. The
last release needs `pip install beautifulsoup4`.

python -m benchmarks.starting [now] [release]
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.rig import APP, RELEASE, released_app
from memory.models.download import cache_folder
from memory.models.embeddings import MINILM

# It is run.py, with the libraries that are installed already.
RUN = """
import pathlib, sys, run
run.VENV, run.PYTHON = pathlib.Path(sys.prefix), pathlib.Path(sys.executable)
run.install = lambda *_, **__: None
run.main(sys.argv[1:])
"""
MESSAGES = {
    "I work as a beekeeper.": "beekeeper",
    "Can you name a quick lunch? I live in Tartu.": "Tartu",
    "I have a tortoise called Bruno.": "Bruno",
}
IS_SAVED = "word => document.querySelector('.draft-box textarea').value.includes(word)"
Times = dict[str, float]


@contextmanager
def started(app: Path, folder: str) -> Iterator[tuple[str, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        f"--server.port={port}",
        "--server.headless=true",
        "--logger.level=error",
    ]
    env = {"XDG_CACHE_HOME": folder, "MEMORY_HOME": f"{folder}/home-{port}"}
    env |= {"PROVIDER": "local", "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", RUN, *options]
    with subprocess.Popen(
        command, cwd=app.parent, env=os.environ | env, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
        finally:
            process.kill()


def play(page: Page, url: str, since: float) -> tuple[float, float]:
    """The seconds to the first paint, and from a click at once to the verdict."""
    page.goto(url)
    button = page.get_by_role("button", name="Play the Secret Code")
    button.wait_for()
    painted = time.perf_counter()
    button.click()
    page.locator(".verdict").nth(1).wait_for()
    return painted - since, time.perf_counter() - painted


def learn(page: Page, url: str, server: psutil.Process) -> float:
    """Each message is typed when the model is at rest."""
    page.goto(f"{url}/long_term")
    times = []
    for message, word in MESSAGES.items():
        while server.cpu_percent(3) > 20:
            pass
        box = page.get_by_test_id("stChatInputTextArea")
        box.fill(message)
        sent = time.perf_counter()
        box.press("Enter")
        page.wait_for_function(IS_SAVED, arg=word, polling=100)
        times.append(time.perf_counter() - sent)
    return statistics.mean(times)


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(600_000)
    return page


def measure(app: Path, browser: Browser) -> Times:
    times: Times = {}
    with TemporaryDirectory() as folder:
        (cache := Path(folder, "memory-lab")).mkdir()
        for name in ("gguf", MINILM.name):
            (cache / name).symlink_to(cache_folder() / name)
        subprocess.run(
            [sys.executable, "-m", "compileall", "-q", "memory", "pages"],
            cwd=app.parent,
        )

        page, since = new_page(browser), time.perf_counter()
        with started(app, folder) as (url, server):
            _, times["Play to the verdict, at a first start"] = play(page, url, since)
            page.close()
            page = new_page(browser)
            times["A message until its fact is saved"] = learn(page, url, server)
            page.close()

        page, since = new_page(browser), time.perf_counter()
        with started(app, folder) as (url, _):
            paint, verdict = play(page, url, since)
            times["Play to the verdict, at a later start"] = verdict
            times["Start to the first paint"] = paint
            page.close()
    return times


def main(versions: list[str]) -> None:
    with released_app() as release, sync_playwright() as playwright:
        path = shutil.which("chromium-headless-shell")
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        now = measure(APP, browser) if "now" in versions else {}
        then = measure(release, browser) if "release" in versions else {}

    for name in now or then:
        line = f"{name}: {(now or then)[name]:.1f} s"
        if now and then:
            line += f", {now[name] / then[name]:.2f} of {RELEASE}'s {then[name]:.1f} s"
        print(line)


if __name__ == "__main__":
    main(sys.argv[1:] or ["now", "release"])
