"""One person's replay: a recording, a place in it, a question, and the results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from memory.activities.insight.evidence import at_budget
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.labs.replay import sweep
from memory.labs.replay.loading import MAX_BYTES, SAMPLE, conversations_in
from memory.labs.replay.recognising import Choice
from memory.labs.replay.recording import Question, Recording, Sides
from memory.log import Log
from memory.models.responder import Call
from memory.runtime.jobs import Discarded, Job, Live, until_ready
from memory.runtime.worker import Worker
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from memory.settings import Settings
from memory.short_term import limits
from memory.short_term.retrieval.index import Index
from memory.short_term.summarizer import calls_needed
from memory.short_term.summary import Summary

FOR_AGENTS = ("max_steps", "keep_results")


@dataclass(eq=False)
class Player:
    # Its conversation holds the whole recording, and every call made for it.
    worker: Worker
    settings: Settings = field(default_factory=lambda: at_budget("retrieve", 500))
    choices: list[Choice] = field(default_factory=list)
    chosen: int = 0
    recording: Recording = field(default_factory=lambda: Recording("", Log()))
    position: int = 0  # How many of its turns have been said.
    question: Question | None = None  # None stands for the next recorded message.
    summaries: list[Summary] = field(default_factory=list)
    points: list[sweep.Point] = field(default_factory=list)
    answer: Call | None = None
    is_too_large_to_save: bool = False
    # Settings that hold under every strategy and budget: code, steps and clearing.
    extras: dict[str, Any] = field(default_factory=dict)
    is_watched: Callable[[], bool] = lambda: True  # Whether a tab is still open on it.

    def open(
        self,
        data: bytes | None = None,
        max_bytes: int = MAX_BYTES,
        sides: Sides | None = None,
    ) -> None:
        """With no data it opens the sample. A refusal leaves what was open."""
        data = SAMPLE.read_bytes() if data is None else data
        choices = conversations_in(data, max_bytes, sides)
        faults = []
        # A large export may well start with an empty conversation.
        for number in range(len(choices)):
            try:
                self._load(choices, number)
                return
            except LabError as fault:
                faults.append(fault)
        raise faults[0]

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        """An erase reaches a file through its saved copy."""
        if self.is_too_large_to_save and eraser.finds(self.recording):
            yield Copy("the large file in Replay, until you open another")

    def choose(self, number: int) -> None:
        self._load(self.choices, number)

    def add_question(self, line: str) -> None:
        turns = self.recording.transcript
        question = sweep.typed_question(line, turns)
        if self.question is None and self.position == len(turns) - 1:
            self.position += 1  # It opened one turn short, to have a next message.
        self.question = question
        questions = tuple(dict.fromkeys((*self.recording.questions, question)))
        self.recording = replace(self.recording, questions=questions)
        self.worker.dismiss()

    def remove_question(self, question: Question) -> None:
        others = tuple(each for each in self.recording.questions if each != question)
        self.recording = replace(self.recording, questions=others)
        self.question, self.points = next(iter(others), None), []
        if not others:
            self.position = min(self.position, len(self.recording.transcript) - 1)

    @property
    def asked(self) -> Question:
        following = self.recording.transcript[self.position : self.position + 1]
        return self.question or Question(following[0].sent[0].text if following else "")

    def adjusted(self, settings: Settings) -> Settings:
        return replace(settings, **self.extras)

    def fork(self) -> Conversation:
        """The chat at this position, with the fullest summary that has nothing later."""
        usable = (each for each in self.summaries if each.covers <= self.position)
        summary = max(usable, key=lambda each: each.covers, default=Summary())
        past = History(self.recording.transcript[: self.position]).with_summary(summary)
        return self.worker.conversation.fork(self.adjusted(self.settings), history=past)

    def context(self) -> Context | None:
        """None while the recording is being indexed, which this starts."""
        chat, turns = self.worker.conversation, self.recording.transcript
        retrieves = self.settings.strategy == "retrieve"
        if retrieves and not Index.of(turns).is_ready(turns, chat.find_embed()):
            if not (self.worker.busy or self.worker.error):
                self.worker.submit(Job(self._index))
            return None
        return self.fork().build_context(self.asked.text)

    def calls_to_catch_up(self) -> int:
        fork = self.fork()
        covers = fork.history.summary.covers
        turns = sweep.to_summarize(fork, covers, fork.settings, [self.asked])
        return calls_needed(turns, self.settings, fork.responder)

    def catch_up(self) -> None:
        fork, asked, summaries = self.fork(), self.asked, self.summaries

        def job(chat: Conversation, live: Live) -> None:
            until_ready(chat, live)
            old, settings = fork.history.summary, fork.settings
            turns = sweep.to_summarize(fork, old.covers, settings, [asked])
            summary = sweep.summarized(chat, old, turns, settings, live.set_status)
            summaries.append(summary)

        self.worker.submit(Job(job))

    def ask(self, context: Context) -> None:
        """Send exactly the request that is on screen."""
        settings = self.settings

        def job(chat: Conversation, live: Live) -> None:
            until_ready(chat, live)
            limits.check_size(context, settings, chat.responder)
            self.answer = chat.ask(context, live.add_text)

        self.worker.submit(Job(job))

    def start_sweep(self, plan: list[Settings]) -> None:
        questions, points = self.recording.questions, list[sweep.Point]()
        self.points = points

        def job(chat: Conversation, live: Live) -> None:
            if any(settings.strategy == "retrieve" for settings in plan):
                self._index(chat, live)
            if any(settings.strategy == "summarize" for settings in plan):
                until_ready(chat, live)
            for point in sweep.sweep(chat, questions, plan, live.set_status):
                points.append(point)

        self.worker.submit(Job(job))

    def cancel(self) -> None:
        indexing = self.worker.live and self.worker.live.status.startswith("Indexing")
        self.worker.interrupt()
        if indexing:  # An error keeps it from starting again at once.
            way_out = "Choose another strategy, then Retrieve, to carry on."
            self.worker.error = f"Indexing was cancelled. {way_out}"

    def trace(self, point: sweep.Point, question: Question) -> None:
        """Go to the very request that the sweep built for this question."""
        self.worker.dismiss()
        self.settings, self.question = point.settings, question
        self.position = len(self.recording.transcript)
        self.extras |= {name: getattr(point.settings, name) for name in FOR_AGENTS}
        if point.settings.strategy == "summarize":
            self.summaries = [point.summary]

    def _index(self, chat: Conversation, live: Live) -> None:
        turns = chat.history.transcript

        def on_progress(status: str) -> None:
            if not self.is_watched():  # It carries on from here when a tab opens it.
                raise Discarded
            live.set_status(status)

        Index.of(turns).catch_up(turns, chat.find_embed(), on_progress)

    def _load(self, choices: list[Choice], number: int) -> None:
        recording = choices[number].read()
        self.worker.interrupt()
        self.worker.conversation.restore(History(recording.transcript))
        self.choices, self.chosen, self.recording = choices, number, recording
        # With no question of its own, it opens one turn short, to have a next message.
        self.position = len(recording.transcript) - (0 if recording.questions else 1)
        self.question = next(iter(recording.questions), None)
        self.summaries, self.points, self.answer = [], [], None
