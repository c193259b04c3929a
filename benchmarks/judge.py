"""How often a few messages leave the store right, and what the learning costs.

python -m benchmarks.judge [careful | model | tools] [FILE]

It uses the responder that the settings name. judge.txt explains the cases.
"""

import sys
import time
from pathlib import Path
from statistics import median

from memory import Settings, load_responder
from memory.long_term.extraction.asking import Asking
from memory.long_term.facts import as_text, current, utc_now
from memory.long_term.learning import Learned, learn
from memory.long_term.store import Scratch
from memory.models.embeddings import MINILM
from memory.models.relevance import minilm


def measure(settings: Settings, cases: list[str]) -> None:
    responder, right, seconds = load_responder(), 0, []
    MINILM.wait()
    for case in cases:
        said, _, expected = case.partition(" =>")
        store, before, learned = Scratch(), "", Learned()
        for message in said.split(" / "):
            started, asking = time.perf_counter(), Asking(responder, minilm)
            learned = learn(message, before, store, settings, asking, utc_now())
            seconds.append(time.perf_counter() - started)
            before = message
        values = [as_text(fact.value) for fact in current(store.load(), utc_now())]
        wanted = expected.split()
        if len(values) == len(wanted) and all(x in " ".join(values) for x in wanted):
            right += 1
        else:
            answers = [call.answer.odds or call.answer.text for call in learned.calls]
            print(f"{case}\n  left {values} {learned.warning}\n  {answers}", flush=True)
    print(f"{right} of {len(cases)} right. A message takes {median(seconds):.1f} s.")


def main(extractor: str = "careful", file: str = "") -> None:
    path = Path(file or Path(__file__).with_suffix(".txt"))
    lines = path.read_text("utf-8").splitlines()
    cases = [line for line in lines if line and not line.startswith("#")]
    measure(Settings(extractor=extractor), cases)  # type: ignore[arg-type]


if __name__ == "__main__":
    main(*sys.argv[1:])
