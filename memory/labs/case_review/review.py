"""The agent. It reads one document a turn, and its chat is compacted as it goes."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Literal

from memory.context import Context, Note, as_data
from memory.conversation import Conversation
from memory.extras import with_extras
from memory.history import History
from memory.labs.case_review import prompts
from memory.labs.case_review.case import Case, Document, Question
from memory.labs.case_review.findings import passages
from memory.labs.case_review.memo import notes_for
from memory.labs.case_review.reading import Read, attachment, examine
from memory.labs.case_review.state import State
from memory.models.caller import ignore
from memory.models.responder import OnText
from memory.short_term import triggers
from memory.short_term.limits import TooLarge, needs_room
from memory.short_term.steps import CLEARED
from memory.short_term.triggers import Compaction
from memory.text.words import STOPWORDS, words

Ending = Literal["", "finished", "overflowed", "lost its place"]


@dataclass(frozen=True)
class Compacted:
    compaction: Compaction
    before: State
    after: State


@dataclass
class Review:
    chat: Conversation
    case: Case
    preserve: bool
    tips: tuple[str, ...]
    state: State = field(default_factory=State)
    place: int = 0  # The next of the case's readings.
    events: tuple[Read | Compacted | str, ...] = ()
    # What it has written, by path. None of it goes to disk.
    files: tuple[tuple[str, str], ...] = ()
    ending: Ending = ""
    times_lost: int = 0

    def begin(self, state: State) -> None:
        """Set the first state. Starting in a phase must not trigger a compaction."""
        self._hold(state)
        self.chat.restore(replace(self.history, refreshed_in=self.history.task.phase))

    def step(self, on_text: OnText = ignore) -> None:
        """Read the next document, note what it shows, and compact if it is time."""
        place = self.place
        document, question = self.case.readings[place]
        self.chat.caller.on_progress(f"Reading {document.id}, {document.title}")
        try:
            read = self._read(document, question, on_text)
        except TooLarge as refusal:
            size = str(refusal).partition(" You can")[0]
            advice = "Compact, or raise the limit."
            self._end("overflowed", f"It could not read {document.id}. {size} {advice}")
            return
        self.events += (read,)
        state = self.state.after(question, read.finding, read.why_open)
        # A compaction to make room may have lost the place.
        if self.place == place and not self.ending:
            state = self._advance(state, document.batch)
        self._hold(state)
        if self.place == len(self.case.readings):
            self._end("finished", "Every batch has been read.")
        elif not self.ending and (cause := self.chat.why_refresh(self.build_context())):
            self._compact(cause)

    def snapshot(self) -> "Review":
        """For a page to draw while the run goes on."""
        now = copy(self)  # This reads every field at once.
        now.chat = self.chat.fork()
        return now

    @property
    def history(self) -> History:
        return self.chat.history

    def build_context(self, question: str = "") -> Context:
        """The conversation's own, with the tips of earlier runs."""
        context = self.chat.build_context(question)
        if keep := self.chat.settings.keep_results:
            context = self._with_results(context, keep)
        if not self.tips:
            return context
        text = as_data(prompts.TIPS_HEADING, self.tips)
        tips = Note("lessons", "tips", "Learned in earlier runs.", text)
        instructions, *rest = context.notes
        return replace(context, notes=(instructions, tips, *rest))

    def _with_results(self, context: Context, keep: int) -> Context:
        """A document is this agent's tool result. Usually none is sent a second time.

        Here each step that is sent has its call, and the last few have their results.
        """
        sent = context.source_by_turn()
        reads = [e for e in self.events if isinstance(e, Read) and e.turn_id in sent]
        lines = []
        for read in reads:
            result = read.document.text if read in reads[-keep:] else CLEARED
            lines.append(f"read({read.document.id}): {result}")
        text = as_data(prompts.RESULTS_HEADING, lines)
        note = Note("document", "tool results", "The last few are kept whole.", text)
        return context.with_note(note) if reads else context

    def _read(self, document: Document, question: Question, on_text: OnText) -> Read:
        chat = self.chat
        context = self._reading_context(document, question)
        while needs_room(context, chat.settings, chat.responder):
            if not self._compact(triggers.NO_ROOM, question=context.question):
                break
            context = self._reading_context(document, question)
        chat.reply(context.question, on_text, context)
        return examine(chat, self.case, document, question)

    def _reading_context(self, document: Document, question: Question) -> Context:
        asked = prompts.READ.format(document=document.id, question=question.ask)
        why = "Sent only while it is being read."
        attached = attachment(document, passages(document), why)
        context = with_extras(self.build_context(asked), attachment=attached)
        if not self.chat.responder.takes_opening:
            return context
        telling = [word for word in words(question.ask) if word not in STOPWORDS]
        topic = " ".join(telling[-3:])
        opening = prompts.READ_OPENING.format(document=document.id, topic=topic)
        return with_extras(context, opening=opening)

    def _compact(self, cause: str, question: str = "") -> bool:
        """Returns whether it worked."""
        before, state, history = self.build_context(), self.state, self.history
        fork = self.chat.fork()
        if not self.preserve:  # The working state goes to the summarizer with the rest.
            notes = (*history.summary.notes, *history.task.state)
            fork.restore(history.with_summary(replace(history.summary, notes=notes)))
        has_worked = fork.refresh(question, cause)
        after = fork.history
        if not has_worked:
            failed = replace(history, calls=after.calls, warning=after.warning)
            self.chat.restore(failed)
            return False
        if not self.preserve:
            after = replace(after, task=State().as_task())
        self.chat.restore(after)
        sent = "\n".join(message.text for message in self.build_context().request())
        left = state.found_in(sent)
        self._hold(left)
        turns = len(after.transcript)
        measured = Compaction.between(before, self.build_context(), cause, turns)
        self.events += (Compacted(measured, state, left),)
        if not left.batch:
            self._lose_place()
        return True

    def _advance(self, state: State, batch: int) -> State:
        self.place += 1
        following = [each.batch for each, _ in self.case.readings[self.place :]]
        if following[:1] == [batch]:
            return state
        path = f"notes/batch-{batch}.md"
        files = dict(self.files) | {path: notes_for(self.case, state, batch)}
        self.files = tuple(files.items())
        artifacts = tuple(dict.fromkeys((*state.artifacts, path)))
        return replace(state, batch=next(iter(following), batch), artifacts=artifacts)

    def _lose_place(self) -> None:
        self.times_lost += 1
        if self.times_lost > 1:
            why = "It could go round for ever, so it stops."
            self._end("lost its place", f"It has lost its place again. {why}")
            return
        why = "Nothing in its context says which batch it is on"
        self.events += (f"{why}, so it starts again from the first.",)
        self.place = 0
        self.begin(replace(self.state, batch=1))

    def _hold(self, state: State) -> None:
        self.state = state
        self.chat.restore(replace(self.history, task=state.as_task()))

    def _end(self, ending: Ending, words: str) -> None:
        self.events, self.ending = (*self.events, words), ending
