"""Plays the 45-minute plan once, so that the local model's answers are kept for class."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from memory.activities.course.cells import Lesson, Step
from memory.activities.course.loading import find_lesson, load_lessons
from memory.activities.room import experiments
from memory.config import Config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.file.fact_file import FactFile
from memory.long_term.file.places import InMemory
from memory.models.download import Progress, Report
from memory.runtime import playing, story
from memory.runtime.jobs import Job, View
from memory.runtime.script import load_script
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace

LESSONS = ("2", "4")  # As in docs/teaching.md.
OVERVIEW = View(lanes=2, has_facts_switch=True)


def rehearse(config: Config, report: Report) -> None:
    """It plays as the pages do, so that the requests are the very same."""
    workspace = Workspace(config, FactFile(InMemory()))
    parts: list[Callable[[], None]] = [partial(_secret_code, workspace)]
    parts.append(partial(story.start, workspace))
    parts += [partial(story.go_on, workspace)] * (len(story.load().steps) - 1)

    lessons, _ = load_lessons(config.home)
    for lesson in filter(None, (find_lesson(lessons, name) for name in LESSONS)):
        for i, cell in enumerate(lesson.cells):
            if isinstance(cell, Step) and not cell.optional:
                parts.append(partial(_step, workspace, lesson, i))

    progress = Progress("Computing the answers of the 45-minute plan", report)
    for done, part in enumerate(parts):
        progress.show(done / len(parts))
        part()
        _finish(workspace.chat)
    progress.show(1)


def _secret_code(workspace: Workspace) -> None:
    script = load_script("secret_code")
    pinned = script.pin(workspace.usual_settings)
    lanes = [replace(pinned, strategy=name) for name in ("trim", "summarize")]
    playing.play(workspace, script, len(script.lines), OVERVIEW, lanes)


def _step(workspace: Workspace, lesson: Lesson, i: int) -> None:
    responder = workspace.responder
    run = partial(experiments.run, lesson, i, responder=responder)
    worker = Worker(Conversation(responder))
    worker.submit(Job(lambda chat, live: str(run(chat, live))))
    _finish(worker)


def _finish(worker: Worker) -> None:
    worker.wait()
    if worker.error:
        raise LabError(worker.error)
