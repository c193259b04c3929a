"""A lesson's step: predict, run, see the request, and read the reveal."""

import zlib
from functools import partial

import streamlit as st

from memory.activities.course.cells import Step
from memory.activities.course.checks import find, prediction, self_marking
from memory.activities.course.notebook import Notebook
from memory.activities.course.running import Outcome, prepare
from memory.context import Context
from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.facts import Earlier, as_text, current
from memory.long_term.file.profile import to_profile
from memory.long_term.file.records import dump
from memory.runtime.overrides import override
from memory.short_term.limits import max_request_tokens
from memory.short_term.own.examples import STARTER
from memory.short_term.strategies import strategy_of
from memory.text.words import counted
from pages.panels import retrieval
from pages.panels.chat import preview
from pages.panels.code_editor import CodeEditor
from pages.panels.in_flight import in_flight
from pages.panels.lessons import predicting
from pages.panels.lessons.marking import mark_yourself
from pages.panels.lessons.step_editor import step_editor
from pages.panels.markup import (
    alert,
    caution,
    chip,
    heading,
    hint,
    message,
    remark,
    reveal,
    show,
    tag,
    text,
)
from pages.panels.request import blocks, meter, size_of
from pages.panels.turns import turns
from pages.shell import state
from pages.shell.frame import Page
from pages.shell.layout import bring_into_view, optional, toolbar

_COMMANDS = {"/fillers": "that many turns of small talk", "/reset": "clear the chat"}


def step_cell(page: Page, book: Notebook, i: int, step: Step) -> None:
    outcome, is_last = book.outcomes.get(i), book.last_run == i
    running = is_last and book.worker.busy
    start, problem = _starting_point(page, book, i, step)
    shown = outcome.chat if outcome else start
    shown = book.worker.conversation if running else shown
    title, request = _request(shown, outcome, running)
    editor = _code_editor(book, i, start)

    left, right = st.columns(2, gap="small")
    with left:
        if (slot := optional(editor)) and editor:
            with slot:
                failure = book.failure if is_last else None
                editor.box(failure, height=min(260, 45 + 21 * editor.code.count("\n")))
                show(editor.output(failure, request.printed if outcome else ""))
        _chat(page, book, i, step, shown, request)
        why_not = "Fix the error below" if problem else ""
        _controls(page, book, i, step, start, editor, "Running" if running else why_not)
    with right:
        limit = max_request_tokens(shown.settings, shown.responder)
        show(heading(title, size_of(request)), meter(request, limit))
        with st.container(key=f"scroll_request_step_{i}"):
            show(blocks(request, step.trace), retrieval.hits(request, step.trace))
        show(_store(shown, step.trace))

    show(alert(problem or (book.worker.error if is_last and not book.failure else "")))
    if (slot := optional(outcome)) and outcome:
        with slot:
            with st.container(key=f"reveal_{i}", gap="xsmall"):
                _reveal(outcome, book.answers.get(str(i)), edited=i in book.edits)
            bring_into_view(f"reveal_{i}", id(outcome) if is_last else None)
            if find(outcome).holds:
                mark_yourself(book, i)


def _request(
    chat: Conversation, outcome: Outcome | None, running: bool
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
    page: Page, book: Notebook, i: int, step: Step, chat: Conversation, request: Context
) -> None:
    outcome, history = book.outcomes.get(i), chat.history
    show(hint(_describe(chat)), message(chat.settings.welcome))
    with st.container(key=f"tail_step_{i}"), st.container(gap="xsmall"):
        was_sent = not (outcome and outcome.refused)
        show(*turns(history, request, 12, step.trace, latest_is_question=was_sent))
        if book.last_run == i and book.worker.busy:
            page.live(lambda: in_flight(book.worker, history))
        else:
            show(caution(history.warning) if outcome else to_be_said(step))
    notices = outcome.notices if outcome else ()
    show(*(tag("message notice", text(each, step.trace)) for each in notices))
    has_commands = outcome and any(line.startswith("/") for line in step.say)
    show(hint("This step said: " + "  →  ".join(step.say) if has_commands else ""))


def _code_editor(book: Notebook, i: int, start: Conversation) -> CodeEditor | None:
    if start.settings.strategy != "mine":
        return None
    name = f"step{zlib.crc32(f'{book.lesson.name} {book.cell(i).title}'.encode())}"
    return CodeEditor(
        name, start.settings.code or state.own_workspace().code or STARTER
    )


def _controls(
    page: Page,
    book: Notebook,
    i: int,
    step: Step,
    start: Conversation,
    editor: CodeEditor | None,
    why_not: str,
) -> None:
    done = i in book.outcomes

    def run(code: str = "") -> None:
        now = book.cell(i)
        if isinstance(now, Step) and code not in ("", start.settings.code):
            book.edit(i, settings=now.settings | {"code": code})
        book.run(i, page.workspace.responder)

    with toolbar(f"predict_{i}"):
        if not step.goal:
            locked = done or why_not == "Running"
            predicting.predict(book, i, prediction(step), locked=locked)
    with toolbar(f"run_{i}"):
        if not (why_not or step.goal or book.answers.get(str(i))):
            why_not = predicting.PREDICT_FIRST
        action = partial(editor.run, run) if editor else run
        predicting.run_button(i, why_not, action, "Run again" if done else "Run")
        step_editor(book, i, step, start)
        predicting.reset_button(book, i)
        predicting.lab_button(i, partial(_to_lab, book, i), done)


def _starting_point(
    page: Page, book: Notebook, i: int, step: Step
) -> tuple[Conversation, str]:
    """The conversation as the step will find it. This calls no model."""
    start = book.worker.conversation.fork()
    try:
        prepare(step, start, book.before(i), page.workspace.responder)
        start.switch(override(start.settings, step.settings))
    except LabError as error:
        return start, str(error)
    return start, ""


def _to_lab(book: Notebook, i: int) -> None:
    if outcome := book.outcomes.get(i):
        page = "long_term" if outcome.chat.settings.long_term else "short_term"
        guest = state.visit(f"{book.lesson.title}: {outcome.step.title}", page)
        guest.open_copy_of(outcome.chat)


def _reveal(outcome: Outcome, guess: str | None, edited: bool) -> None:
    step, finding = outcome.step, find(outcome)
    if step.goal:
        passed = chip("Now mark it") if self_marking(step) else chip("✓ Done", "good")
        verdict = passed if finding.holds else chip("✗ Not yet", "bad")
    else:
        verdict = predicting.verdict_chip(finding.holds, guess)
    show(reveal(verdict, finding.because))
    # The lesson's own comment is about its usual outcome, so it is held back when that
    # did not happen.
    if step.expect in (None, finding.holds):
        st.markdown(step.explain)
    elif not step.goal:
        cause = "What did your change do?" if edited else "Read the request to see why."
        st.markdown(f"This step usually goes the other way. {cause}")


def _describe(chat: Conversation) -> str:
    settings, parts = chat.settings, [chat.settings.strategy.capitalize()]
    size, unit = settings.max_turns, "turn"
    if settings.max_messages is not None:
        size, unit = settings.max_messages, "message"
    if strategy_of(settings).has_window and size is not None:
        parts.append(f"window of {counted(size, unit)}")
    if settings.max_tokens:
        parts.append(f"budget of {settings.max_tokens:,} tokens")
    facts = "long-term memory on" if settings.long_term else "no stored facts are sent"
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
    lines = [remark(f"{chip('Long-term store', 'facts')} {now}")]
    for fact in [fact for fact in facts if fact.history][-5:]:
        values = [*fact.history, Earlier(fact.value, fact.timestamp)]
        story = " → ".join(f"{as_text(x.value)} ({x.timestamp})" for x in values)
        story = f" {fact.key}: {story}. Source: {fact.source}."
        lines.append(remark(chip("History") + text(story, phrase)))
    return "".join(lines)
