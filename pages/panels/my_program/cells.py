"""One cell of the notebook: its editor, its buttons, and what it showed when it ran."""

from functools import partial

import streamlit as st

from memory.activities.program.kernel import Kernel, Output
from memory.activities.program.notebook import Cell, Notebook
from memory.errors import LabError
from memory.runtime.drafts import CODE
from memory.text.words import counted
from pages.panels.draft_box import Box, draft_box, latest
from pages.panels.in_flight import working
from pages.panels.markup import (
    alert,
    hint,
    joined,
    segments,
    show,
    tag,
    text,
)
from pages.picture import given, markdown
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar
from pages.shell.page import Page

LINE_PIXELS, MAX_LINES = 21, 60


def draw(page: Page, notebook: Notebook, kernel: Kernel, cell: Cell) -> None:
    is_editing = cell.is_python or state.recall(_name(cell), not cell.text)
    with st.container(border=cell.is_python, gap="xsmall", key=f"own_cell_{cell.id}"):
        if is_editing:
            _editor(notebook, cell, kernel.outputs.get(cell.id))
        else:
            show(markdown.rendered(cell.text))
        with toolbar(f"own_{cell.id}"):
            _buttons(notebook, kernel, cell, is_editing)
        if cell.is_python:
            page.on(f"call {cell.id}", partial(_choose_call, page, kernel, cell))
            page.live(partial(_output, page, kernel, cell), streams=True)


def add_buttons(notebook: Notebook, after: str = "") -> None:
    for words, is_python in (("+ Python", True), ("+ Text", False)):
        add = attempt(_add, notebook, is_python, after)
        st.button(words, key=f"add_{is_python}_{after}", type="tertiary", on_click=add)


def save_all(notebook: Notebook) -> None:
    for cell in notebook.read().cells:
        _save(notebook, cell)


def _add(notebook: Notebook, is_python: bool, after: str) -> None:
    notebook.add(cell := Cell(is_python=is_python), after=after)
    state.remember(_name(cell), True)


def _editor(notebook: Notebook, cell: Cell, output: Output | None) -> None:
    draft = state.drafts().open(_name(cell), cell.text, cell.text)
    line = output.line if output and output.code == draft.content else 0
    about = "A Python cell" if cell.is_python else "A text cell, in Markdown"
    box = Box(about, "python" if cell.is_python else "text", faulty_line=line)
    lines = min(MAX_LINES, max(3, str(draft.content).count("\n") + 2))
    save = attempt(_save, notebook, cell)
    draft_box(_name(cell), draft, box, LINE_PIXELS * lines + 8, on_typed=save)
    show(alert(draft.error))


def _save(notebook: Notebook, cell: Cell) -> None:
    """The draft stays in the browser as it is, and is now based on what is saved."""
    if not ((draft := latest(_name(cell))) and draft.changed):
        return
    try:
        notebook.write(cell.id, str(draft.content), draft.base)
    except LabError as error:
        draft.error = error
        raise
    draft.base = draft.opened_as = draft.content
    draft.error = None


def _buttons(notebook: Notebook, kernel: Kernel, cell: Cell, is_editing: bool) -> None:
    def run() -> None:
        _save(notebook, cell)
        kernel.run([each for each in notebook.read().cells if each.id == cell.id])

    def edit(is_on: bool) -> None:
        _save(notebook, cell)
        state.remember(_name(cell), is_on)

    def delete() -> None:
        _save(notebook, cell)
        notebook.delete(cell.id)

    main, small = (
        partial(st.button, key=f"do_{cell.id}"),
        partial(st.button, type="tertiary"),
    )
    if kernel.running == cell.id and kernel.worker.busy:
        st.button("Stop", key=f"stop_{cell.id}", on_click=kernel.stop)
    elif cell.is_python:
        main("Run", type="primary", on_click=attempt(run), disabled=kernel.worker.busy)
    elif is_editing:
        main("Done", type="primary", on_click=attempt(edit, False))
    else:
        main("Edit", type="tertiary", on_click=attempt(edit, True))
    st.space("stretch")
    add_buttons(notebook, cell.id)
    for words, steps in (("Move up", -1), ("Move down", 1)):
        small(
            words,
            f"move_{steps}_{cell.id}",
            on_click=attempt(notebook.move, cell.id, steps),
        )
    small("Delete", f"delete_{cell.id}", on_click=attempt(delete))


def _choose_call(page: Page, kernel: Kernel, cell: Cell, number: str) -> None:
    if output := kernel.outputs.get(cell.id):
        page.memory.remember(f"call of {cell.id}", (output.number, int(number)))


def _output(page: Page, kernel: Kernel, cell: Cell) -> str:
    if not (output := kernel.outputs.get(cell.id)):
        return ""
    is_running = kernel.running == cell.id and kernel.worker.busy
    calls = f" It made {counted(len(output.asked), 'call')}." if output.asked else ""
    parts: list[str] = [
        hint("Running." if is_running else f"Run number {output.number}.{calls}")
    ]
    if output.printed:
        parts.append(tag("raw printed", text(output.printed), name="pre"))
    parts.append(alert(output.error))
    if asked := list(output.asked):
        run, chosen = page.memory.recall(f"call of {cell.id}", (0, 0))
        if run != output.number or not 0 <= chosen < len(asked):
            chosen = len(asked) - 1
        if asked[1:]:
            names = {number: f"Call {number + 1}" for number in range(len(asked))}
            parts.append(segments("Which call", f"call {cell.id}", names, chosen))
        before = [output.before, *asked][chosen]
        responder, title = kernel.worker.conversation.responder, f"Call {chosen + 1}"
        so_far = working(kernel.worker.live)
        parts.append(given.picture(asked[chosen], before, responder, title, so_far))
    return joined(parts)


def _name(cell: Cell) -> str:
    return f"{CODE}cell_{cell.id}"
