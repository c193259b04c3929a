"""The local model that LOCAL_MODEL names: python -m benchmarks.local_model [rate]
[cache] [script] [recall]
"""

import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from statistics import median

from benchmarks.cases import RECALL
from memory.config import load_config
from memory.conversation import Conversation
from memory.models.caches import clear_caches
from memory.models.local import LocalResponder, catalog, slots
from memory.runtime.script import fillers, load_script
from memory.settings import Settings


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


def one_short_reply(responder: LocalResponder) -> float:
    questions = fillers(3, [])
    return median(
        seconds_for(lambda: Conversation(responder).send(questions.pop()))
        for _ in range(3)
    )


def rate(responder: LocalResponder) -> None:
    """A machine's speed drifts by more than the difference, so each of our runs is set
    against its neighbours.
    """
    import psutil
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


def cache(responder: LocalResponder) -> None:
    """Turns 2 and 20 are different questions of one length."""
    chat, lines = Conversation(responder, Settings(strategy="full")), fillers(20, [])
    lines[1], lines[19] = (
        "What is the capital of Kenya?",
        "What is the capital of Chile?",
    )
    waits = [_first_token_seconds(chat, line) for line in lines]
    print(
        f"To the first token: {waits[1]:.2f} s at turn 2, {waits[19]:.2f} at 20, "
        f"{waits[19] / waits[1]:.2f} times"
    )


def _first_token_seconds(chat: Conversation, line: str) -> float:
    began, moments = time.perf_counter(), list[float]()
    chat.send(
        line, lambda piece: moments.append(time.perf_counter()) if piece else None
    )
    return moments[0] - began


def script(responder: LocalResponder) -> None:
    """Both of Overview's lanes."""
    secret_code = load_script("secret_code")
    lanes = [
        Conversation(responder, secret_code.pin(Settings(strategy=name)))
        for name in ("trim", "summarize")
    ]

    def play() -> None:
        for line in secret_code.lines:
            for chat in lanes:
                slots.lane.set(id(chat))
                chat.send(line)

    one, whole = one_short_reply(responder), seconds_for(play)
    print(
        f"The Secret Code: {whole:.1f} s, {whole / one:.1f} times one short reply of "
        f"{one:.1f} s"
    )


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
    parts = {part.__name__: part for part in (rate, cache, script, recall)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen](loaded())
