"""How often a few messages leave clean facts in the store, and what the learning costs.

python -m benchmarks.judge [fresh | tuning | FILE] [careful | model | tools]

It uses the responder that the settings name. The cases are in judge_cases/. They are
invented, model-written and model-labelled, and were split in two at random; the last
three groups of tuning.txt came later. Tune on tuning.txt, and only measure on fresh.txt.

A line has the messages, with " / " between them. Words in brackets are what the assistant
had just asked. After "=>" come patterns, with "; " between them. Each must match a stored
"key: value", unless it starts with "~", and each stored fact must match one of them.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from memory import Settings, load_responder
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.proposals import Said
from memory.long_term.facts import Facts, as_text, current, utc_now
from memory.long_term.learning import Learned, learn
from memory.long_term.store import Scratch
from memory.models.embeddings import MINILM
from memory.models.relevance import minilm

MAX_VALUE_WORDS = 8  # A longer value is a sentence, and not a clean fact.


def is_right(facts: Facts, patterns: list[str]) -> bool:
    def matches(pattern: str, line: str) -> bool:
        return re.search(pattern.removeprefix("~"), line, re.IGNORECASE) is not None

    lines = [fact.line for fact in facts]
    needed = [pattern for pattern in patterns if not pattern.startswith("~")]
    return (
        all(any(matches(pattern, line) for line in lines) for pattern in needed)
        and all(any(matches(pattern, line) for pattern in patterns) for line in lines)
        and all(len(as_text(f.value).split()) <= MAX_VALUE_WORDS for f in facts)
    )


def play(case: str, settings: Settings, seconds: list[float]) -> tuple[Facts, Learned]:
    store, before, learned = Scratch(), "", Learned()
    for line in case.split(" / "):
        asked, _, message = line.removeprefix("(").rpartition(") ")
        started, asking = time.perf_counter(), Asking(load_responder(), minilm)
        said = Said(message, before, asked)
        learned = learn(said, store, settings, asking, utc_now())
        seconds.append(time.perf_counter() - started)
        before = message
    return current(store.load(), utc_now()), learned


def report_miss(case: str, facts: Facts, learned: Learned) -> None:
    print(f"{case}\n  left {[fact.line for fact in facts]} {learned.warning}")
    for call in learned.calls:
        odds = call.answer.odds.items()
        likely = {word: round(share, 2) for word, share in odds if share >= 0.1}
        print(f"  {likely or ' '.join(call.answer.text.split())}", flush=True)


def main(cases: str = "fresh", extractor: str = "careful") -> None:
    ours = Path(__file__).with_name("judge_cases") / f"{cases}.txt"
    lines = (ours if ours.exists() else Path(cases)).read_text("utf-8").splitlines()
    settings = Settings(extractor=extractor)  # type: ignore[arg-type]
    right: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    seconds: list[float] = []
    MINILM.wait()
    for line in (line for line in lines if " =>" in line):
        case, _, expected = line.partition(" =>")
        patterns = [each.strip() for each in expected.split("; ") if each.strip()]
        has_facts = any(not pattern.startswith("~") for pattern in patterns)
        group = "with facts" if has_facts else "with none"
        facts, learned = play(case, settings, seconds)
        tried[group] += 1
        if is_right(facts, patterns):
            right[group] += 1
        else:
            report_miss(line, facts, learned)
    for group in tried:
        print(f"Cases {group}: {right[group]} of {tried[group]} right.")
    middle, average = median(seconds), mean(seconds[1:] or seconds)
    print(f"A message takes a median of {middle:.1f} s, and a mean of {average:.1f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
