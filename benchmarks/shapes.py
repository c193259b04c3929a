"""No shape of message may cost much more than plain prose of its length.

python -m benchmarks.shapes [COUNT [SEED]]   times generated shapes, worst first
python -m benchmarks.shapes growth           times large files and long chats
python -m benchmarks.shapes codes            times a message that is full of codes
"""

import itertools
import json
import random
import resource
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from memory.activities.insight import gauges
from memory.activities.insight.tracer import verdict
from memory.conversation import Conversation
from memory.errors import LabError
from memory.labs.replay.loading import conversations_in
from memory.long_term.file.reader import read_facts
from memory.long_term.store import Scratch
from memory.models.caches import clear_caches
from memory.models.quote import QuoteResponder
from memory.models.relevance import minilm
from memory.runtime.script import fillers
from memory.settings import Settings
from memory.short_term.guard.statements import most_code_like
from memory.text.decoding import decode

MARKS = [*".,;:!?'\"“”‘`*-_>(\r\n\t 😂名1aA", "```", ". ", ", ", "a-", "1.", "A "]
WORDS = [
    *("my ", "i ", "I am ", " and my cat", " and ", "no ", "oops ", "forget ", "the "),
    *("My locker is #. ", "Remember that box # is red. ", "Order A# shipped. "),
    *('"I am #" ', "Forget box #. ", "I am allergic to a#x. ", "On Monday, ", "Bo# "),
    *("My favourite a#b is tea. ", "Actually my pin is now #. ", "not ", "is ", "#, "),
]


def shape(head: str, unit: str, tail: str, characters: int) -> str:
    """A # in the unit counts up."""
    units = (unit.replace("#", str(n)) for n in itertools.count())
    body = "".join(itertools.islice(units, characters // len(unit)))
    return head + body[: characters - len(head + tail)] + tail


def seconds_for(text: str) -> float:
    """Everything that reads a message: learning, the summary, and the page's
    verdict.
    """
    clear_caches()
    started = time.process_time()
    settings = Settings(strategy="summarize", max_turns=0, refresh_every=1)
    chat = Conversation(
        QuoteResponder(10**6), settings, Scratch(), find_embed=lambda: None
    )
    for line in (decode(text.encode())[0], "What is my locker?"):
        chat.send(line)
        turn_id = len(chat.history.transcript)
        verdict(chat.history, turn_id, "locker")
    most_code_like(text)
    gauges.repeats(chat.history)
    return time.process_time() - started


def main(count: int = 60, seed: int = 0, characters: int = 99_000) -> None:
    chance, pieces = random.Random(seed), MARKS + WORDS
    units = pieces + ["".join(chance.choices(pieces, k=2)) for _ in range(count)]
    prose = seconds_for(
        shape("", " ".join(fillers(20, [])) + " Day # was fine. ", "", characters)
    )
    ratios = {}
    for unit in units:
        parts = (
            chance.choice(["a", "my ", "I am ", "Forget ", "Remember that "]),
            unit,
            chance.choice("a:?"),
        )
        ratios[parts] = seconds_for(shape(*parts, characters)) / prose
    print(f"Prose of {characters:,} characters takes {prose:.2f} s.")
    for parts in sorted(ratios, key=ratios.__getitem__, reverse=True)[:12]:
        print(f"{ratios[parts]:6.1f} times  {parts!r}")


def codes(characters: int = 99_000) -> None:
    """The guard watches every code, so a message that is full of them is its worst case."""
    chance, seconds = random.Random(0), []
    words = [
        "garden",
        "river",
        "morning",
        "table",
        "window",
        "friend",
        "letter",
        "town",
    ]
    for has_codes in (False, True):
        lines = []
        for _ in range(9000):
            value = (
                f"KV-{chance.randrange(10**5)}" if has_codes else chance.choice(words)
            )
            lines.append(f"My {' '.join(chance.choices(words, k=3))} is {value}.")
        seconds.append(seconds_for(" ".join(lines)[:characters]))
    print(
        f"Thousands of codes: {seconds[1]:.1f} s, {seconds[1] / seconds[0]:.1f} times prose"
    )


def growth() -> None:
    """Four times the input should take about four times as long."""

    def facts(count: int) -> bytes:
        return json.dumps(
            [{"key": f"box_{n}", "value": f"crate {n}"} for n in range(count)]
        ).encode()

    def chat_of(turns: int, strategy: str) -> None:
        chat = Conversation(
            QuoteResponder(), Settings(strategy=strategy, long_term=False)
        )
        for line in fillers(turns, []):
            chat.send(f"{line} ({len(chat.history.transcript)})")

    def question(count: int) -> None:
        store = Scratch(read_facts(facts(count)).facts)
        Conversation(QuoteResponder(), store=store).send("What is in box 7?")

    jobs: dict[str, tuple[int, Callable[[int], object]]] = {
        "A JSON list, in bytes": (
            4_900_000,
            lambda n: read_facts(b"[" + b"1," * (n // 2) + b"1]"),
        ),
        "A list as one value": (
            4_900_000,
            lambda n: read_facts(b'{"a": {"b": [' + b"1," * (n // 2) + b"1]}}"),
        ),
        "A first question, in facts": (9_990, question),
        "Turns under full": (1000, lambda n: chat_of(n, "full")),
        "Turns under retrieve": (1000, lambda n: chat_of(n, "retrieve")),
        "Junk in Replay, in bytes": (
            20_000_000,
            lambda n: conversations_in(b"x y\n" * (n // 4))[0].read(),
        ),
    }
    minilm()
    for name, (size, job) in jobs.items():
        times = []
        for amount in (size // 4, size):
            clear_caches()
            started = time.perf_counter()
            with suppress(LabError):
                job(amount)
            times.append(time.perf_counter() - started)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{name}: {size:,} take {times[1]:.2f} s, {times[1] / times[0]:.1f} times "
            f"a quarter. Peak so far {peak:.0f} MB."
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["growth"]:
        growth()
    elif sys.argv[1:] == ["codes"]:
        codes()
    else:
        main(*map(int, sys.argv[1:]))
