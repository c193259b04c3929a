"""The prediction in which a student ticks the messages that will be sent."""

from collections.abc import Collection, Iterable, Sequence

from memory.activities.course.cells import Lesson, Step
from memory.activities.course.running import lines_of
from memory.history import History
from memory.runtime import commands

QUESTION = (
    "Which of these earlier lines will be sent, word for word, with the last question?"
)
NONE = "none"


def messages_in(steps: Iterable[Step]) -> list[str]:
    """All that these steps say, in any session. The last is the question."""
    lines = (line for step in steps for line in lines_of(step.say))
    return [line for line in lines if not commands.parse(line)]


def messages_at(lesson: Lesson, i: int) -> list[str]:
    cells = (lesson.cells[j] for j in lesson.steps_to(i))
    return messages_in(cell for cell in cells if isinstance(cell, Step))


def fates(count: int, history: History) -> list[str]:
    """Of the `count` messages before the last question: sent, in the summary, or not."""
    if not history.exchanges:
        return ["not sent"] * count
    request, before = history.exchanges[-1].call.context, len(history.transcript) - 1
    sent, found = request.source_by_turn(), []
    for id in range(
        before - count + 1, before + 1
    ):  # An earlier session's are below 1.
        is_summarized = 0 < id <= request.summarized
        found.append(
            "sent" if id in sent else "in the summary" if is_summarized else "not sent"
        )
    return found


def as_answer(numbers: Collection[int]) -> str:
    """
    >>> as_answer({3, 1}), numbers_in("1, 3"), as_answer([])
    ('1, 3', {1, 3}, 'none')
    """
    return ", ".join(map(str, sorted(numbers))) or NONE


def numbers_in(answer: str) -> set[int]:
    return {int(part) for part in answer.split(", ") if part.isdecimal()}


def is_an_answer(answer: str, messages: Sequence[str]) -> bool:
    numbers = numbers_in(answer)
    return as_answer(numbers) == answer and numbers <= set(range(1, len(messages) + 1))
