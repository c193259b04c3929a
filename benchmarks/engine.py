"""What the engine costs, with no page: building a trim, and generating on the local model.

python -m benchmarks.engine [trim] [local]
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from statistics import median

from memory.conversation import Conversation
from memory.lessons.script import fillers
from memory.models.caches import clear_caches
from memory.models.local import SMOLLM, LocalResponder
from memory.models.quote import QuoteResponder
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
        f"A 2,000-token trim: {large:.3f} ms from 10,000 turns, {small:.3f} from 100, {large / small:.2f} times"
    )
    if not find_spec("langchain_core"):
        print("Install langchain-core to compare with its trim_messages.")
        return
    theirs = import_module("langchain_core.messages")
    said = [(message.role, message.text) for turn in long.history.transcript for message in turn.messages]
    messages, counter = theirs.convert_to_messages(said), theirs.utils.count_tokens_approximately
    other = median_ms(
        lambda: theirs.trim_messages(messages, max_tokens=2000, token_counter=counter, start_on="human")
    )
    print(f"LangChain's trim_messages: {other:.1f} ms, which is {other / large:.0f} times ours")


def local() -> None:
    """A machine's speed drifts by more than the difference, so each of our runs is set against its neighbours."""
    import ctranslate2

    model, generator = SMOLLM.wait(), ctranslate2.Generator(str(SMOLLM.folder), compute_type="int8")
    settings = Settings(instructions="You write long stories.", strategy="none", long_term=False)
    chat, question = Conversation(LocalResponder(), settings), "Tell a long story about a lighthouse."
    prompt = list(model.prompt(chat.build_context(question)))
    tokens = chat.send(question).call.usage.output_tokens

    def rate(generate: Callable[[], object]) -> float:
        clear_caches()
        began = time.perf_counter()
        generate()
        return tokens / (time.perf_counter() - began)

    def bare_run() -> object:
        return list(generator.generate_tokens(prompt, max_length=tokens, min_length=tokens))

    bare, ours = [rate(bare_run)], []
    for _ in range(9):
        ours.append(rate(lambda: chat.send(question)))
        bare.append(rate(bare_run))
    ratios = [2 * run / sum(around) for run, around in zip(ours, pairwise(bare), strict=True)]
    print(f"Local tokens a second, over {tokens}: {median(ours):.1f}, against {median(bare):.1f} bare")
    print(f"  {median(ratios):.2f} times, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trim, local)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
