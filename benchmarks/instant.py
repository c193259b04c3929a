"""How quick the app feels, each figure beside a bare baseline in the same run. It needs Chromium.

python -m benchmarks.instant [click] [stream] [start] [trim] [local]
"""

import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.rig import APP, model_server, streamlit_server
from memory.config import load_config
from memory.conversation import Conversation
from memory.lessons.script import fillers
from memory.models.caches import clear_caches
from memory.models.local import SMOLLM, LocalResponder
from memory.models.quote import QuoteResponder
from memory.sessions.identity import Passes
from memory.sessions.journal import Thread
from memory.sessions.shelf import Shelf, lifetime_of
from memory.settings import Settings
from memory.storage.choice import storage_for

BARE = Path(__file__).parent / "bare" / "app.py"
# Timed inside the page, from the input event to the frame in which `selector` has the text.
TIMER = """([event, selector, text]) => { window.took = new Promise(done => addEventListener(event, () => {
    const start = performance.now();
    const look = () => [...document.querySelectorAll(selector)].some(node => node.textContent.includes(text))
        ? done(performance.now() - start) : requestAnimationFrame(look);
    requestAnimationFrame(look);
}, {once: true, capture: true})) }"""


def chat_of(turns: int) -> Conversation:
    chat = Conversation(QuoteResponder(), Settings(long_term=False))
    for n, line in enumerate(fillers(turns, [])):
        chat.send(f"{line} ({n})")
    return chat


@contextmanager
def opened(
    browser: Browser, script: Path, path: str = "", turns: int = 0, **env: str
) -> Iterator[tuple[Page, float, int]]:
    """The page, the seconds from starting its server to its first paint, and the server's process id."""
    with TemporaryDirectory() as home, browser.new_context(viewport={"width": 1280, "height": 720}) as window:
        config = load_config(env := {"PROVIDER": "quote", "MEMORY_HOME": home} | env)
        if turns:
            passes, chat = Passes.of(storage_for(config)), chat_of(turns)
            shelf = Shelf(storage_for(config), "0" * 32, lifetime_of(config))
            shelf.remember("open", shelf.add({"chat": Thread(chat.history, chat.settings)}, "").id)
            window.add_cookies(
                [{"name": passes.cookie_name, "value": passes.issue(shelf.user), "url": "http://127.0.0.1"}]
            )
        page, start = window.new_page(), time.perf_counter()
        with streamlit_server(env, script) as (port, pid):
            page.goto(f"http://127.0.0.1:{port}/{path}")
            page.wait_for_function(
                "document.querySelector('[data-testid=stMain] button, textarea')", timeout=60_000
            )
            seconds = time.perf_counter() - start
            page.wait_for_timeout(1500)
            yield page, seconds, pid


def timed(page: Page, act: Callable[[], object], event: str, selector: str, text: str) -> float:
    page.evaluate(TIMER, [event, selector, text])
    act()
    took = float(page.evaluate("window.took"))
    page.wait_for_timeout(400)
    return took


def click(browser: Browser) -> None:
    def medians(page: Page, selector: str, expected: dict[str, str]) -> dict[str, float]:
        times: dict[str, list[float]] = {name: [] for name in expected}
        for name in [*expected] * 8:
            times[name].append(
                timed(page, page.get_by_role("radio", name=name).click, "click", selector, expected[name])
            )
        return {name: statistics.median(each[1:]) for name, each in times.items()}

    with opened(browser, BARE) as (page, _, _):
        bare = statistics.mean(medians(page, ".shown", {"None": "None", "Trim": "Trim"}).values())
    print(f"A click on a bare page: {bare:.0f} ms")
    for turns in (20, 200, 2000):
        chat = chat_of(turns)
        forks = {
            name.capitalize(): chat.fork(replace(chat.settings, strategy=name))
            for name in ("none", "full", "trim")
        }
        sizes = {name: f"{fork.build_context().tokens:,} of" for name, fork in forks.items()}
        with opened(browser, APP, "short_term", turns) as (page, _, _):
            took = medians(page, ".st-key-panel_tall_context .aside", sizes)
        print(
            f"  {turns:,} turns:",
            ", ".join(f"{name} {ms:.0f} ms ({ms / bare:.1f} times)" for name, ms in took.items()),
        )


def stream(browser: Browser) -> None:
    def median(script: Path, path: str, selector: str) -> float:
        times = []
        with opened(browser, script, path, PROVIDER="openai", OPENAI_BASE_URL=url, OPENAI_API_KEY="none") as (
            page,
            _,
            _,
        ):
            box = page.get_by_test_id("stChatInputTextArea")
            for n in range(9):
                box.fill(f"{n}x")
                times.append(timed(page, lambda: box.press("Enter"), "keydown", selector, f"Re-{n}x"))
                page.wait_for_timeout(1200)
        return statistics.median(times[1:])

    with model_server(lambda messages: f"Re-{messages[-1]}" + " word" * 19, 1.0) as url:
        bare, ours = (
            median(BARE, "?chat=1", "[data-testid=stChatMessage]"),
            median(APP, "short_term", ".reply"),
        )
    print(f"Enter to first text: {ours:.0f} ms, against {bare:.0f} ms bare, {ours / bare:.2f} times")


def start(browser: Browser) -> None:
    SMOLLM.wait()
    times: dict[Path, list[float]] = {BARE: [], APP: []}
    for script in [*times] * 5:
        with opened(browser, script, PROVIDER="local") as (_, seconds, _):
            times[script].append(seconds)
    bare, ours = map(statistics.median, times.values())
    print(f"Start to first paint: {ours:.2f} s, against {bare:.2f} s bare, {ours / bare:.2f} times")


def trim(_: Browser) -> None:
    def median_ms(work: Callable[[], object]) -> float:
        moments = [(work(), time.perf_counter())[1] for _ in range(31)]
        return 1000 * statistics.median(later - earlier for earlier, later in pairwise(moments))

    budget = Settings(max_turns=None, max_tokens=2000, long_term=False)
    short, long = (chat_of(turns).fork(budget) for turns in (100, 10_000))
    small, large = (
        median_ms(lambda: short.build_context("Next?").request()),
        median_ms(lambda: long.build_context("Next?").request()),
    )
    print(
        f"A 2,000-token trim: {large:.3f} ms from 10,000 turns, {small:.3f} ms from 100, {large / small:.2f} times"
    )
    if not find_spec("langchain_core"):
        print("Install langchain-core to compare with its trim_messages.")
        return
    theirs = import_module("langchain_core.messages")
    messages = theirs.convert_to_messages(
        [(m.role, m.text) for turn in long.history.transcript for m in turn.messages]
    )
    options = {
        "max_tokens": 2000,
        "token_counter": theirs.utils.count_tokens_approximately,
        "start_on": "human",
    }
    other = median_ms(lambda: theirs.trim_messages(messages, **options))
    print(f"LangChain's trim_messages: {other:.1f} ms, which is {other / large:.0f} times ours")


def local(browser: Browser) -> None:
    import ctranslate2

    model, generator = SMOLLM.wait(), ctranslate2.Generator(str(SMOLLM.folder), compute_type="int8")
    settings = Settings(instructions="You write long stories.", strategy="none", long_term=False)
    chat, question = Conversation(LocalResponder(), settings), "Tell a long story about a lighthouse."
    prompt, rates = (
        list(model.prompt(chat.build_context(question))),
        {"ours": list[float](), "bare": list[float]()},
    )
    for name, _ in zip(cycle(rates), range(8)):
        clear_caches()
        began = time.perf_counter()
        if name == "ours":
            tokens = chat.send(question).call.usage.output_tokens
        else:
            tokens = len(list(generator.generate_tokens(prompt, max_length=tokens, min_length=tokens)))
        rates[name].append(tokens / (time.perf_counter() - began))
    ours, bare = map(statistics.median, rates.values())
    print(f"Local tokens a second: {ours:.1f}, against {bare:.1f} bare, {ours / bare:.2f} times")
    with opened(browser, APP, PROVIDER="local") as (page, _, pid):
        page.get_by_role("button", name="Play the Secret Code").click()
        page.locator(".verdict").nth(1).wait_for(timeout=120_000)
        print(f"The server with the local model: {psutil.Process(pid).memory_info().rss / 1e9:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (click, stream, start, trim, local)}
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for chosen in sys.argv[1:] or parts:
            parts[chosen](chromium)
