"""A lesson's step: predict, run, see the request, and read the reveal."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from memory.activities.course.cells import Step
from memory.activities.course.checks import find, prediction, self_marking
from memory.activities.course.notebook import Notebook
from memory.activities.course.running import Outcome, prepare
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
from pages.panels import retrieval, widgets
from pages.panels.chat import preview
from pages.panels.code_editor import CodeEditor
from pages.panels.lessons.marking import mark_yourself
from pages.panels.lessons.step_editor import step_editor
from pages.panels.markup import chip, heading, message, show, tag, text
from pages.panels.request import blocks, meter, size_of
from pages.panels.turns import in_flight, turns
from pages.shell import state
from pages.shell.frame import Page, bring_into_view, optional, toolbar

PREDICT_FIRST = "Predict first"
_COMMANDS = {"/fillers": "that many turns of small talk", "/reset": "clear the chat"}


def answer(book: Notebook, key: str) -> dict[str, Any]:
    """Binds a widget to one of the student's answers."""
    name = f"{book.lesson.name}.{key}"
    return state.bind(
        name, book.answers.get(key), lambda new: book.answers.update({key: new})
    )


def step_cell(page: Page, book: Notebook, i: int, step: Step) -> None:
    outcome, running = book.outcomes.get(i), book.last_run == i and book.worker.busy
    start, problem = _starting_point(page, book, i, step)
    shown = book.worker.conversation if running else outcome.chat if outcome else start
    history, guess = shown.history, book.answers.get(str(i))
    # Before the run this is the step above's request. The next one would give the
    # prediction away.
    last = history.exchanges[-1].call.context if history.exchanges else None
    refused = outcome.refused if outcome else None
    request = refused or last or preview(shown)[0]

    editor = _code_editor(book, i, start)
    left, right = st.columns(2, gap="small")
    with left:
        if (slot := optional(editor)) and editor:
            with slot:
                failure = book.failure if book.last_run == i else None
                editor.box(failure, height=min(260, 45 + 21 * editor.code.count("\n")))
                show(editor.output(failure, request.printed if outcome else ""))
        show(tag("hint", text(_describe(shown))), message(shown.settings.welcome))
        with st.container(key=f"tail_step_{i}"), st.container(gap="xsmall"):
            show(
                *turns(
                    history,
                    request,
                    12,
                    step.trace,
                    latest_is_question=bool(last and not refused),
                )
            )
            if running:
                page.live(lambda: in_flight(book.worker, history))
            else:
                show(
                    message(history.warning, "warning") if outcome else to_be_said(step)
                )
        show(
            *(
                tag("message notice", text(n, step.trace))
                for n in (outcome.notices if outcome else ())
            )
        )
        has_commands = outcome and any(line.startswith("/") for line in step.say)
        show(
            tag("hint", text("This step said: " + "  →  ".join(step.say)))
            if has_commands
            else ""
        )
        _controls(
            page, book, i, step, start, editor, blocked=bool(problem), running=running
        )
    with right:
        if refused:
            title = "The request that was refused"
        elif outcome or running:
            title = "The last request" if last else "The next request, not yet sent"
        else:
            title = "The request before this step" if last else "The request so far"
        limit = max_request_tokens(shown.settings, shown.responder)
        show(heading(title, size_of(request)), meter(request, limit))
        with st.container(key=f"scroll_request_step_{i}"):
            show(blocks(request, step.trace), retrieval.hits(request, step.trace))
        show(_store(shown, step.trace))
    error = book.worker.error if book.last_run == i and not book.failure else ""
    show(message(problem or error, "error"))
    if (slot := optional(outcome)) and outcome:
        with slot:
            with st.container(key=f"reveal_{i}", gap="xsmall"):
                _reveal(outcome, guess, edited=i in book.edits)
            bring_into_view(f"reveal_{i}", id(outcome) if book.last_run == i else None)
            if find(outcome).holds:
                mark_yourself(book, i)


def run_button(
    i: int, why_not: str, run: Callable[[], None], words: str = "Run"
) -> None:
    """When it is disabled, it says why."""
    st.button(
        f"{words} ({why_not.lower()})" if why_not else words,
        key=f"run_{i}",
        type="primary",
        disabled=bool(why_not),
        on_click=run,
    )


def _code_editor(book: Notebook, i: int, start: Conversation) -> CodeEditor | None:
    if start.settings.strategy != "mine":
        return None
    name = f"step{zlib.crc32(f'{book.lesson.name} {book.cell(i).title}'.encode())}"
    return CodeEditor(
        name, start.settings.code or state.own_workspace().code or STARTER
    )


def predict(book: Notebook, i: int, question: str, *, locked: bool) -> None:
    show(tag("said", text(f"Predict: {question}")))
    binding = answer(book, str(i))
    widgets.segments(
        "Your prediction",
        ["Yes", "No"],
        label_visibility="collapsed",
        disabled=locked,
        **binding,
    )


def _controls(
    page: Page,
    book: Notebook,
    i: int,
    step: Step,
    start: Conversation,
    editor: CodeEditor | None,
    *,
    blocked: bool,
    running: bool,
) -> None:
    done = i in book.outcomes

    def run(code: str = "") -> None:
        now = book.cell(i)
        if isinstance(now, Step) and code not in ("", start.settings.code):
            book.edit(i, settings=now.settings | {"code": code})
        book.run(i, page.workspace.chat.conversation.responder)

    with toolbar(f"predict_{i}"):
        if not step.goal:
            predict(book, i, prediction(step), locked=done or running)
    with toolbar(f"run_{i}"):
        why_not = "" if book.answers.get(str(i)) or step.goal else PREDICT_FIRST
        why_not = (
            "Running" if running else "Fix the error below" if blocked else why_not
        )
        action = partial(editor.run, run) if editor else run
        run_button(i, why_not, action, "Run again" if done else "Run")
        step_editor(book, i, step, start)
        st.button("Reset", key=f"reset_{i}", on_click=book.reset, args=(i,))
        st.button(
            "Continue in the lab",
            key=f"lab_{i}",
            disabled=not done,
            on_click=_to_lab,
            args=(book, i),
        )


def _starting_point(
    page: Page, book: Notebook, i: int, step: Step
) -> tuple[Conversation, str]:
    """The conversation as the step will find it. This calls no model."""
    start = book.worker.conversation.fork()
    try:
        prepare(step, start, book.before(i), page.workspace.chat.conversation.responder)
        start.switch(override(start.settings, step.settings))
    except LabError as error:
        return start, str(error)
    return start, ""


def _to_lab(book: Notebook, i: int) -> None:
    if outcome := book.outcomes.get(i):
        page = "long_term" if outcome.chat.settings.long_term else "short_term"
        state.visit(f"{book.lesson.title}: {outcome.step.title}", page).open_copy_of(
            outcome.chat
        )


def verdict_chip(holds: bool, guess: str | None) -> str:
    if guess == (result := "Yes" if holds else "No"):
        return chip(f"✓ {result}, as you predicted", "good")
    return chip(f"{result}. You predicted {guess}", "bad")


def _reveal(outcome: Outcome, guess: str | None, edited: bool) -> None:
    step, finding = outcome.step, find(outcome)
    if step.goal:
        passed = chip("Now mark it") if self_marking(step) else chip("✓ Done", "good")
        verdict = passed if finding.holds else chip("✗ Not yet", "bad")
    else:
        verdict = verdict_chip(finding.holds, guess)
    show(tag("verdict reveal", verdict, text(f" {finding.because}")))
    # The lesson's own comment is about its usual outcome, so it is held back when that
    # did not happen.
    if step.expect in (None, finding.holds):
        st.markdown(step.explain)
    elif not step.goal:
        cause = "What did your change do?" if edited else "Read the request to see why."
        st.markdown(f"This step usually goes the other way. {cause}")


def _describe(chat: Conversation) -> str:
    settings, parts = chat.settings, [chat.settings.strategy.capitalize()]
    if strategy_of(settings).has_window:
        size, unit = (
            (settings.max_turns, "turn")
            if settings.max_messages is None
            else (settings.max_messages, "message")
        )
        parts += [f"window of {counted(size, unit)}"] if size is not None else []
    parts += (
        [f"budget of {settings.max_tokens:,} tokens"] if settings.max_tokens else []
    )
    parts.append(
        "long-term memory on" if settings.long_term else "no stored facts are sent"
    )
    return " · ".join([*parts, chat.responder.name])


def to_be_said(step: Step) -> str:
    def gloss(line: str) -> str:
        meaning = _COMMANDS.get(line.split(" ")[0], "")
        return tag("hint", f" ({meaning})", name="span") if meaning else ""

    lines = (tag("said", text(line, step.trace), gloss(line)) for line in step.say)
    return tag("to-say", tag("hint", "This step says:"), *lines)


def _store(chat: Conversation, phrase: str) -> str:
    if not chat.settings.long_term:
        return ""
    profile = " ".join(
        dump(to_profile(current(chat.store.load(), chat.clock()))).split()
    )
    now = tag("raw", text(profile, phrase), name="span")
    lines = [tag("remark", chip("Long-term store", "facts"), " ", now)]
    for fact in [fact for fact in chat.store.load() if fact.history][-5:]:
        values = [*fact.history, Earlier(fact.value, fact.timestamp)]
        story = " → ".join(f"{as_text(x.value)} ({x.timestamp})" for x in values)
        story = f" {fact.key}: {story}. Source: {fact.source}."
        lines.append(tag("remark", chip("History"), text(story, phrase)))
    return "".join(lines)
