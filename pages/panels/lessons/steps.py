"""A lesson's step: predict, run, see the request, and read the reveal."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from memory.activities.course import ticking
from memory.activities.course.cells import Step
from memory.activities.course.results import chat_of, run
from memory.activities.course.running import StepRun, prepare
from memory.activities.course.setting import describe
from memory.activities.course.workbook import Workbook
from memory.conversation import Conversation
from memory.errors import LabError
from memory.extras import extras_of
from memory.long_term.facts import Earlier, as_text, current
from memory.long_term.file.profile import to_profile
from memory.long_term.file.records import dump
from memory.long_term.learning import Learned
from memory.runtime.overrides import override
from memory.short_term.own.strategy import STARTER
from pages.panels import markup
from pages.panels.code_editor import CodeEditor
from pages.panels.lessons import predicting
from pages.panels.lessons.step_editor import step_editor
from pages.panels.markup import (
    alert,
    chip,
    hint,
    joined,
    said,
    show,
    tag,
    text,
)
from pages.picture import learned
from pages.picture.following import Followed
from pages.picture.shown import Shown
from pages.picture.whole import Picture
from pages.shell import state
from pages.shell.layout import optional
from pages.shell.page import Page

_COMMANDS = {
    "/fillers": "that many turns of small talk",
    "/reset": "a new session begins",
}


def step_cell(page: Page, book: Workbook, i: int, step: Step) -> None:
    outcome, running = _run_of(book, i), book.is_running(i)
    start, problem = _starting_point(page, book, i, step)
    shown = outcome.chat if outcome else start
    shown = book.worker.conversation if running else shown
    editor = _code_editor(book, i, start)

    def start_it(code: str = "") -> None:
        if code not in ("", start.settings.code):
            book.edit_setting(i, "code", code)
        predicting.start(book, i)

    if (slot := optional(editor)) and editor:
        with slot:
            failure = book.failure if book.last_run == i else None
            editor.box(failure, height=min(260, 45 + 21 * editor.code.count("\n")))
            printed = (
                extras_of(_lane(shown, outcome).request).printed if outcome else ""
            )
            show(editor.output(failure, printed))
    show(
        hint(f"{describe(shown.settings)} · {shown.responder.name}"),
        markup.message(shown.settings.welcome),
    )
    if running:
        page.live(
            lambda: _picture(Shown.of(book.worker.snapshot.first), step), streams=True
        )
    elif outcome:
        show(_picture(_lane(shown, outcome), step), *_notices(step, outcome))
    else:
        show(_before_the_run(book, i, step, shown))
    predicting.controls(
        book,
        i,
        editor=partial(step_editor, book, i, step, start),
        to_lab=partial(_to_lab, book, i),
        run=partial(editor.run, start_it) if editor else start_it,
        why_not="fix the error below" if problem else "",
    )
    show(alert(problem))
    predicting.reveal(book, i, step)


def diagnosis_cell(book: Workbook, i: int, step: Step) -> None:
    """The failed request is shown first. It runs on Quote, so it calls no model."""
    ran = run(step).evidence
    if not (isinstance(ran, StepRun) and ran.chat.history.exchanges):
        show(alert("This step sent no request."))
        return
    unmarked = step.model_copy(update={"trace": ""})
    show(to_be_said(unmarked), _picture(_lane(ran.chat, ran), unmarked))
    predicting.controls(book, i)
    predicting.reveal(book, i, step)


def _run_of(book: Workbook, i: int) -> StepRun | None:
    evidence = book.evidence(i)
    return evidence if isinstance(evidence, StepRun) else None


def _lane(chat: Conversation, outcome: StepRun | None) -> Shown:
    if outcome and outcome.refused:
        return replace(Shown.coming(chat), request=outcome.refused)
    if exchanges := chat.history.exchanges:
        return Shown.sent(replace(chat, settings=exchanges[-1].settings), exchanges[-1])
    return Shown.coming(chat)


def _picture(lane: Shown, step: Step) -> str:
    last = lane.answered.learned if lane.answered else Learned()
    picture = Picture([lane], Followed(step.trace))
    return picture.at_rest(_store(lane.chat, step.trace), joined(learned.remarks(last)))


def _before_the_run(book: Workbook, i: int, step: Step, chat: Conversation) -> str:
    """The step's own request would give the answer away, so it is the step above's."""
    if step.predict == "messages":  # The ticks list the messages.
        question = map(said, book.messages(i)[-1:])
        return tag("to-say", hint(ticking.question_heading(step.say)), *question)
    if not chat.history.exchanges:
        return _store(chat, step.trace) + to_be_said(step)
    before = hint("The request before this step:") + _picture(_lane(chat, None), step)
    return before + to_be_said(step)


def _notices(step: Step, outcome: StepRun) -> Iterator[str]:
    yield markup.caution(outcome.chat.history.warning)
    for notice in outcome.notices:
        yield tag("message notice", text(notice, step.trace))
    if any(line.startswith("/") for line in step.say):
        yield hint("This step said: " + "  →  ".join(step.say))


def _code_editor(book: Workbook, i: int, start: Conversation) -> CodeEditor | None:
    if start.settings.strategy != "mine":
        return None
    name = f"step{zlib.crc32(f'{book.lesson.name} {book.cell(i).title}'.encode())}"
    code = start.settings.code or state.own_workspace().code or STARTER
    return CodeEditor(name, code)


def _starting_point(
    page: Page, book: Workbook, i: int, step: Step
) -> tuple[Conversation, str]:
    """The conversation as the step will find it. This calls no model."""
    start = book.worker.conversation.fork()
    try:
        prepare(step, start, chat_of(book.before(i)), page.workspace.responder)
        start.switch(override(start.settings, step.settings))
    except LabError as error:
        return start, str(error)
    return start, ""


def _to_lab(book: Workbook, i: int) -> None:
    if outcome := _run_of(book, i):
        page = "long_term" if outcome.chat.settings.long_term else "short_term"
        guest = state.visit(f"{book.lesson.title}: {outcome.step.title}", page).guest
        guest.open_copy_of(outcome.chat)


def to_be_said(step: Step) -> str:
    def gloss(line: str) -> str:
        meaning = _COMMANDS.get(line.split(" ")[0], "")
        return tag("hint", f" ({meaning})", name="span") if meaning else ""

    lines = (tag("said", text(line, step.trace), gloss(line)) for line in step.say)
    return tag("to-say", hint("This step says:"), *lines)


def _store(chat: Conversation, phrase: str) -> str:
    if not chat.settings.long_term:
        return ""
    facts = chat.store.load()
    profile = " ".join(dump(to_profile(current(facts, chat.clock()))).split())
    lines = [markup.bold("Saved facts"), tag("raw", text(profile, phrase))]
    for fact in [fact for fact in facts if fact.history][-5:]:
        values = [*fact.history, Earlier(fact.value, fact.timestamp)]
        story = " → ".join(f"{as_text(x.value)} ({x.timestamp})" for x in values)
        story = f" {fact.key}: {story}. Source: {fact.source}."
        lines.append(markup.remark(chip("History") + text(story, phrase)))
    return tag("store facts", *lines)
