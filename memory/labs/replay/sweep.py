"""Which strategy gets the evidence to the model, and at what size?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory.activities.insight.evidence import holds, plain, unsent
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.labs.replay.recording import Question
from memory.models.caller import ignore
from memory.models.responder import Call, OnText
from memory.settings import Settings
from memory.short_term import limits
from memory.short_term.strategies import window_start
from memory.short_term.summarizer import calls_needed, cap, refreshed
from memory.short_term.summary import Summary
from memory.text.spreadsheet import as_csv
from memory.transcript import Transcript

BUDGETS = (250, 500, 1000, 2000, 4000)


@dataclass(frozen=True)
class Point:
    settings: Settings
    summary: Summary
    mean_tokens: int
    asked: int
    missed: tuple[Question, ...]

    @property
    def share(self) -> float:
        return 1 - len(self.missed) / self.asked

    @property
    def name(self) -> str:
        strategy, budget = self.settings.strategy.capitalize(), self.settings.max_tokens
        return f"{strategy}, {budget:,} tokens" if budget else strategy


def typed_question(line: str, turns: Transcript) -> Question:
    """From "Where do I sit? => 12C". A phrase never said would fail every strategy."""
    text, _, phrase = (part.strip() for part in line.partition("=>"))
    limits.check_message(text)
    if phrase := phrase.strip("\"'“”‘’ "):
        said = plain(" ".join(message.text for turn in turns for message in turn.sent))
        if not holds(said, plain(phrase)):
            problem = f"“{phrase[:80]}” is nowhere in this conversation."
            raise LabError(f"{problem} Copy the phrase from a message.")
    return Question(text, (phrase,) if phrase else ())


def sweep(
    chat: Conversation,
    questions: Sequence[Question],
    plan: Sequence[Settings],
    on_progress: OnText = ignore,
) -> Iterator[Point]:
    """`chat` holds the whole recording, and gains only the summarizer's calls."""
    if not (marked := [question for question in questions if question.evidence]):
        needed = "a question with a phrase or evidence that must reach the model"
        raise LabError(f"The test needs {needed}.")
    summary = Summary()
    for settings in _in_order(plan):
        if settings.strategy == "summarize":
            waiting = to_summarize(chat, summary.covers, settings, marked)
            summary = summarized(chat, summary, waiting, settings, on_progress)
        past = History(chat.history.transcript).with_summary(summary)
        fork, name = chat.fork(settings, history=past), settings.strategy.capitalize()
        tokens, missed = 0, []
        for number, question in enumerate(marked, 1):
            on_progress(f"{name}: question {number:,} of {len(marked):,}")
            context = fork.build_context(question.text)
            tokens += context.tokens
            if unsent(context, *question.evidence):
                missed.append(question)
        mean_tokens = round(tokens / len(marked))
        yield Point(settings, summary, mean_tokens, len(marked), tuple(missed))


def to_csv(points: Sequence[Point]) -> bytes:
    header = ("strategy", "budget", "mean_tokens", "questions", "evidence_sent")
    rows: list[Sequence[object]] = [header]
    for point in points:
        strategy, budget = point.settings.strategy, point.settings.max_tokens
        sent = point.asked - len(point.missed)
        rows.append((strategy, budget, point.mean_tokens, point.asked, sent))
    return as_csv(rows)


def count_calls(
    chat: Conversation, questions: Sequence[Question], plan: Sequence[Settings]
) -> int:
    """How many times `sweep` will call the model."""
    marked = [question for question in questions if question.evidence]
    calls = covers = 0
    for settings in _in_order(plan):
        if settings.strategy == "summarize":
            turns = to_summarize(chat, covers, settings, marked)
            calls += calls_needed(turns, settings, chat.responder)
            covers += len(turns)
    return calls


def to_summarize(
    chat: Conversation, covers: int, settings: Settings, questions: Sequence[Question]
) -> Transcript:
    """The turns outside the window, given a full summary and the longest question."""
    texts = (question.text for question in questions)
    longest = max(texts, key=chat.responder.counter.text, default="")
    rest = chat.fork(replace(settings, strategy="none")).build_context(longest)
    left = settings.max_tokens and max(1, settings.max_tokens - cap(settings) - 4)
    turns = chat.history.transcript
    return turns[covers : window_start(turns, replace(settings, max_tokens=left), rest)]


def summarized(
    chat: Conversation,
    summary: Summary,
    turns: Transcript,
    settings: Settings,
    on_progress: OnText,
) -> Summary:
    total = calls_needed(turns, settings, chat.responder)
    first = len(chat.history.calls)

    def ask(context: Context) -> Call:
        number = len(chat.history.calls) - first + 1

        def report(_: str = "") -> None:  # With each word too, so that it can cancel.
            on_progress(f"Summarizing for this budget: call {number:,} of {total:,}")

        report()
        return chat.ask(context, report)

    return [summary, *refreshed(summary, turns, settings, chat.responder, ask)][-1]


def _in_order(plan: Sequence[Settings]) -> list[Settings]:
    """Summaries go last, from the largest budget down, so each turn is summarized once."""
    return sorted(plan, key=lambda s: (s.strategy == "summarize", -(s.max_tokens or 0)))
