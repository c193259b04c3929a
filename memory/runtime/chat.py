"""The user's one open chat. Every page shows it, with one to four of its lanes.

All lanes always have the same messages. One that did not answer a message, because it
was not shown or because it failed, borrows the reply of a lane that did.

This file keeps the chat's state. turns.py says what happens to a message.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.store import Snapshot, Store
from memory.runtime import recording
from memory.runtime.fact_review import FactReview
from memory.runtime.jobs import InHand, Job, Live, Outgoing, Round, View, until_ready
from memory.runtime.script import WINDOW
from memory.runtime.worker import Worker
from memory.saving.copies import RECORD, Copy
from memory.saving.erasing import Eraser
from memory.saving.journal import ChatState
from memory.saving.kinds import KINDS
from memory.saving.record import Action, Actions, Play
from memory.settings import Settings


class Chat(Worker):
    def __init__(
        self, conversation: Conversation, review: FactReview, save: Callable[[], None]
    ) -> None:
        super().__init__(conversation, save)
        self.review = review
        self.actions: Actions = ()
        self.play: Play | None = None  # If this is a script's session.
        # Whatever the user sent stays here until it has become a turn.
        self.outbox: list[Outgoing] = []
        self.last_sent: Outgoing | None = None

    def store_for(self, view: View) -> Store:
        """The facts that a page with this view sends."""
        return (
            self.conversation.store if view.sends_facts(self.settings) else Snapshot()
        )

    @contextmanager
    def changing(self, live: Live) -> Iterator[None]:
        """A job's change is made whole or, if the job was stopped, not at all."""
        with self._changed:
            live.check()
            yield
            self._level()
            self._changed.notify_all()

    def stop(self) -> None:
        if self.busy:
            self.interrupt()
            self.notice = "Stopped."
            self.save()

    def clear(self) -> None:
        """The turns and the summaries go. The settings and the stored facts stay."""
        with self._changed:
            self.interrupt()
            for lane in self.lanes:
                lane.clear()
            self.actions, self.last_sent = (), None
            self.play = self.play and replace(self.play, lines_played=0)
            self.news.publish()
        self.save()

    # Messages that did not become turns.

    @property
    def unsent(self) -> list[Outgoing]:
        with self._changed:
            on_the_way = [job.message for job in self._jobs]
            return [message for message in self.outbox if message not in on_the_way]

    def discard(self, messages: Sequence[Outgoing]) -> list[Outgoing]:
        """Take out those that are still unsent, and return them."""
        with self._changed:
            taken = [message for message in self.unsent if message in messages]
            self.outbox = [message for message in self.outbox if message not in taken]
            self.dismiss()
        return taken

    # Settings and lanes.

    def change(self, settings: Settings, lane: int | None = None) -> None:
        """It takes effect at once. A reply that is on its way keeps its own request.

        With no `lane`, it is for the first. Whatever another lane had in common with
        that changes too, so that the lanes go on differing only where the user chose.
        """
        number = lane or 0
        if self._switch(settings, lane) and not self._is_summarized(number):
            self.submit(Job(_summarize_waiting, number))

    def change_in_a_job(self, settings: Settings, lanes: list[InHand]) -> None:
        """As `change`. What is queued behind the job gets the new summary."""
        with self.changing(lanes[0].live):
            needs_summary = self._switch(settings, None)
        if needs_summary:
            _summarize_waiting(*lanes[0])

    def _switch(self, settings: Settings, lane: int | None) -> bool:
        with self._changed:
            if (lane or 0) >= len(self.lanes):  # Another tab has removed it.
                return False
            chosen = self.lanes[lane or 0]
            if lane is None:
                for other in self.lanes[1:]:
                    other.switch(_following(other.settings, chosen.settings, settings))
            if not lane:
                is_replying = bool(self.live and self.live.question)
                turns = len(chosen.history.transcript) + is_replying
                self.record(*recording.switches(chosen.settings, settings, turns))
            needs_summary = chosen.switch(settings)
            self.news.publish()
            return needs_summary

    def _is_summarized(self, number: int) -> bool:
        """A job with nothing to do would still make the page look busy."""
        lane = self.lanes[number]
        with suppress(LabError):
            return not (self.busy or lane.responder.preparing or lane.waiting())
        return False

    def add_lane(self, settings: Settings) -> None:
        with self._changed:
            new = replace(self.conversation, history=History(), settings=settings)
            self.lanes = [*self.lanes, new]
            self._level()
            self.news.publish()

    def remove_last_lane(self) -> None:
        with self._changed:
            self.lanes = self.lanes[: max(1, len(self.lanes) - 1)]
            self.news.publish()

    def _level(self) -> None:
        for lane in self.lanes[1:]:
            lane.restore(lane.history.level_with(self.history, lane.settings))

    # The record of what the user did, and the place in a script.

    def record(self, *actions: Action) -> None:
        with self._changed:
            self.actions = recording.added(self.actions, *actions)

    @property
    def lines_played(self) -> int:
        """Of the script in play, with those that are queued."""
        with self._changed:
            lines = [job.script_line for job in self._jobs]
            queued = [line + 1 for line in lines if line is not None]
            return max([self.play.lines_played if self.play else 0, *queued])

    def note_played(self, script_line: int | None) -> None:
        if self.play and script_line is not None:
            self.play = replace(self.play, lines_played=script_line + 1)

    def _finish(self, job: Round, error: str) -> None:
        self._level()
        self.actions = recording.up_to(self.actions, len(self.history.transcript))
        if not error:
            self.note_played(job.script_line)

    # Saving and erasing.

    def states(self) -> list[ChatState]:
        with self._changed:
            first, *others = (ChatState(x.history, x.settings) for x in self.lanes)
            return [replace(first, actions=self.actions, play=self.play), *others]

    def become(self, lanes: list[ChatState], store: Store, review: FactReview) -> None:
        """Stop whatever is going on, and carry on from these. No model is called."""
        with self._changed:
            self.interrupt()
            blank = replace(self.conversation, store=store)
            self.lanes = [
                replace(blank, history=lane.history, settings=lane.settings)
                for lane in lanes
            ]
            self.actions, self.play = lanes[0].actions, lanes[0].play
            self.review, self.last_sent = review, None
            self._level()
            self.news.publish()

    def copies(self, eraser: Eraser, name: str) -> Iterator[Copy]:
        yield from super().copies(eraser, name)
        if eraser.finds(self.actions):
            clean = partial(setattr, self, "actions", eraser.clean(self.actions))
            yield Copy(RECORD, clean)
        if eraser.finds(self.play):  # A demo's title is the user's own.
            clean = partial(setattr, self, "play", eraser.clean(self.play))
            yield Copy("this session's name", clean)
        for message in self.outbox:
            if eraser.finds(message.text):
                clean = partial(setattr, message, "text", eraser.clean(message.text))
                yield Copy(KINDS["unsent"].about, clean)


def _summarize_waiting(lane: Conversation, live: Live) -> None:
    if lane.history.transcript:
        until_ready(lane, live)
        lane.refresh()


def _following(own: Settings, before: Settings, after: Settings) -> Settings:
    """A lane's settings, once the first lane's have changed from `before` to `after`."""
    mine, old, new = asdict(own), asdict(before), asdict(after)
    shared = {name for name in new if mine[name] == old[name]} - {"strategy"}
    if not shared.issuperset(WINDOW):  # Its three sizes make sense only together.
        shared -= set(WINDOW)
    return replace(own, **{name: new[name] for name in shared})
