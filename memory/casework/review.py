"""The agent: a conversation that reads one document a turn, and is compacted as it goes."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Literal

from memory.casework import prompts
from memory.casework.case import Case, Document, Question
from memory.casework.findings import passages
from memory.casework.memo import notes_for
from memory.casework.reading import Read, attachment, examine
from memory.casework.state import Open, State
from memory.context import Context, Note, as_data
from memory.conversation import Conversation
from memory.limits import TooLarge
from memory.long_term.learning import Learned
from memory.long_term.selection import Selection
from memory.models.responder import Answer, OnText, Responder, Wrapper, ignore
from memory.settings import Settings
from memory.short_term.triggers import Compaction
from memory.words import STOPWORDS, words

USUAL = Settings(
    instructions=prompts.INSTRUCTIONS,
    strategy="summarize",
    max_turns=0,
    trigger="phase",
    refresh_every=3,
    max_summary_tokens=80,
    summary_prompt=prompts.SUMMARY,
    guard=False,  # Here the working state does the guard's job, and the page can turn that off.
    long_term=False,
)
LIMIT_TOKENS = 700


@dataclass(frozen=True)
class Compacted:
    compaction: Compaction
    before: State
    after: State


@dataclass
class Review(Conversation):
    case: Case = field(kw_only=True)
    preserve: bool = True
    lessons: tuple[str, ...] = ()
    state: State = field(default_factory=State)
    place: int = 0  # The next of the case's readings.
    events: tuple[Read | Compacted | str, ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # What it has written, by path. None of it goes to disk.
    ending: Literal["", "finished", "overflowed", "lost its place"] = ""
    times_lost: int = 0
    _reading: tuple[Document, Question] | None = None

    def step(self, on_text: OnText = ignore, on_progress: OnText = ignore) -> None:
        """Read the next document, note what it shows, and compact if it is time."""
        place, (document, question) = self.place, self.case.readings[self.place]
        on_progress(f"Reading {document.id}, {document.title}")
        try:
            read = self._read(document, question, on_text)
        except TooLarge as refusal:
            size = str(refusal).partition(" You can")[0]
            self._end("overflowed", f"It could not read {document.id}. {size} Compact, or raise the limit.")
            return
        self.events += (read,)
        state = self.state.after(question, read.finding, read.why_open)
        if self.place == place and not self.ending:  # A compaction to make room may have lost the place.
            state = self._advance(state, document.batch)
        self._hold(state)
        if self.place == len(self.case.readings):
            self._end("finished", "Every batch has been read.")
        elif not self.ending:
            self.refresh_if_due(on_progress)

    def snapshot(self) -> "Review":
        """For a page to draw while the run goes on. `replace` reads field by field, and could span two steps."""
        return copy(self)

    def build_context(self, question: str = "", selection: Selection | None = None) -> Context:
        context = super().build_context(question, selection)
        if self.lessons:
            text = as_data(prompts.LESSONS_HEADING, self.lessons)
            lessons = Note("lessons", "lessons", "Learned in earlier runs.", text)
            context = replace(context, notes=(context.notes[0], lessons, *context.notes[1:]))
        if not (question and self._reading):
            return context
        document, asked = self._reading
        attached = attachment(document, passages(document), "Sent only while it is being read.")
        topic = " ".join([word for word in words(asked.ask) if word not in STOPWORDS][-3:])
        opening = prompts.READ_OPENING.format(document=document.id, topic=topic)
        return replace(context, attachment=attached, opening=opening if self.responder.takes_opening else "")

    def refresh(
        self,
        question: str = "",
        selection: Selection | None = None,
        on_progress: OnText = ignore,
        cause: str = "",
    ) -> None:
        """Without preservation, the working state goes to the summarizer with everything else."""
        before, state, history = self.build_context(), self.state, self.history
        seeded = replace(history.summary, notes=(*history.summary.notes, *history.task.state))
        fork = replace(self, history=history if self.preserve else history.with_summary(seeded))
        Conversation.refresh(fork, question, selection, on_progress, cause)
        if len(fork.history.compactions) == len(history.compactions):
            self.history = replace(history, charges=fork.history.charges, warning=fork.history.warning)
            return
        self.history = fork.history if self.preserve else replace(fork.history, task=State().as_task())
        left = state.found_in("\n".join(message.text for message in self.build_context().request()))
        self._hold(left)
        last = fork.history.compactions[-1]
        measured = Compaction.between(before, self.build_context(), last.cause, last.after_turn)
        self.events += (Compacted(measured, state, left),)
        if not left.batch:
            self._lose_place()

    def _read(self, document: Document, question: Question, on_text: OnText) -> Read:
        self._reading = document, question
        try:
            asked = prompts.READ.format(document=document.id, question=question.ask)
            self.reply(asked, Learned(), on_text)
        finally:
            self._reading = None
        return examine(self, self.case, document, question)

    def _advance(self, state: State, batch: int) -> State:
        self.place += 1
        following = [document.batch for document, _ in self.case.readings[self.place : self.place + 1]]
        if following == [batch]:
            return state
        path = f"notes/batch-{batch}.md"
        self.files = tuple((dict(self.files) | {path: notes_for(self.case, state, batch)}).items())
        artifacts = tuple(dict.fromkeys((*state.artifacts, path)))
        return replace(state, batch=following[0] if following else batch, artifacts=artifacts)

    def _lose_place(self) -> None:
        self.times_lost += 1
        if self.times_lost > 1:
            self._end(
                "lost its place", "It has lost its place again. It could go round for ever, so it stops."
            )
            return
        self.events += (
            "Nothing in its context says which batch it is on, so it starts again from the first.",
        )
        self.place = 0
        self._hold(replace(self.state, batch=1))
        self.history = replace(self.history, refreshed_in=self.history.task.phase)

    def _hold(self, state: State) -> None:
        self.state, self.history = state, replace(self.history, task=state.as_task())

    def _end(self, ending: Literal["finished", "overflowed", "lost its place"], words: str) -> None:
        self.events, self.ending = (*self.events, words), ending


def start_review(
    case: Case,
    responder: Responder,
    settings: Settings = USUAL,
    *,
    limit_tokens: int = LIMIT_TOKENS,
    preserve: bool = True,
    lessons: tuple[str, ...] = (),
) -> Review:
    review = Review(
        _Limited(responder, limit_tokens), settings, case=case, preserve=preserve, lessons=lessons
    )
    review._hold(State(1, (), tuple(map(Open, case.questions)), ("manifest.csv",), case.concerns))
    review.history = replace(review.history, refreshed_in=review.history.task.phase)
    return review


class _Limited(Wrapper):
    """The same responder under a smaller limit, so that a short case can stand for a long one."""

    def __init__(self, real: Responder, limit_tokens: int) -> None:
        super().__init__(real)
        self.context_limit = min(real.context_limit, limit_tokens + real.reply_tokens)

    @property
    def place_in_queue(self) -> int:
        return self.real.place_in_queue

    def answer(self, context: Context, on_text: OnText) -> Answer:
        return self.real.answer(context, on_text)
