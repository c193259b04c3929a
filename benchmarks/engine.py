"""What the engine costs, with no page: building a trim. python -m benchmarks.engine"""

import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from statistics import median

from memory.conversation import Conversation
from memory.models.quote import QuoteResponder
from memory.runtime.script import fillers
from memory.settings import Settings


def chat_of(turns: int) -> Conversation:
    chat = Conversation(QuoteResponder(), Settings(long_term=False))
    for n, line in enumerate(fillers(turns, [])):
        chat.send(f"{line} ({n})")
    return chat


def median_ms(work: Callable[[], object]) -> float:
    moments = [(work(), time.perf_counter())[1] for _ in range(31)]
    return 1000 * median(later - earlier for earlier, later in pairwise(moments))


def trim() -> None:
    budget = Settings(max_turns=None, max_tokens=2000, long_term=False)
    short, long = (chat_of(turns).fork(budget) for turns in (100, 10_000))
    small = median_ms(lambda: short.build_context("Next?").request())
    large = median_ms(lambda: long.build_context("Next?").request())
    print(
        f"A 2,000-token trim: {large:.3f} ms from 10,000 turns, {small:.3f} from 100, "
        f"{large / small:.2f} times"
    )
    if not find_spec("langchain_core"):
        print("Install langchain-core to compare with its trim_messages.")
        return
    theirs = import_module("langchain_core.messages")
    said = [
        (message.role, message.text)
        for turn in long.history.transcript
        for message in turn.messages
    ]
    messages, counter = (
        theirs.convert_to_messages(said),
        theirs.utils.count_tokens_approximately,
    )
    other = median_ms(
        lambda: theirs.trim_messages(
            messages, max_tokens=2000, token_counter=counter, start_on="human"
        )
    )
    print(
        f"LangChain's trim_messages: {other:.1f} ms, which is {other / large:.0f} "
        "times ours"
    )


if __name__ == "__main__":
    trim()
