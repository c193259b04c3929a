"""A chat at one moment. A page draws one of these, so its parts always agree."""

from dataclasses import dataclass, replace

from memory.context import Context
from memory.conversation import Conversation
from memory.history import History
from memory.long_term.store import Snapshot
from memory.runtime.jobs import Live, View
from memory.settings import Settings


@dataclass(frozen=True)
class Lane:
    conversation: Conversation  # A copy, which can say what would be sent next.
    # Only this part moves on: it has the words of a reply as they come.
    live: Live | None = None
    question: str = ""  # The message that is being answered.
    is_asking_again: bool = False
    answering: Context | None = None  # Its request, once that has been sent.

    @classmethod
    def of(cls, conversation: Conversation, live: Live | None) -> "Lane":
        if not live:
            return cls(conversation)
        return cls(conversation, live, live.question, live.again, live.request)

    @property
    def history(self) -> History:
        return self.conversation.history

    @property
    def settings(self) -> Settings:
        return self.conversation.settings

    @property
    def is_replying(self) -> bool:
        return bool(self.question or self.is_asking_again)

    @property
    def turn_in_hand(self) -> int:
        """The number of the turn that is being answered."""
        return len(self.history.transcript) + (not self.is_asking_again)


@dataclass(frozen=True)
class ChatSnapshot:
    version: int
    lanes: tuple[Lane, ...]
    waiting: tuple[str, ...]  # The messages that are queued.
    notice: str
    error: str
    sends_facts: bool = True

    def seen_in(self, view: View) -> "ChatSnapshot":
        """With only the lanes that a page shows, and only the facts that it sends."""
        lanes = self.lanes[: view.lanes]
        if view.sends_facts(self.first.settings):
            return replace(self, lanes=lanes)
        forks = (lane.conversation.fork(store=Snapshot()) for lane in lanes)
        pairs = zip(lanes, forks, strict=True)
        without = tuple(replace(lane, conversation=fork) for lane, fork in pairs)
        return replace(self, lanes=without, sends_facts=False)

    @property
    def first(self) -> Lane:
        return self.lanes[0]

    @property
    def busy(self) -> bool:
        return self.first.live is not None

    @property
    def said(self) -> list[str]:
        """The user's messages, with those that are not answered yet."""
        answered = [turn.question for turn in self.first.history.transcript]
        return [*answered, *filter(None, [self.first.question]), *self.waiting]
