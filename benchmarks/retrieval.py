"""How well and how fast retrieval works, each beside its baseline in the same run.

python -m benchmarks.retrieval          speed, on invented messages
python -m benchmarks.retrieval FILE     the share of evidence sent, on a file in LoCoMo's format
"""

import json
import random
import statistics
import sys
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

from memory.activities.insight.evidence import at_budget, unsent
from memory.conversation import Conversation
from memory.history import History
from memory.labs.replay.loading import SAMPLE, conversations_in
from memory.models.caches import clear_caches
from memory.models.quote import QuoteResponder
from memory.models.relevance import minilm
from memory.settings import Settings
from memory.short_term.retrieval.choosing import packed
from memory.short_term.retrieval.index import Index

BUDGET = 2000


def quality(path: Path) -> None:
    samples = json.loads(path.read_text("utf-8"))
    for sample in samples:  # Category 5 asks about things that were never said.
        sample["qa"] = [
            question for question in sample["qa"] if question.get("category") != 5
        ]
    results: dict[str, list[bool]] = {}
    for choice in conversations_in(json.dumps(samples).encode()):
        turns = (recording := choice.read()).transcript
        chat = Conversation(
            QuoteResponder(), at_budget("retrieve", BUDGET), history=History(turns)
        )
        for question in (each for each in recording.questions if each.evidence):
            ours = chat.build_context(question.text)
            window = replace(chat, settings=Settings(long_term=False)).build_context(
                question.text
            )
            index = Index.of(turns)
            by_words = index.keywords.bm25(
                question.text, index.turn_ends[len(turns) - 2]
            )
            contexts = {
                "trim": replace(chat, settings=at_budget("trim", BUDGET)).build_context(
                    question.text
                ),
                "plain BM25": packed(window, index, by_words, BUDGET),
                "retrieve, with no embedding model": replace(
                    chat, find_embed=lambda: None
                ).build_context(question.text),
                "retrieve": ours,
            }
            for name, context in contexts.items():
                results.setdefault(name, []).append(
                    not unsent(context, *question.evidence)
                )
    for name, sent in results.items():
        print(f"{name}: {statistics.mean(sent):.1%} of {len(sent)} questions")


def invented(count: int) -> bytes:
    """Messages of about 30 words, no two alike, made of the sample's sentences."""
    lines, chance = (
        [m["content"] for m in json.loads(SAMPLE.read_bytes())["messages"]],
        random.Random(0),
    )
    texts = (
        f"{chance.choice(lines)} {chance.choice(lines)} ({n})" for n in range(count)
    )
    return json.dumps(
        [
            {"role": ("user", "assistant")[n % 2], "content": t}
            for n, t in enumerate(texts)
        ]
    ).encode()


def imported(data: bytes) -> tuple[Conversation, float]:
    clear_caches()
    start = time.perf_counter()
    turns = conversations_in(data)[0].read().transcript
    Index.of(turns).catch_up(turns, minilm())
    return Conversation(
        QuoteResponder(), at_budget("retrieve", BUDGET), history=History(turns)
    ), time.perf_counter() - start


def speed() -> None:
    minilm()
    costs = []
    for count in (700, 7000):
        seconds = imported(data := invented(count))[1]
        tracemalloc.start()
        imported(data)
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
        print(
            f"Importing and indexing {count:,} messages: {seconds:.1f} s, with a peak "
            f"of {costs[-1][1]:.1f} MB"
        )
    longer, larger = (big / small for small, big in zip(*costs, strict=True))
    print(
        f"Ten times the input: {longer:.1f} times the time, {larger:.1f} times the "
        "memory"
    )

    chat, cold = imported(invented(20_000))
    times = []
    for question in conversations_in(SAMPLE.read_bytes())[0].read().questions:
        start = time.perf_counter()
        chat.build_context(question.text)
        times.append(1000 * (time.perf_counter() - start))
    median = statistics.median(times)
    print(
        f"A new question over 10,000 turns: median {median:.0f} ms, slowest "
        f"{max(times):.0f} ms"
    )
    print(
        f"That is {median / 1000 / cold:.4f} of indexing them, which takes {cold:.0f} s"
    )


if __name__ == "__main__":
    quality(Path(sys.argv[1])) if sys.argv[1:] else speed()
