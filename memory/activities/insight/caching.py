"""A server charges less for the start of a request, if it has just read the same."""

from dataclasses import dataclass
from itertools import takewhile

from memory.context import Context
from memory.extras import extras_of
from memory.history import History
from memory.models.responder import Call


@dataclass(frozen=True)
class Cache:
    discount: float = 0.9
    min_tokens: int = 0  # A shorter prefix is not cached. OpenAI's is 1,024.

    def billed(self, call: Call, cached: int) -> float:
        """The call's input, as a number of tokens at the full price."""
        return call.usage.input_tokens - self.discount * cached


def repeated_tokens(before: Context, after: Context) -> int:
    """How far `after` reads the same as `before`. One changed word ends it."""
    sealed = extras_of(after).sealed
    if (
        extras_of(before).sealed != sealed
        or extras_of(before).tools != extras_of(after).tools
    ):
        return 0
    tokens = sealed.tokens if sealed else 0
    for old, new in zip(before.request(), after.request(), strict=False):
        if old.role != new.role:
            break
        if old.text != new.text:
            pairs = zip(old.text.split(" "), new.text.split(" "), strict=False)
            same = [word for word, _ in takewhile(lambda p: p[0] == p[1], pairs)]
            return tokens + after.counter.text(" ".join(same))
        tokens += after.counter.message(new)
    return tokens


def cached_tokens(history: History, cache: Cache) -> list[int]:
    """For each call: as reported, or else what it shares with the last of its kind."""
    last: dict[str, Context] = {}
    counts = []
    for logged in history.calls:
        call, context = logged.call, logged.call.context
        count = call.usage.cached_tokens
        if count is None:
            before = last.get(context.purpose)
            count = repeated_tokens(before, context) if before else 0
            count = count if count >= cache.min_tokens else 0
        counts.append(min(count, call.usage.input_tokens))
        if not call.error:
            last[context.purpose] = context
    return counts
