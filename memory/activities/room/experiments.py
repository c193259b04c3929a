"""A lesson's prediction as a question for the room, and the run that settles it."""

from memory.activities.course import results, running
from memory.activities.course.cells import Lesson, Logged, Race, Step
from memory.activities.course.results import Result
from memory.activities.room.board import Poll
from memory.conversation import Conversation
from memory.models.responder import Responder
from memory.runtime.jobs import Live, until_ready


def askable(lesson: Lesson) -> dict[str, int]:
    """The places of the cells that can be put to the room, by title."""
    return {
        cell.title: i
        for i, cell in enumerate(lesson.cells)
        if isinstance(cell, Step | Race | Logged) and results.question_of(cell)
    }


def poll_for(lesson: Lesson, i: int) -> Poll:
    cell = lesson.cells[i]
    choices = cell.strategies if isinstance(cell, Race) else ("Yes", "No")
    question = results.question_of(cell)
    return Poll(lesson=lesson.name, cell=cell.title, question=question, choices=choices)


def steps_to(lesson: Lesson, i: int | None) -> list[Step]:
    """A step, after the ones that it carries on from."""
    if i is None or not isinstance(step := lesson.cells[i], Step):
        return []
    return [*steps_to(lesson, lesson.builds_on(i)), step]


def run(
    lesson: Lesson, i: int, chat: Conversation, live: Live, responder: Responder
) -> Result:
    cell = lesson.cells[i]
    if isinstance(cell, Race):
        return results.of_race(cell, running.run_race(cell), "")
    if isinstance(cell, Logged):
        return results.of_log(cell, "")
    outcome = None
    for step in steps_to(lesson, i):
        running.prepare(step, chat, outcome, responder)
        until_ready(chat, live)
        outcome = running.run_step(step, chat, live)
    assert outcome
    return results.of_step(outcome, "")
