"""A lesson's prediction as a question for the room, and the run that settles it."""

from memory.activities.course import results
from memory.activities.course.cells import CaseRun, Experiment, Lesson
from memory.activities.course.results import Result
from memory.activities.room.board import Poll
from memory.conversation import Conversation
from memory.models.responder import Responder
from memory.runtime.jobs import Live


def askable(lesson: Lesson) -> dict[str, int]:
    """The places of the cells that can be put to the room, by title."""
    return {
        cell.title: i
        for i, cell in enumerate(lesson.cells)
        if not isinstance(cell, CaseRun) and results.question_of(cell)
    }


def poll_for(lesson: Lesson, i: int) -> Poll:
    cell = lesson.cells[i]
    question, choices = results.question_of(cell), results.choices_of(cell)
    return Poll(lesson=lesson.name, cell=cell.title, question=question, choices=choices)


def steps_to(lesson: Lesson, i: int | None) -> list[Experiment]:
    """A step, after the ones that it carries on from."""
    if i is None or not isinstance(step := lesson.cells[i], Experiment):
        return []
    return [*steps_to(lesson, lesson.builds_on(i)), step]


def run(
    lesson: Lesson, i: int, chat: Conversation, live: Live, responder: Responder
) -> Result:
    outcome = None
    for cell in steps_to(lesson, i):
        outcome = results.run(cell, responder, outcome, chat=chat, live=live)
    assert outcome
    return outcome.result
