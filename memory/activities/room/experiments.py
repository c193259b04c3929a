"""A lesson's prediction as a question for the room, and the run that settles it."""

from dataclasses import replace

from memory.activities.course import results, ticking
from memory.activities.course.cells import CaseRun, Experiment, Lesson, Step
from memory.activities.course.results import Result
from memory.activities.course.setting import describe, settings_at
from memory.activities.room.board import Board, Poll
from memory.conversation import Conversation
from memory.errors import LabError
from memory.models.responder import Responder
from memory.runtime.jobs import Job, Live


def askable(lesson: Lesson) -> dict[str, int]:
    """The places of the cells that can be put to the room, by title."""
    return {
        cell.title: i
        for i, cell in enumerate(lesson.cells)
        if results.question_of(cell)
        if not (isinstance(cell, CaseRun) or cell.is_diagnosis)
    }


def poll_for(lesson: Lesson, i: int) -> Poll:
    cell = lesson.cells[i]
    messages = tuple(ticking.messages_at(lesson, i))
    steps = [lesson.cells[j] for j in lesson.steps_to(i)]
    lines = [line for step in steps if isinstance(step, Step) for line in step.say]
    if isinstance(cell, Step) and cell.is_ticked:  # The rest are beside their boxes.
        lines = [*(line for line in cell.say if line == "/reset"), *messages[-1:]]
    # A step that carries on may say nothing new of its own.
    read = next((step.read for step in reversed(steps) if step.read), "")
    return Poll(
        lesson=lesson.name,
        cell=cell.title,
        question=results.question_of(cell),
        choices=messages[:-1] if cell.is_ticked else results.choices_of(cell),
        is_ticked=cell.is_ticked,
        scenario=read,
        setting=describe(settings_at(lesson, i)) if isinstance(cell, Step) else "",
        facts=next(
            (x.memory for x in reversed(steps) if isinstance(x, Step) and x.memory), ""
        ),
        lines=tuple(lines),
    )


def settle(
    board: Board,
    poll: Poll,
    lesson: Lesson,
    responder: Responder,
    run_cell: results.Run,
) -> Job:
    """Close the vote now. The job runs the experiment, and reveals its answer."""
    closed = board.close(poll)
    i = askable(lesson)[poll.cell]

    def job(chat: Conversation, live: Live) -> None:
        if not (result := run(lesson, i, chat, live, responder, run_cell)).is_marked:
            raise LabError(
                f"{result} Choose one under “Answered by”, and run it again."
            )
        board.reveal(closed, result)

    return Job(job)


def run(
    lesson: Lesson,
    i: int,
    chat: Conversation,
    live: Live,
    responder: Responder,
    run_cell: results.Run = results.run,
) -> Result:
    chat.use(caller=replace(chat.caller, is_public=True))
    outcome = None
    for cell in (lesson.cells[j] for j in lesson.steps_to(i)):
        if isinstance(cell, Experiment):
            outcome = run_cell(cell, responder, outcome, chat, live, "")
    assert outcome
    return outcome.result.model_copy(update={"holds": outcome.holds})
