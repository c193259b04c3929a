"""The local model that LOCAL_MODEL names: python -m benchmarks.local_model [rate]
[first_word] [questions] [recall]
"""

import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.cases import RECALL, chats
from memory.config import load_config
from memory.conversation import Conversation
from memory.long_term.file.fact_file import FactFile
from memory.models.caches import clear_caches
from memory.models.caller import Caller
from memory.models.local import LocalResponder, catalog
from memory.runtime import saying
from memory.runtime.script import fillers
from memory.runtime.workspace import Workspace
from memory.settings import Settings

TYPING_SECONDS = 8


def loaded() -> LocalResponder:
    responder = LocalResponder(model=load_config().local_model)
    responder.download.wait()
    return responder


def fetch_model() -> None:
    """In another process, so that this one does not hold the model while a server is
    measured.
    """
    subprocess.run(
        [sys.executable, "-c", "from benchmarks.local_model import loaded; loaded()"],
        check=True,
    )


def seconds_for(work: Callable[[], object]) -> float:
    """From an empty cache."""
    clear_caches()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def rate(responder: LocalResponder) -> None:
    """A machine's speed drifts by more than the difference, so each of our runs is set
    against its neighbours.
    """
    import xllamacpp

    params = xllamacpp.CommonParams()
    folder = responder.download.folder
    params.model.path, params.n_ctx, params.verbosity = (
        str(folder / catalog.FILE),
        2048,
        0,
    )
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = psutil.cpu_count(
        logical=False
    )
    params.api_keys = [secrets.token_urlsafe()]  # As installed, it listens on loopback.
    server = xllamacpp.Server(params)
    # So that a reply stops at 64 tokens.
    responder = LocalResponder(256, responder.model)
    settings = Settings(
        instructions="You write long stories.", strategy="none", long_term=False
    )
    chat, question = (
        Conversation(responder, settings),
        "Tell a long story about a lighthouse.",
    )
    prompt = list(responder.download.wait().prompt(chat.build_context(question)))
    request = {
        "prompt": prompt,
        "n_predict": 64,
        "temperature": 0,
        "cache_prompt": False,
    }

    bare, ours = [seconds_for(lambda: server.handle_completions(request))], []
    for _ in range(5):
        ours.append(seconds_for(lambda: chat.send(question)))
        bare.append(seconds_for(lambda: server.handle_completions(request)))
    ratios = [
        sum(around) / 2 / run for run, around in zip(ours, pairwise(bare), strict=True)
    ]
    print(
        f"Tokens a second, reading included: {64 / median(ours):.1f}, against "
        f"{64 / median(bare):.1f} bare"
    )
    print(f"  {median(ratios):.2f} times, from {min(ratios):.2f} to {max(ratios):.2f}")


def first_word(responder: LocalResponder) -> None:
    """A person reads each reply and types for a while, with long-term memory on or off."""
    lines = [line.partition(" => ")[0] for chat in chats("fresh")[:2] for line in chat]
    waits = {}
    for is_on in (False, True):
        clear_caches()
        with TemporaryDirectory() as home:
            store = FactFile(Path(home) / "memory.json")
            workspace = Workspace(load_config(), store, lambda _: responder)
            workspace.chat.change(Settings(long_term=is_on))
            while psutil.Process().cpu_percent(2) > 20:  # It is reading ahead.
                pass
            waits[is_on] = [_first_word(workspace, x) for x in lines if x != "/reset"]
            workspace.chat.wait()
    for average in (median, mean):
        off, on = average(waits[False]), average(waits[True])
        print(
            f"First word, {average.__name__}: {on:.2f} s, {on / off:.2f} times {off:.2f}"
        )


def _first_word(workspace: Workspace, line: str) -> float:
    worker, began = workspace.chat, time.perf_counter()
    turns = len(worker.history.exchanges)
    saying.say(workspace, line)
    while not ((live := worker.live) and live.reply):
        time.sleep(0.01)
    seconds = time.perf_counter() - began
    while len(worker.history.exchanges) == turns:
        time.sleep(0.01)
    time.sleep(TYPING_SECONDS)
    return seconds


def questions(responder: LocalResponder) -> None:
    """Thirty students each ask their own question, one at a time and then together."""

    def ask(question: str) -> None:
        caller = Caller(user=question, lane=hash(question))
        Conversation(responder, caller=caller).send(question)

    def with_threads(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return seconds_for(lambda: list(pool.map(ask, fillers(30, []))))

    alone, together = with_threads(1), with_threads(30)
    print(f"30 questions: {together:.0f} s, {alone / together:.2f} times sooner")


def recall(responder: LocalResponder) -> None:
    """Ten filler turns under summarize, with a window of 2 and a refresh every 2."""
    sent = answered = 0
    for tell, ask, expected in RECALL:
        chat = Conversation(responder, Settings(strategy="summarize", long_term=False))
        last = [chat.send(line) for line in (tell, *fillers(10, []), ask)][-1]
        sent += expected.lower() in last.summary.text.lower()
        answered += (right := expected.lower() in last.turn.reply.lower())
        if not right:
            print(f"  {expected}: {last.turn.reply!r}")
    print(f"recall: in the request {sent}, in the reply {answered}, of {len(RECALL)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, first_word, questions, recall)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen](loaded())
