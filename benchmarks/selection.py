"""Choosing facts from a store of 1,000, against embedding them afresh: python -m
benchmarks.selection
"""

import statistics
import time

from benchmarks.cases import FIFTY_FACTS, QUESTIONS_AND_KEYS
from memory.long_term.facts import Facts
from memory.long_term.file.reader import read_facts
from memory.long_term.file.records import dump
from memory.long_term.selection import select
from memory.models.embeddings import MINILM
from memory.models.estimate import ESTIMATE
from memory.models.relevance import minilm


def milliseconds(facts: Facts, question: str) -> float:
    started = time.perf_counter()
    select(facts, question, "relevant", ESTIMATE, minilm)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    MINILM.wait()
    padding = {f"shelf_{n}": f"box {n} holds item {n * 37}" for n in range(950)}
    facts = read_facts(dump(FIFTY_FACTS | padding).encode()).facts
    cold = milliseconds(facts, "Hello?")
    # Each question is new.
    warm = [milliseconds(facts, question) for question in QUESTIONS_AND_KEYS]
    median = statistics.median(warm)
    print(f"{len(facts):,} facts. Cold, embedding every fact: {cold:.0f} ms.")
    print(
        f"Warm: median {median:.1f} ms, slowest {max(warm):.1f} ms, "
        f"{median / cold:.3f} of cold."
    )
