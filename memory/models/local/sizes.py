"""The three models that we know, and how much of a computer's memory each one needs."""

from typing import NamedTuple

from memory.models.local import computer

LARGE = "HuggingFaceTB/SmolLM3-3B"
MEDIUM = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_LIMIT = 2048
OUR_SHARE = 0.5  # Of the memory. The rest is for the system and a browser.
# Tokens of the cache. The first also has to hold the longest of the judge's prompts.
FOR_OTHER_CHATS, FOR_THE_JUDGE = 2176, 3072


class Size(NamedTuple):
    name: str  # As LOCAL_MODEL has it.
    base_bytes: float  # The app with the model loaded, apart from its cache.
    token_bytes: int  # For each token of the cache.
    longest: int  # The most tokens that it was trained to read.
    slowness: float  # How long a reply takes, against the smallest model.
    spare_tokens: int  # In the cache, beside one request of the largest size.

    def needs_bytes(self, context_limit: int = CONTEXT_LIMIT) -> float:
        return self.base_bytes + self.token_bytes * (context_limit + self.spare_tokens)


# Best first. `python -m benchmarks.footprint` measures the bytes.
SIZES = {
    LARGE: Size("3B", 2.28e9, 73_728, 65_536, 5, FOR_OTHER_CHATS + FOR_THE_JUDGE),
    # Its cache is the dearest, so its chats and its judge share their room.
    MEDIUM: Size("1.7B", 1.35e9, 196_608, 8192, 2.5, FOR_OTHER_CHATS),
    SMALL: Size("360M", 0.6e9, 40_960, 8192, 1, FOR_OTHER_CHATS),  # It has no judge.
}
# We know nothing of another model, so we allow for a large one with a dear cache.
UNKNOWN = Size("", 5e9, 196_608, 131_072, 0, FOR_OTHER_CHATS + FOR_THE_JUDGE)


class Cache(NamedTuple):
    tokens: int
    at_once: int  # For the requests that run together.


def fitting_memory() -> list[str]:
    """The smallest is always among them."""
    ours = OUR_SHARE * computer.memory()
    return [x for x in SIZES if SIZES[x].needs_bytes() <= ours or x == SMALL]


def memory_is_short() -> bool:
    return LARGE not in fitting_memory()


def fitted_limit(model: str, wanted: int) -> int:
    """A larger limit than the usual one is granted as far as its cache fits."""
    size = SIZES.get(model, UNKNOWN)
    free = OUR_SHARE * computer.memory() - size.needs_bytes(context_limit=0)
    fits = int(free // size.token_bytes) // 256 * 256
    return min(wanted, size.longest, max(CONTEXT_LIMIT, fits))


def cache_for(model: str, context_limit: int) -> Cache:
    spare = SIZES.get(model, UNKNOWN).spare_tokens
    return Cache(context_limit + spare, context_limit + FOR_OTHER_CHATS)
