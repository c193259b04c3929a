"""The settings that the core does not need. `Settings` has all of these too."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator
from pydantic.dataclasses import dataclass

from memory import prompts
from memory.errors import inside

Extractor = Literal["careful", "model", "naive", "tools", "mem0"]
FactChoice = Literal["auto", "all", "relevant", "none"]
Trigger = Literal["turns", "auto", "tokens", "phase"]
LearnWhen = Literal["message", "close"]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class MoreSettings:
    welcome: str = ""  # Shown to the user above the chat. The model never sees it.

    # The summary.
    trigger: Trigger = "turns"
    trigger_percent: PositiveInt = 70
    trigger_tokens: PositiveInt = 400
    max_summary_tokens: Annotated[int, Field(ge=40)] = 300
    summary_prompt: str = prompts.SUMMARY_STYLES["bullets"]
    guard: bool = True

    # Long-term memory.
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


def typed_in(settings: MoreSettings) -> dict[str, Any]:
    """The texts that the user has written."""
    ours = (prompts.INSTRUCTIONS, "", *prompts.SUMMARY_STYLES.values())
    texts = {name: getattr(settings, name) for name in TYPED}
    return {name: text for name, text in texts.items() if text not in ours}
