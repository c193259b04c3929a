"""A lesson's step: predict, run, see the request, and read the reveal."""

import zlib
from functools import partial

import streamlit as st

from memory.activities.course import ticking
from memory.activities.course.cells import Step
from memory.activities.course.results import chat_of, run
from memory.activities.course.running import StepRun, prepare
from memory.activities.course.workbook import Workbook
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.facts import Earlier, as_text, current
from memory.long_term.file.profile import to_profile
from memory.long_term.file.records import dump
from memory.runtime.overrides import override
from memory.short_term.limits import max_request_tokens
from memory.short_term.own.strategy import STARTER
from memory.short_term.strategies import strategy_of
from pages.panels import markup
from pages.panels.chosen import preview
from pages.panels.code_editor import CodeEditor
from pages.panels.controls import describe_window, unit_of
from pages.panels.in_flight import in_flight_after
from pages.panels.lessons import predicting
from pages.panels.lessons.step_editor import step_editor
from pages.panels.markup import alert, chip, heading, hint, said, show, tag, text
from pages.panels.request import answered, blocks, hits, meter, size_of
from pages.panels.turns import turns
from pages.shell import state
from pages.shell.layout import optional, scrolling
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
    title, request = _request(shown, outcome, running)
    editor = _code_editor(book, i, start)

    def start_it(code: str = "") -> None:
        if code not in ("", start.settings.code):
            book.edit_setting(i, "code", code)
        predicting.start(book, i)

    left, right = st.columns(2, gap="small")
    with left:
        if (slot := optional(editor)) and editor:
            with slot:
                failure = book.failure if book.last_run == i else None
                editor.box(failure, height=min(260, 45 + 21 * editor.code.count("\n")))
                show(editor.output(failure, request.extras.printed if outcome else ""))
        _chat(page, book, i, step, shown, request)
        predicting.controls(
            book,
            i,
            editor=partial(step_editor, book, i, step, start),
            to_lab=partial(_to_lab, book, i),
            run=partial(editor.run, start_it) if editor else start_it,
            why_not="fix the error below" if problem else "",
        )
    with right:
        limit = max_request_tokens(shown.settings, shown.responder)
        is_empty = not (shown.history.exchanges or outcome or running)
        top = heading(title, size_of(request)) + meter(request, limit)
        show(hint("The request will appear here.") if is_empty else top)
        with st.container(key=f"scroll_request_step_{i}"):
            body = blocks(request, step.trace) + hits(request, step.trace)
            show("" if is_empty else body)
        show(_store(shown, step.trace))

    show(alert(problem))
    predicting.reveal(book, i, step)


def diagnosis_cell(book: Workbook, i: int, step: Step) -> None:
    """The failed request is shown first. It runs on Quote, so it calls no model."""
    ran = run(step).evidence
    if not (isinstance(ran, StepRun) and ran.chat.history.exchanges):
        show(alert("This step sent no request."))
        return
    call = ran.chat.history.exchanges[-1].call
    left, right = st.columns(2, gap="small")
    with left:
        show(to_be_said(step.model_copy(update={"trace": ""})), _store(ran.chat, ""))
        predicting.controls(book, i)
    with right:
        show(heading("The last request"), blocks(call.context), answered(call))
    predicting.reveal(book, i, step)


def _run_of(book: Workbook, i: int) -> StepRun | None:
    evidence = book.evidence(i)
    return evidence if isinstance(evidence, StepRun) else None


def _request(
    chat: Conversation, outcome: StepRun | None, running: bool
) -> tuple[str, Context]:
    """Before the run it is the step above's, as the next would give the answer away."""
    if outcome and outcome.refused:
        return "The request that was refused", outcome.refused
    has_run = outcome or running
    if exchanges := chat.history.exchanges:
        title = "The last request" if has_run else "The request before this step"
        return title, exchanges[-1].call.context
    title = "The next request, not yet sent" if has_run else "The request so far"
    return title, preview(chat)[0]


def _chat(
    page: Page, book: Workbook, i: int, step: Step, chat: Conversation, request: Context
) -> None:
    outcome, history = _run_of(book, i), chat.history
    show(hint(_describe(chat)), markup.message(chat.settings.welcome))
    with scrolling(f"step_{i}", from_end=True):
        asked = 0 if outcome and outcome.refused else len(history.transcript)
        # The ticks list the messages, and the marks of the step before would mislead.
        is_ticking = step.predict == "messages" and not book.is_running(i)
        drawn = turns(history, request, asked, 1 if is_ticking else 12, step.trace)
        show(*(() if is_ticking and not outcome else drawn))
        if book.is_running(i):
            page.live(lambda: in_flight_after(book.worker, history), streams=True)
        elif is_ticking and not outcome:
            question = map(said, book.messages(i)[-1:])
            show(tag("to-say", hint(ticking.question_heading(step.say)), *question))
        else:
            show(markup.caution(history.warning) if outcome else to_be_said(step))
    notices = outcome.notices if outcome else ()
    show(*(tag("message notice", text(each, step.trace)) for each in notices))
    has_commands = outcome and any(line.startswith("/") for line in step.say)
    show(hint("This step said: " + "  →  ".join(step.say) if has_commands else ""))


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


def _describe(chat: Conversation) -> str:
    settings, parts = chat.settings, [chat.settings.strategy.capitalize()]
    if strategy_of(settings).has_window and unit_of(settings) != "tokens":
        parts.append(f"window of {describe_window(settings)}")
    if settings.max_tokens:
        parts.append(f"budget of {settings.max_tokens:,} tokens")
    facts = "saved facts on" if settings.long_term else "saved facts off"
    return " · ".join([*parts, facts, chat.responder.name])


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
    now = tag("raw", text(profile, phrase), name="span")
    lines = [markup.remark(f"{chip('Saved facts', 'facts')} {now}")]
    for fact in [fact for fact in facts if fact.history][-5:]:
        values = [*fact.history, Earlier(fact.value, fact.timestamp)]
        story = " → ".join(f"{as_text(x.value)} ({x.timestamp})" for x in values)
        story = f" {fact.key}: {story}. Source: {fact.source}."
        lines.append(markup.remark(chip("History") + text(story, phrase)))
    return "".join(lines)
