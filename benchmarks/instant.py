"""How quick the app feels in Chromium, beside a bare Streamlit page in the same run.

python -m benchmarks.instant [click] [drag] [own] [stream] [start] [size]
"""

import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.engine import chat_of
from benchmarks.local_model import fetch_model
from benchmarks.rig import APP, model_server, streamlit_server
from memory.activities.course.challenges import scoring
from memory.config import load_config
from memory.runtime.classroom.identity import Passes
from memory.saving.journal import ChatState
from memory.saving.session_store import SessionStore, lifetime_of
from memory.saving.storage.choice import storage_for
from memory.short_term.own.strategy import EXAMPLES

CLICKED = ("none", "full", "trim", "summarize", "retrieve")
BARE = Path(__file__).parent / "bare" / "app.py"
# "stock" is Streamlit as it is installed. "tuned" is the same bare page with our
# .streamlit/config.toml.
BASELINES = ("stock", "tuned")
AT_REST = '[data-test-script-state="notRunning"]'
PANEL = [".picture .head .total", ".picture .request"]
# Timed inside the page, from the input event: to the frame in which every selector has
# changed and has the text, and then to the frame in which the script has finished.
TIMER = """([event, selectors, text, atRest]) => {
    const read = selector => [...document.querySelectorAll(selector)].map(node => node.textContent).join();
    const before = selectors.map(read);
    const until = holds => new Promise(done => {
        const look = () => holds() ? done(performance.now()) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    });
    window.took = new Promise((done, fail) => addEventListener(event, async () => {
        setTimeout(() => fail(`Nothing changed in ${selectors}.`), 20000);
        const start = performance.now();
        const shown = await until(() => selectors.map(read).every((now, i) => now !== before[i] && now.includes(text)));
        const whole = document.querySelector(atRest) ? shown : await until(() => document.querySelector(atRest));
        done([shown - start, whole - start]);
    }, {once: true, capture: true}));
}"""


@dataclass(frozen=True)
class Opened:
    page: Page
    seconds: float  # From starting the server to the first paint.
    pid: int


@contextmanager
def opened(
    browser: Browser, which: str, path: str = "", turns: int = 0, **env: str
) -> Iterator[Opened]:
    """`which` is a baseline, or "ours"."""
    with (
        TemporaryDirectory() as home,
        browser.new_context(viewport={"width": 1280, "height": 720}) as window,
    ):
        config = load_config(env := {"PROVIDER": "quote", "MEMORY_HOME": home} | env)
        if turns:
            passes, chat = Passes.of(storage_for(config)), chat_of(turns)
            session_store = SessionStore(
                storage_for(config), "0" * 32, lifetime_of(config)
            )
            session_store.remember(
                "open",
                session_store.add(
                    {"chat": ChatState(chat.history, chat.settings)}, ""
                ).id,
            )
            window.add_cookies(
                [
                    {
                        "name": passes.cookie_name,
                        "value": passes.issue(session_store.user),
                        "url": "http://127.0.0.1",
                    }
                ]
            )
        page, began = window.new_page(), time.perf_counter()
        script, folder = (
            APP if which == "ours" else BARE,
            Path(home) if which == "stock" else APP.parent,
        )
        with streamlit_server(env, script, folder) as (port, pid):
            page.goto(f"http://127.0.0.1:{port}/{path}")
            page.wait_for_function(
                "document.querySelector('[data-testid=stMain] button, textarea')"
            )
            seconds = time.perf_counter() - began
            page.wait_for_timeout(1500)
            yield Opened(page, seconds, pid)


def timed(
    page: Page,
    act: Callable[[], None],
    event: str,
    selectors: list[str],
    text: str = "",
) -> list[float]:
    page.wait_for_timeout(300)
    page.evaluate(TIMER, [event, selectors, text, AT_REST])
    act()
    took: list[float] = page.evaluate("window.took")
    page.wait_for_timeout(200)
    return took


def choose(page: Page, strategy: str, selectors: list[str]) -> list[float]:
    page.get_by_role("radio", name=strategy).hover()
    page.mouse.down()
    return timed(page, page.mouse.up, "click", selectors)


def against(ours: float, times: dict[str, list[float]], unit: str = "ms") -> str:
    ratios = (
        f"{ours / median(times[name]):.2f} times {name} ({median(times[name]):.3g})"
        for name in BASELINES
    )
    return f"{ours:.3g} {unit}: {', '.join(ratios)}"


def click(browser: Browser) -> None:
    """The pages take turns, so that a busy moment on the machine slows them all."""
    for turns in map(int, os.environ.get("TURNS", "20 200 2000").split()):
        shown: dict[str, list[float]] = defaultdict(list)
        whole: dict[str, list[float]] = defaultdict(list)
        with ExitStack() as stack:
            bare = {
                name: stack.enter_context(opened(browser, name)).page
                for name in BASELINES
            }
            ours = stack.enter_context(
                opened(browser, "ours", "short_term", turns)
            ).page
            choose(ours, "none", PANEL)
            for lap in range(2 + int(os.environ.get("LAPS", 10))):
                # The first laps warm the browser up, and make the summary.
                if lap == 2:
                    shown.clear()
                    whole.clear()
                for strategy in (
                    name for other in CLICKED[1:] for name in (other, "none")
                ):
                    first, last = choose(ours, strategy, PANEL)
                    shown[strategy].append(first)
                    whole[strategy].append(last)
                for name, page in bare.items():
                    shown[name] += [
                        choose(page, strategy, [".shown"])[0]
                        for strategy in ("trim", "none")
                    ]
        print(f"A click on a strategy, at {turns:,} turns")
        for name in CLICKED:
            print(
                f"  {name}: {against(median(shown[name]), shown)}; at rest in "
                f"{median(whole[name]):.0f} ms"
            )


def drag(browser: Browser) -> None:
    """Overview's edge, to the top of the chat and to its foot, until Trim's box changes."""
    times: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        pages = {
            x: stack.enter_context(opened(browser, x)).page
            for x in (*BASELINES, "ours")
        }
        ours = pages.pop("ours")
        ours.get_by_role("button", name="Play the Secret Code").click()
        ours.locator(".verdict").nth(1).wait_for()
        for y, strategy in [(100, "trim"), (700, "none")] * 12:
            ours.locator(".handle").hover()
            ours.mouse.down()
            move = partial(ours.mouse.move, 200, y)
            times["ours"].append(timed(ours, move, "pointermove", [".trim"])[0])
            ours.mouse.up()
            for name, page in pages.items():
                times[name].append(choose(page, strategy, [".shown"])[0])
    print(f"A drag of the window's edge: {against(median(times['ours']), times)}")


def own(browser: Browser) -> None:
    """Run in the editor against a click on Trim, and the time to score a challenge."""
    times: dict[str, list[float]] = defaultdict(list)
    with opened(browser, "ours", "short_term", 200) as app:
        page = app.page
        for n in range(14):
            choose(page, "none", PANEL)
            times["click"].append(choose(page, "trim", PANEL)[0])
            choose(page, "none", PANEL)
            choose(page, "mine", PANEL)
            code = f"def choose(turns, question):\n    return turns[-{n + 3}:]"
            page.get_by_label("Your code, in Python").fill(code)
            page.get_by_role("button", name="Run").hover()
            page.mouse.down()
            times["run"].append(timed(page, page.mouse.up, "click", PANEL)[0])
    run, click = median(times["run"][2:]), median(times["click"][2:])
    print(f"Run at 200 turns: {run:.0f} ms, {run / click:.2f} times a click on Trim")
    for name in scoring.CHALLENGES:
        began = time.perf_counter()
        scoring.ours(name)
        middle = time.perf_counter()
        scoring.attempt(name, EXAMPLES["Keywords"])
        took = time.perf_counter() - middle
        print(f"{name}: {took:.2f} s, {took / (middle - began):.1f} times all of ours")


def stream(browser: Browser) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with (
        model_server(lambda said: f"Re-{said[-1]}" + " word" * 19, 1.0) as url,
        ExitStack() as stack,
    ):
        env = {"PROVIDER": "openai", "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        paths = dict.fromkeys(BASELINES, "?chat=1") | {"ours": "short_term"}
        pages = {
            name: stack.enter_context(opened(browser, name, paths[name], 0, **env)).page
            for name in paths
        }
        for n in range(12):
            for name, page in pages.items():
                page.get_by_test_id("stChatInputTextArea").fill(f"{n}x")
                enter = partial(page.keyboard.press, "Enter")
                first, _ = timed(
                    page,
                    enter,
                    "keydown",
                    ["[data-testid=stChatMessage], .reply"],
                    f"Re-{n}x",
                )
                times[name] += [first] if n >= 2 else []
    print(f"Enter to first text: {against(median(times['ours']), times)}")


def start(browser: Browser) -> None:
    fetch_model()
    times: dict[str, list[float]] = defaultdict(list)
    for name in (*BASELINES, "ours") * 21:
        with opened(browser, name, PROVIDER="local") as app:
            times[name].append(app.seconds)
    print(f"Start to first paint: {against(median(times['ours']), times, 's')}")


def size(browser: Browser) -> None:
    with opened(browser, "ours", PROVIDER="local") as app:
        app.page.get_by_role("button", name="Play the Secret Code").click()
        app.page.locator(".verdict").nth(1).wait_for(timeout=120_000)
        print(
            "The server with the local model: "
            f"{psutil.Process(app.pid).memory_info().rss / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (click, drag, own, stream, start, size)}
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell"),
            args=["--disable-background-networking"],
        )
        for chosen in sys.argv[1:] or parts:
            parts[chosen](chromium)
