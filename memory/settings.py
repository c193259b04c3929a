"""Everything about one conversation that can be changed while it is going on."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from memory import prompts
from memory.errors import LabError

Extractor = Literal["careful", "model", "naive", "tools", "mem0"]
FactChoice = Literal["auto", "all", "relevant", "none"]
Trigger = Literal["turns", "auto", "tokens", "phase"]
LearnWhen = Literal["message", "close"]


@dataclass(frozen=True)
class Settings:
    instructions: str = prompts.INSTRUCTIONS
    welcome: str = ""  # Shown to the user above the chat. The model never sees it.

    # Short-term memory. The window is tiny, so that forgetting shows within a minute.
    # A strategy is a name in short_term/strategies.py. It is marked as our word and not
    # the user's, so that "/erase trim" leaves it alone.
    strategy: str = field(default="trim", metadata={"ours": True})
    max_turns: int | None = 2
    max_messages: int | None = None
    max_tokens: int | None = None  # A budget for the whole request.

    # The summary.
    trigger: Trigger = "turns"
    refresh_every: int = 2
    trigger_percent: int = 70
    trigger_tokens: int = 400
    max_summary_tokens: int = 300
    summary_prompt: str = prompts.SUMMARY_STYLES["bullets"]
    guard: bool = True

    # Long-term memory.
    long_term: bool = True
    extractor: Extractor = "careful"
    learn_when: LearnWhen = "message"
    send_facts: FactChoice = "auto"
    review: bool = False
    keep_secrets: bool = False
    min_confidence: float = 0.6

    # For an agent's log: a window in steps, and how many tool results stay whole.
    max_steps: int | None = None
    keep_results: int | None = None

    code: str = ""  # The source of `choose`, for the strategy "mine".

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) not in get_args(kind):
                choices = ", ".join(get_args(kind))
                raise LabError(f"There is no {name} “{value}”. Choose from {choices}.")
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise LabError(f"{name} must be {least} or more, and not {value}.")


_CHOICES = {
    "trigger": Trigger,
    "extractor": Extractor,
    "send_facts": FactChoice,
    "learn_when": LearnWhen,
}
_LEAST = {
    "max_turns": 0,
    "max_messages": 0,
    "max_tokens": 1,
    "max_steps": 0,
    "keep_results": 0,
    "refresh_every": 1,
    "max_summary_tokens": 40,
    "trigger_percent": 1,
    "trigger_tokens": 1,
}
