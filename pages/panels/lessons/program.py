"""The student's own long-term memory, and their rules beside the model's judgement."""

from functools import partial

import streamlit as st

from memory.activities.course import own_store
from memory.activities.course.cells import Awkward, Program
from memory.activities.course.marking import Tomorrow
from memory.activities.course.workbook import Workbook
from memory.errors import LabError
from memory.runtime import own_code
from memory.text.words import mentions
from pages.panels import widgets
from pages.panels.code_editor import CodeEditor
from pages.panels.in_flight import working
from pages.panels.lessons import predicting
from pages.panels.markup import caution, hint, raw, said, show, table, tag, text
from pages.picture.exact import blocks
from pages.shell import state
from pages.shell.layout import toolbar
from pages.shell.page import Page

NO_MODEL = (
    "This responder cannot read a message for facts, so the last column shows the app's own few rules. "
    "Choose a model under “Answered by” to see it judge."
)
UNUSED = "It was sent, but not used. Try sending the key too, as in “diet: vegetarian”."


def program_cell(page: Page, book: Workbook, i: int, cell: Program) -> None:
    editor = CodeEditor(cell.program, _code(cell.program))
    failure: LabError | None = book.failure if book.last_run == i else None
    try:
        day = own_store.today(editor.code, cell.say)
    except LabError as error:
        day, failure = own_store.Today(()), error

    def come_back(code: str) -> None:
        book.run(i, state.workspace().responder, code)

    left, right = st.columns([6, 5], gap="small")
    with left:
        editor.box(failure, height=270)
        with toolbar(f"program_{i}"):
            run = partial(editor.run, lambda _: book.clear(i))
            st.button("Run", key=f"try_{i}", type="primary", on_click=run)
            later = partial(editor.run, come_back)
            busy = book.is_running(i)
            st.button("Come back tomorrow", f"run_{i}", on_click=later, disabled=busy)
            _messages_menu(book, i, cell)
            if cell.hint:
                st.popover("Hint", type="tertiary").markdown(cell.hint)
            editor.versions({"The starting code": _start(cell.program)})
        show(editor.output(failure, day.printed))
    with right:
        lines = (said(line, cell.trace) for line in cell.say)
        show(tag("to-say", hint("Today, the user says:"), *lines))
        show(tag("block facts stacked", tag("label", "memory.json"), raw(day.saved)))
        show(tag("to-say", hint("Tomorrow, in a new session:"), said(cell.ask)))
        if isinstance(evidence := book.evidence(i), Tomorrow):
            _tomorrow(cell, evidence)
        else:
            page.live(lambda: _working(book, i), streams=True)
    predicting.reveal(book, i, cell)


def _messages_menu(book: Workbook, i: int, cell: Program) -> None:
    def set_lines(typed: str) -> None:
        book.edit(i, say=tuple(typed.split("\n")[:20]))

    lines = state.bind(f"{book.lesson.name}.{i}.say", "\n".join(cell.say), set_lines)
    with widgets.menu("Messages", 460, type="tertiary"):
        st.text_area("Today's messages, one a line", **lines)
        st.text_input("Tomorrow's question", **predicting.field(book, i, "ask"))


def _tomorrow(cell: Program, day: Tomorrow) -> None:
    reply = tag("reply", text(day.reply, cell.trace))
    show(blocks(day.request, cell.trace), hint("It answered:"), reply)
    was_sent = cell.program == "remembers" and not day.miss
    if was_sent and not mentions(day.reply, cell.trace):
        show(hint(UNUSED))


def awkward_cell(page: Page, book: Workbook, i: int, cell: Awkward) -> None:
    responder = page.workspace.responder
    if isinstance(judged := book.evidence(i), list):
        rows = map(_row, judged)
        who = "The model saves" if responder.can_judge else "The app's rules save"
        show(table(("The user says", "Your rules save", who), rows))
    else:
        show(tag("to-say", *map(said, cell.awkward)))
    show(caution("" if responder.can_judge else NO_MODEL))
    run = partial(book.run, i, responder, _code("forgets"))
    predicting.run_button(i, "Compare", run, disabled=book.is_running(i))
    page.live(lambda: _working(book, i), streams=True)
    show(caution(book.worker.error if book.last_run == i else ""))
    st.markdown(cell.explain if i in book.outcomes and responder.can_judge else "")


def _code(program: str) -> str:
    return own_code.latest(state.own_workspace().work, program) or _start(program)


def _start(program: str) -> str:
    """Forgetting starts from the student's own working memory, or else from ours."""
    if program == "remembers":
        return own_store.STARTER
    passed = own_code.latest(state.own_workspace().work, "remembers passed")
    return passed or own_store.WORKING


def _row(judged: own_store.Judged) -> list[str]:
    saved = (judged.by_rules, judged.by_model)
    cells = [tag("raw", text(each)) if each else hint("nothing") for each in saved]
    return [text(judged.sentence), *cells]


def _working(book: Workbook, i: int) -> str:
    return working(book.worker.live) if book.last_run == i else ""
