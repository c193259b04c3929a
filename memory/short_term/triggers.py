"""When to compact. The summary's refresh does it, and a trigger only says when."""

from dataclasses import dataclass

from memory.context import Context
from memory.settings import Settings
from memory.text.words import counted

NO_ROOM = "the request would not have fitted"  # This cause needs no trigger.


@dataclass(frozen=True)
class Compaction:
    """One refresh, measured on the next request."""

    cause: str
    after_turn: int
    items_before: int  # An item is a past message, or the summary.
    items_after: int
    tokens_before: int
    tokens_after: int

    @classmethod
    def between(
        cls, before: Context, after: Context, cause: str, turn_id: int
    ) -> "Compaction":
        items = _items(before), _items(after)
        return cls(cause, turn_id, *items, before.tokens, after.tokens)

    @property
    def sizes(self) -> str:
        items = f"{self.items_before:,} → {counted(self.items_after, 'item')}"
        return f"{items}, {self.tokens_before:,} → {self.tokens_after:,} tokens"


def due(
    settings: Settings, *, turns: int, tokens: int, limit: int, new_phase: bool
) -> str:
    """Why it is time, or "" if it is not.

    `turns` have passed since the last refresh; `tokens` is the next request.

    >>> due(Settings(trigger="auto"), turns=1, tokens=700, limit=1000, new_phase=False)
    'it reached 70% of the limit'
    """
    match settings.trigger:
        case "turns" if turns >= settings.refresh_every:
            return f"{counted(turns, 'turn')} had passed"
        case "auto" if 100 * tokens >= settings.trigger_percent * limit:
            return f"it reached {settings.trigger_percent}% of the limit"
        case "tokens" if tokens >= settings.trigger_tokens:
            return f"it reached {settings.trigger_tokens:,} tokens"
        case "phase" if new_phase:
            return "a phase ended"
    return ""


def _items(context: Context) -> int:
    past = ("summary", "waiting", "window")
    return sum(block.source in past for block in context.blocks())
