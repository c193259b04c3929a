"""The prediction in which a student ticks the messages that will be sent."""

from collections.abc import Collection, Iterable, Sequence

from memory.activities.course.cells import Cell, Lesson, Step
from memory.activities.course.running import lines_of
from memory.history import History
from memory.runtime import commands

NONE = "none"


def messages_in(cells: Iterable[Cell]) -> list[str]:
    """All that these cells say, in any session. The last is the question."""
    steps = (cell for cell in cells if isinstance(cell, Step))
    lines = (line for step in steps for line in lines_of(step.say))
    return [line for line in lines if not commands.parse(line)]


def messages_at(lesson: Lesson, i: int) -> list[str]:
    return messages_in(lesson.cells[j] for j in lesson.steps_to(i))


def numbered(messages: Iterable[str], box: str = "") -> str:
    return "".join(f"\n{box}{n}. {line}" for n, line in enumerate(messages, 1))


def question_heading(lines: Collection[str]) -> str:
    when = "In a new session, the" if "/reset" in lines else "The"
    return f"{when} last question is:"


def fates(count: int, history: History) -> list[str]:
    """Of the `count` messages before the last question: sent, in the summary, or not."""
    if not history.exchanges:
        return ["not sent"] * count
    request, last = history.exchanges[-1].call.context, len(history.transcript)
    known = dict.fromkeys(range(1, request.summarized + 1), "in the summary")
    known |= dict.fromkeys(request.source_by_turn(), "sent")
    # An earlier session's messages have ids below 1.
    return [known.get(id, "not sent") for id in range(last - count, last)]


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
