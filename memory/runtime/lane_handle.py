"""What a page's controls hold on to: one lane of the chat, as it is when they are used."""

from dataclasses import dataclass, replace
from typing import Any

from memory.history import History
from memory.runtime.chat import Chat
from memory.runtime.jobs import Job
from memory.saving.record import Action
from memory.settings import Settings


@dataclass(frozen=True)
class LaneHandle:
    chat: Chat
    number: int | None = None  # As for `Chat.change`: None is the chat as a whole.

    @property
    def _place(self) -> int:
        """Another tab may have removed this lane."""
        return min(self.number or 0, len(self.chat.lanes) - 1)

    @property
    def history(self) -> History:
        return self.chat.lanes[self._place].history

    @property
    def settings(self) -> Settings:
        return self.chat.lanes[self._place].settings

    def change(self, **values: Any) -> None:
        self.chat.change(replace(self.settings, **values), self.number)

    def submit(self, job: Job) -> None:
        self.chat.submit(replace(job, lane=self.number or 0))

    def record(self, action: Action) -> None:
        """A demo repeats what was done to the first lane."""
        if not self.number:
            self.chat.record(action)
