"""What can be changed about a conversation while it is going on."""

from dataclasses import field

from pydantic import NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from memory import prompts
from memory.more_settings import MoreSettings


@dataclass(frozen=True, kw_only=True)
class Settings(MoreSettings):
    instructions: str = prompts.INSTRUCTIONS

    # A name in short_term/strategies.py. "ours" keeps "/erase trim" from changing it.
    strategy: str = field(default="trim", metadata={"ours": True})

    # The window. It is tiny, so that forgetting shows within a minute.
    max_turns: NonNegativeInt | None = 2
    max_messages: NonNegativeInt | None = None
    max_tokens: PositiveInt | None = None  # A budget for the whole request.

    refresh_every: PositiveInt = 2  # The turns between two updates of the summary.
    long_term: bool = True  # Whether facts are saved and sent.
