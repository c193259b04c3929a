"""What a session keeps beside its lanes: what the user did, and any script in play."""

from dataclasses import dataclass, field
from urllib.parse import quote_plus

from memory.long_term.facts import Facts

OURS = {"ours": True}  # An erase leaves such a field alone.


@dataclass(frozen=True)
class Action:
    """Something other than a message. With the transcript, these are in order.

    >>> Action(2, "/use instructions=", "Be brief.").line
    '/use instructions=Be+brief.'
    """

    after_turn: int
    command: str = field(metadata=OURS)
    text: str = ""  # The user's own words, which follow the command.

    @property
    def line(self) -> str:
        """As it would be typed."""
        if self.command.endswith("="):
            return self.command + quote_plus(self.text)
        return f"{self.command} {self.text}".strip()


Actions = tuple[Action, ...]


@dataclass(frozen=True)
class Play:
    """A script has a session and a store of its own, so it is the same each time."""

    script: str = field(metadata=OURS)  # Its id.
    title: str = ""
    lines_played: int = 0
    back_to: str = field(default="", metadata=OURS)  # The id of the user's own session.
    facts: Facts = ()  # The scratch store.
    trace: str = ""  # The script's phrase,
    question: str = ""  # and the line that asks for it.
