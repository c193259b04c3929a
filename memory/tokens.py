"""How a model measures text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from memory.transcript import Message, Role, Turn


@dataclass(frozen=True)
class TokenCounter:
    """How one responder measures text. A message's role costs tokens too."""

    text: Callable[[str], int]
    framing: Callable[[Role], int]
    reply_start: int
    accuracy: Literal["exact", "estimated"]
    model: str = ""  # Whose tokens they are, if they are exact.
    pieces: Callable[[str], list[bytes]] | None = None  # A text's tokens, if known.

    def message(self, message: Message) -> int:
        return self.framing(message.role) + self.text(message.text)

    def turn(self, turn: Turn) -> int:
        return sum(map(self.message, turn.sent))
