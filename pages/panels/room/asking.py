"""Ask the room: a lesson's prediction, the votes, and the run that settles it."""

from collections import Counter
from collections.abc import Callable, Mapping

import streamlit as st

from memory.activities.course import ticking
from memory.activities.course.cells import Cell, Lesson
from memory.activities.room import experiments
from memory.activities.room.board import Board, Poll
from memory.conversation import Conversation
from memory.models.reuse import is_public
from memory.runtime.classroom.roll import Roll, Student
from memory.runtime.jobs import Job, Live
from memory.runtime.worker import Worker
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.in_flight import in_flight
from pages.panels.markup import alert, heading, said, show, tag, text
from pages.panels.request import blocks, saved_blocks
from pages.shell import state, voting
from pages.shell.frame import Page, attempt
from pages.shell.layout import panel, scrolling, toolbar


def view(
    page: Page, students: Mapping[str, Student], lessons: Mapping[str, Lesson]
) -> None:
    board = Board(state.workspaces().storage)
    poll, _ = page.follow(board.news) or (None, None)
    tally = page.follow(board.tally) or Counter()
    here = page.follow(Roll(board.storage).here) or 0
    worker = state.per_user(
        "experiment", lambda: Worker(Conversation(page.workspace.responder))
    )
    page.watch(worker)
    lesson = lessons.get(poll.lesson) if poll else None
    i = experiments.askable(lesson).get(poll.cell) if poll and lesson else None

    def run() -> None:
        if poll and lesson and i is not None and not worker.busy:
            closed = board.close(poll)
            responder = page.workspace.responder

            def job(chat: Conversation, live: Live) -> None:
                is_public.set(True)
                board.reveal(closed, experiments.run(lesson, i, chat, live, responder))

            worker.submit(Job(job))

    def ask(new: Poll | None) -> None:
        worker.reset()
        board.ask(new)

    with toolbar("ask"):
        can_run = bool(poll and i is not None and not poll.answer)
        _ask_button(_choose(lessons, poll), poll, ask, is_next=not can_run)
        st.button(
            "Close the vote and run it",
            key="forward_run",
            type="primary",
            disabled=not can_run or worker.busy,
            on_click=attempt(run),
        )
        st.button("Take it down", disabled=not poll, on_click=attempt(ask, None))
    if not (poll and lesson and i is not None):
        show(tag("intro", "Choose a prediction. Ask sends it to every screen."))
        return
    left, right = st.columns(2, gap="xsmall")
    with left, panel("poll"), scrolling("poll"):
        show(heading(f"{lesson.title}: {poll.cell}"))
        show(tag("large", text(poll.question)), _votes(poll, tally, here))
        result = board.result() if poll.answer else None
        show(tag("large plain-weight", text(result.because) if result else ""))
        show(alert(worker.error))
    with right, panel("experiment"):
        _experiment(page, worker, board, poll, lesson.cells[i])


def _ask_button(
    new: Poll, up: Poll | None, ask: Callable[[Poll], None], is_next: bool
) -> None:
    """The clicker presses whichever button's key starts with "forward"."""
    is_up = bool(up and (up.lesson, up.cell) == (new.lesson, new.cell))
    st.button(
        "Ask",
        key="forward_ask" if is_next else "ask",
        type="primary" if is_next else "secondary",
        disabled=is_up,  # Asking it again would wipe its votes.
        on_click=attempt(ask, new),
    )


def _choose(lessons: Mapping[str, Lesson], poll: Poll | None) -> Poll:
    """It starts on the question that is up, and moves on once that has its answer."""
    steps = [(name, x) for name in lessons for x in experiments.askable(lessons[name])]
    at = 0
    if poll and (poll.lesson, poll.cell) in steps:
        at = steps.index((poll.lesson, poll.cell)) + bool(poll.answer)
    name, first = steps[at % len(steps)]
    name, binding = state.remembered("ask_lesson", name, about=(at, steps))
    widgets.select(
        "Lesson", {each: lessons[each].title for each, _ in steps}, **binding
    )
    cells = experiments.askable(lessons[name])
    first = first if first in cells else next(iter(cells))
    title, binding = state.remembered("ask_cell", first, about=(at, name, cells))
    widgets.select("Step", list(cells), **binding)
    return experiments.poll_for(lessons[name], cells[title])


def _votes(poll: Poll, tally: Counter[str], joined: int) -> str:
    """The split is held back, or late voters would follow the early ones."""
    total = tally.total()
    count = tag("large votes", f"{total:,} of {max(joined, total):,} have voted")
    if not poll.answer:
        return count + f'<progress value="{total}" max="{joined or 1}"></progress>'
    bars, counts = [], {choice.capitalize(): tally[choice] for choice in poll.choices}
    right = [choice.capitalize() for choice in poll.answer.split(" and ")]
    if poll.is_ticked:
        ticks = Counter(
            n for vote in tally.elements() for n in ticking.numbers_in(vote)
        )
        counts = {f"Message {n + 1}": ticks[n + 1] for n in range(len(poll.choices))}
        right = [f"Message {n}" for n in ticking.numbers_in(poll.answer)]
        bars.append(
            tag("large", f"{tally[poll.answer]:,} of {total:,} had every tick right.")
        )
    for choice, votes in counts.items():
        is_right = choice in right
        words = f"{'✓ ' * is_right}{choice}: {counted(votes, 'tick' if poll.is_ticked else 'vote')}"
        bar = f'<i style="width:{100 * votes / (total or 1):.0f}%"></i>'
        bars.append(
            tag(
                f"{'large' * (not poll.is_ticked)} tally {'good' * is_right}",
                text(words),
                bar,
            )
        )
    return "".join(bars)


def _experiment(
    page: Page, worker: Worker, board: Board, poll: Poll, cell: Cell
) -> None:
    result = board.result()
    phrase = getattr(cell, "trace", "")
    if worker.busy:
        show(heading("Running"))
        with scrolling("request_room"):
            show(blocks(request, phrase) if (request := worker.answering) else "")
        page.live(lambda: in_flight(worker, worker.history))
    elif result and result.request:
        tokens = sum(block.tokens for block in result.request)
        show(heading("The request", f"{tokens:,} tokens"))
        with scrolling("request_room"):
            show(saved_blocks(result.request, phrase))
        with scrolling("reply_room"):
            reply = tag("reply", text(result.reply, phrase))
            show(tag("turn question", tag("body", reply)) if result.reply else "")
    else:
        show(heading(cell.title))
        with scrolling("setting"):
            numbered = enumerate(poll.choices if poll.is_ticked else (), 1)
            voting.scenario(poll)
            show(tag("to-say", *(said(f"{n}. {line}") for n, line in numbered)))
