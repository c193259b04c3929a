"""Everything about one conversation that can be changed while it is going on."""

from collections.abc import Callable
from dataclasses import field
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator
from pydantic.dataclasses import dataclass

from memory import prompts
from memory.errors import inside

Extractor = Literal["careful", "model", "naive", "tools", "mem0"]
FactChoice = Literal["auto", "all", "relevant", "none"]
Trigger = Literal["turns", "auto", "tokens", "phase"]
LearnWhen = Literal["message", "close"]


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Settings:
    instructions: str = prompts.INSTRUCTIONS
    welcome: str = ""  # Shown to the user above the chat. The model never sees it.

    # Short-term memory. The window is tiny, so that forgetting shows within a minute.
    # A strategy is a name in short_term/strategies.py. It is marked as our word and not
    # the user's, so that "/erase trim" leaves it alone.
    strategy: str = field(default="trim", metadata={"ours": True})
    max_turns: NonNegativeInt | None = 2
    max_messages: NonNegativeInt | None = None
    max_tokens: PositiveInt | None = None  # A budget for the whole request.

    # The summary.
    trigger: Trigger = "turns"
    refresh_every: PositiveInt = 2
    trigger_percent: PositiveInt = 70
    trigger_tokens: PositiveInt = 400
    max_summary_tokens: Annotated[int, Field(ge=40)] = 300
    summary_prompt: str = prompts.SUMMARY_STYLES["bullets"]
    guard: bool = True

    # Long-term memory.
    long_term: bool = True
    extractor: Extractor = "careful"
    learn_when: LearnWhen = "message"
    send_facts: FactChoice = "auto"
    # The Short-term page's own switch. A new session starts with it off.
    facts_on_short_term: bool = True
    review: bool = False
    keep_secrets: bool = False
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0.5

    # For an agent's log: a window in steps, and how many tool results stay whole.
    max_steps: NonNegativeInt | None = None
    keep_results: NonNegativeInt | None = None

    code: str = ""  # The source of `choose`, for the strategy "mine".

    @model_validator(mode="wrap")
    @classmethod
    def _explain_mistakes(cls, given: Any, check: Callable[[Any], Any]) -> Any:
        with inside():
            return check(given)


TYPED = ("instructions", "welcome", "summary_prompt")  # The settings that are text.


def typed_in(settings: Settings) -> dict[str, Any]:
    """The texts that the user has written."""
    ours = (prompts.INSTRUCTIONS, "", *prompts.SUMMARY_STYLES.values())
    texts = {name: getattr(settings, name) for name in TYPED}
    return {name: text for name, text in texts.items() if text not in ours}
