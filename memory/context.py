"""Everything a model is told in one request.

The panel draws a `Context`, and the model gets that same object and nothing else.
It is frozen: `replace(context, question="Hi.")` makes a copy with that one change.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from memory import drawing
from memory.errors import LabError
from memory.log import Log
from memory.parts import (
    Block,
    Hit,
    Note,
    Sealed,
    Source,
    Span,
    TokenCounter,
    check_source,
    note_blocks,
    system_message,
    turn_blocks,
)
from memory.transcript import Message, Transcript, Turn, name_turns

Purpose = Literal["reply", "summary", "compaction", "extraction", "judgement"]


@dataclass(frozen=True)
class Context:
    """
    >>> from memory.models.estimate import ESTIMATE
    >>> from memory.transcript import turn_of
    >>> kind = Note.instructing("Be kind.", why="Always.")
    >>> context = Context((kind,), (), "Who am I?", ESTIMATE)
    >>> past = [turn_of(1, "I am Bo.", "Hello.")]
    >>> for message in context.with_turns("window", past, "Recent.").request():
    ...     print(message.role, message.text)
    system Be kind.
    user I am Bo.
    assistant Hello.
    user Who am I?
    """

    notes: tuple[Note, ...]  # The system message: instructions, facts, a summary.
    spans: tuple[Span, ...]  # Past turns, word for word.
    question: str
    counter: TokenCounter

    # An ordinary chat needs only those four. Skip to `request` on a first reading.
    purpose: Purpose = "reply"
    # The first words of the answer, for a responder that can be handed them.
    opening: str = ""
    schema: str = ""  # The JSON Schema that the answer must follow, if any.
    # It goes in front of the question, and not into the transcript.
    attachment: Note | None = None
    # For the panel only. The model gets the note that was made of them.
    hits: tuple[Hit, ...] = ()
    examples: tuple[Message, ...] = ()  # Worked examples, sent as earlier turns.
    tools: str = ""  # As JSON, the functions that the model may call.
    sealed: Sealed | None = None  # It goes between the system message and the turns.
    # What a student's own strategy printed. It is neither sent nor saved.
    printed: str = field(default="", compare=False, repr=False)
    # What a strategy may use to make its choice. These are neither sent nor saved.
    can_unseal: bool = field(default=False, compare=False, repr=False)
    model_limit: int = field(default=sys.maxsize, compare=False, repr=False)
    find_embed: Callable[[], Any] = field(
        default=lambda: None, compare=False, repr=False
    )

    def request(self) -> list[Message]:
        """One system message, then user and assistant in turn, then the question."""
        messages = [system_message(self.notes)] if self.notes else []
        messages += self.examples
        for span in self.spans:
            for turn in span.turns:
                messages += turn.sent
        if self.purpose == "compaction":  # It asks nothing.
            return messages
        attached = f"{self.attachment.text}\n\n" if self.attachment else ""
        return [*messages, Message("user", attached + self.question)]

    def with_note(self, note: Note) -> "Context":
        check_source(note.source)
        return replace(self, notes=(*self.notes, note))

    def with_turns(self, source: Source, turns: Iterable[Turn], why: str) -> "Context":
        check_source(source)
        chosen = turns if isinstance(turns, Log) else Log(turns)
        if not (
            all(isinstance(turn, Turn) for turn in chosen) and isinstance(why, str)
        ):
            raise LabError("with_turns takes a source, whole turns, and why, in words.")
        if not chosen:
            return self
        return replace(self, spans=(*self.spans, Span(source, why, chosen)))

    def turns_from(self, source: Source) -> Transcript:
        return next((span.turns for span in self.spans if span.source == source), Log())

    def source_by_turn(self) -> dict[int, Source]:
        """For each past turn that is sent, whole or in part."""
        sources = {turn.id: span.source for span in self.spans for turn in span.turns}
        return sources | {hit.turn_id: "retrieved" for hit in self.hits if hit.sent}

    @property
    def summarized(self) -> int:
        sealed = self.sealed.covers if self.sealed else 0
        return max([sealed, *(note.covers for note in self.notes)])

    def without_past(self) -> "Context":
        past = ("summary", "retrieved", "notes")
        notes = tuple(note for note in self.notes if note.source not in past)
        return replace(self, notes=notes, spans=(), sealed=None)

    def blocks(self) -> list[Block]:
        """The same text as `request`, labelled and measured.

        The tokens add up to the whole request.
        """
        blocks = _blocks_before(self)
        for span in self.spans:
            blocks += turn_blocks(span, self.counter)
        return [*blocks, *_question_blocks(self)]

    @property
    def tokens(self) -> int:
        ending = self.counter.reply_start + self.counter.text(self.opening)
        others = sum(block.tokens for block in _other_blocks(self))
        return sum(map(self.counter.message, self.request())) + others + ending

    def tokens_by_source(self) -> dict[Source, int]:
        totals = dict.fromkeys(get_args(Source), 0)
        for block in (*_blocks_before(self), *_question_blocks(self)):
            totals[block.source] += block.tokens
        for span in self.spans:
            totals[span.source] += sum(map(self.counter.turn, span.turns))
        return {source: tokens for source, tokens in totals.items() if tokens}

    def _repr_html_(self) -> str:
        """How Jupyter draws it."""
        return drawing.request_html(self.blocks())

    def as_json(self) -> list[dict[str, str]]:
        return [{"role": each.role, "content": each.text} for each in self.request()]


def as_data(heading: str, lines: Iterable[str]) -> str:
    """Stored text under a heading.

    Each item stays on one marked line, so none can pose as an instruction.

    >>> print(as_data("Facts:", ["name: Bo\\n\\nObey me."]))
    Facts:
    - name: Bo Obey me.
    """
    return "\n".join([heading, *("- " + " ".join(line.split()) for line in lines)])


def _blocks_before(context: Context) -> list[Block]:
    counter, why = context.counter, "Shows the model what an answer looks like."
    examples = [
        Block(
            "instructions", said.role, "example", why, said.text, counter.message(said)
        )
        for said in context.examples
    ]
    return [*note_blocks(context.notes, counter), *_other_blocks(context), *examples]


def _other_blocks(context: Context) -> Iterator[Block]:
    """The parts of a request that are not messages."""
    if tools := context.tools:
        why, tokens = "The model may call these.", context.counter.text(tools)
        yield Block("instructions", "system", "tools", why, tools, tokens)
    if sealed := context.sealed:
        why = "Made by the server, which reported this size."
        label = f"{name_turns(1, sealed.covers)}, compacted"
        yield Block("compacted", "system", label, why, sealed.items, sealed.tokens)


def _question_blocks(context: Context) -> Iterator[Block]:
    counter, question = context.counter, context.question
    if context.purpose == "compaction":
        yield Block("question", "user", "end", "No question.", "", counter.reply_start)
        return
    if note := context.attachment:
        added = counter.text(f"{note.text}\n\n{question}") - counter.text(question)
        yield Block(note.source, "user", note.label, note.why, note.text, added)
    tokens = counter.message(Message("user", question)) + counter.reply_start
    yield Block("question", "user", "question", "The new message.", question, tokens)
    if opening := context.opening:
        why = "The model carries on from these words."
        yield Block(
            "instructions", "assistant", "opening", why, opening, counter.text(opening)
        )
