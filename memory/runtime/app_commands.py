"""What the slash commands do in the app, where a reply may be on its way.

Most commands wait their turn. A reset or an erase does not: it discards what is in
flight.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from memory.conversation import Conversation
from memory.long_term.learning import Learned
from memory.runtime import commands
from memory.runtime.jobs import Job, Live
from memory.runtime.lanes import Lanes
from memory.runtime.worker import Worker
from memory.saving import closing

ONE_CHAT_CLOSES = "A session is closed from its single chat, on the Sessions page."


@dataclass(frozen=True)
class Reach:
    """The commands whose effect goes beyond the chat that they are typed in."""

    erase: Callable[[str], str]
    close: Callable[[Collection[int]], None]
    on_learned: Callable[[Learned], None]
    on_taken_back: Callable[[Learned], None]


class InChat(commands.OneChat):
    def __init__(self, home: Worker, reach: Reach) -> None:
        super().__init__(home.conversation)
        self.home, self.reach, self.workers = home, reach, [home]

    def do(self, action: commands.Action) -> str:
        for worker in self.workers:
            worker.submit(Job(lambda chat, live: action(chat, live.set_status)))
        return ""

    def take_back(self) -> str:
        self.home.take_back(self.chat.store, self.reach.on_taken_back)
        return ""

    def ask_again(self) -> str:
        for worker in self.workers:
            worker.ask_again()
        return ""

    def forget(self, key: str) -> str:
        def forget(chat: Conversation, live: Live) -> str:
            erased = commands.forget_now(self.home.conversation, key)
            self.reach.on_learned(Learned(erased=erased))
            return f"Forgotten: {key}."

        self.workers[0].submit(Job(forget))
        return ""

    def erase(self, phrase: str) -> str:
        return self.reach.erase(phrase)

    def keep(self, which: str) -> str:
        self.reach.close(closing.chosen_by(self.chat, which))
        return ""

    def reset(self) -> str:
        self.home.reset()
        return ""

    def leave(self) -> str:
        return "To leave, close this tab. To end the session, type /close."


class InLanes(InChat):
    def __init__(self, lanes: Lanes, reach: Reach) -> None:
        super().__init__(lanes.home, reach)
        self.lanes, self.workers = lanes, lanes.workers

    def switch(self, name: str) -> str:
        return "Each lane has a strategy of its own. /strategy is for the single chat."

    def take_back(self) -> str:
        self.lanes.take_back()
        return ""

    def offer(self) -> str:
        return ONE_CHAT_CLOSES

    def keep(self, which: str) -> str:
        return ONE_CHAT_CLOSES

    def reset(self) -> str:
        self.lanes.restart()
        return ""
