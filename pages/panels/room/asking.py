"""Ask the room: a lesson's prediction, the votes, and the run that settles it."""

from collections import Counter

import streamlit as st

from memory.activities.course import ticking
from memory.activities.course.cells import Cell, Lesson, Step
from memory.activities.course.results import Result
from memory.activities.room import experiments
from memory.activities.room.board import Board, Poll
from memory.conversation import Conversation
from memory.labs import lessons as labs
from memory.runtime.classroom.roll import Roll, Student
from memory.runtime.worker import Worker
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.in_flight import working
from pages.panels.markup import (
    alert,
    heading,
    joined,
    said,
    show,
    tag,
    text,
)
from pages.picture import markdown
from pages.picture.exact import blocks, saved_blocks
from pages.shell import in_class, state
from pages.shell.frame import attempt
from pages.shell.layout import panel, scrolling, toolbar
from pages.shell.page import Page


def view(page: Page, students: dict[str, Student], lessons: dict[str, Lesson]) -> None:
    board = Board(state.workspaces().storage)
    poll, _ = page.follow(board.news) or (None, None)
    tally = page.follow(board.tally) or Counter()
    here = page.follow(Roll(board.storage).here) or 0
    responder = page.workspace.responder
    worker = state.per_user("experiment", lambda: Worker(Conversation(responder)))
    page.watch(worker)
    lesson = lessons.get(poll.lesson) if poll else None
    if poll and lesson and poll.cell not in experiments.askable(lesson):
        lesson = None  # Its file has been edited since.
    with toolbar("ask"):
        _buttons(board, worker, poll, lesson, _choose(lessons, poll))
    if not (poll and lesson):
        show(tag("intro", "Choose a prediction. Ask sends it to every screen."))
        return
    result = board.result() if poll.answer else None
    cell = next(cell for cell in lesson.cells if cell.title == poll.cell)
    left, right = st.columns(2, gap="xsmall")
    with left, panel("poll"), scrolling("poll"):
        show(heading(f"{lesson.title}: {poll.cell}"))
        votes = _split(poll, tally) if poll.answer else _turnout(tally.total(), here)
        show(tag("large", text(poll.question)), votes)
        show(tag("large plain-weight", text(result.because) if result else ""))
        show(tag("large plain-weight", _explanation(cell, result)))
        show(alert(worker.error))
    with right, panel("experiment"):
        _experiment(page, worker, poll, result, getattr(cell, "trace", ""))


def _buttons(
    board: Board, worker: Worker, up: Poll | None, lesson: Lesson | None, new: Poll
) -> None:
    """The clicker presses whichever button's key starts with "forward"."""

    def ask(poll: Poll | None) -> None:
        worker.interrupt(Conversation(worker.conversation.responder))
        board.ask(poll)

    def run() -> None:
        if up and lesson and not worker.busy:
            responder = state.workspace().responder
            worker.submit(experiments.settle(board, up, lesson, responder, labs.run))

    can_run = bool(up and lesson and not up.answer)
    is_up = bool(up and (up.lesson, up.cell) == (new.lesson, new.cell))
    st.button(
        "Ask",
        key="ask" if can_run else "forward_ask",
        type="secondary" if can_run else "primary",
        disabled=is_up,  # Asking it again would wipe its votes.
        on_click=attempt(ask, new),
    )
    st.button(
        "Close the vote and run it",
        key="forward_run",
        type="primary",
        disabled=not can_run or worker.busy,
        on_click=attempt(run),
    )
    st.button("Take it down", disabled=not up, on_click=attempt(ask, None))


def _choose(lessons: dict[str, Lesson], poll: Poll | None) -> Poll:
    """It starts on the question that is up, and moves on once that has its answer."""
    steps = [(name, x) for name in lessons for x in experiments.askable(lessons[name])]
    at = 0
    if poll and (poll.lesson, poll.cell) in steps:
        at = steps.index((poll.lesson, poll.cell)) + bool(poll.answer)
    usual, first = steps[at % len(steps)]
    name, binding = state.remembered("ask_lesson", usual, about=(at, steps))
    titles = {each: lessons[each].title for each, _ in steps}
    widgets.select("Lesson", titles, **binding)
    cells = experiments.askable(lessons[name])
    first = first if name == usual else next(iter(cells))
    title, binding = state.remembered("ask_cell", first, about=(at, name, cells))
    widgets.select("Step", list(cells), **binding)
    return experiments.poll_for(lessons[name], cells[title])


def _explanation(cell: Cell, result: Result | None) -> str:
    """The lesson's comment is true only of a step that came out as it expects."""
    if not (result and isinstance(cell, Step) and cell.expect is not None):
        return ""
    return markdown.rendered(cell.explain) if result.holds == cell.expect else ""


def _turnout(total: int, here: int) -> str:
    """The split is held back, or late voters would follow the early ones."""
    count = tag("large votes", f"{total:,} of {max(here, total):,} have voted")
    return count + tag("", name="progress", value=total, max=here or 1)


def _split(poll: Poll, tally: Counter[str]) -> str:
    total = tally.total()

    def bar(choice: str, count: int, is_right: bool) -> str:
        size = "" if poll.is_ticked else "large"
        tone, mark = ("good", "✓ ") if is_right else ("", "")
        words = text(f"{mark}{choice}: {counted(count, 'vote')}")
        length = tag("", name="i", style=f"width:{100 * count / (total or 1):.0f}%")
        return tag(f"{size} tally {tone}", words, length)

    if not poll.is_ticked:
        tied = poll.answer.split(" and ")
        return joined(bar(x.capitalize(), tally[x], x in tied) for x in poll.choices)
    ticks = Counter(n for vote in tally.elements() for n in ticking.numbers_in(vote))
    sent = ticking.numbers_in(poll.answer)
    numbers = range(1, len(poll.choices) + 1)
    top = tag("large", f"{tally[poll.answer]:,} of {total:,} chose the right turns.")
    return top + joined(bar(f"Turn {n}", ticks[n], n in sent) for n in numbers)


def _experiment(
    page: Page, worker: Worker, poll: Poll, result: Result | None, phrase: str
) -> None:
    if worker.busy:
        show(heading("Running"))
        with scrolling("request_room"):
            request = worker.snapshot.first.answering
            show(blocks(request, phrase) if request else "")
        page.live(lambda: working(worker.live), streams=True)
    elif result and result.request:
        tokens = sum(block.tokens for block in result.request)
        show(heading("The request", f"{tokens:,} tokens"))
        with scrolling("request_room"):
            show(saved_blocks(result.request, phrase))
        with scrolling("reply_room"):
            reply = tag("reply", text(result.reply, phrase))
            show(tag("turn question", tag("body", reply)) if result.reply else "")
    else:
        show(heading(poll.cell))
        with scrolling("setting"):
            numbered = enumerate(poll.choices if poll.is_ticked else (), 1)
            in_class.scenario(poll)
            show(tag("to-say", *(said(f"{n}. {line}") for n, line in numbered)))
