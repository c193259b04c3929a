"""The page of My program: its tools, its cells, and memory.json beside them."""

from functools import partial

import streamlit as st

from memory.activities.program import borrowing
from memory.activities.program.kernel import FILE_NAME, Kernel
from memory.activities.program.notebook import Cell, Notebook, check_json
from memory.errors import LabError
from pages.panels import widgets
from pages.panels.draft_box import Box, draft_box, latest
from pages.panels.markup import alert, caution, heading, hint, label, show, tag, text
from pages.panels.my_program import cells, serving
from pages.shell import responder, state
from pages.shell.frame import attempt
from pages.shell.layout import bring_into_view, toolbar
from pages.shell.page import Page

TITLE = "My program"
GOAL = "Build a chat with both kinds of memory. Then run it on your own computer."
ON_QUOTE = (
    "Quote is not a language model. It only repeats a line of its request, so it cannot "
    "write cell 5's summary. Choose a model under “Answered by”."
)
VIEWS = ("Notebook", "From my computer")


def draw(page: Page, back_to: str) -> None:
    """`back_to` is the name of a lesson."""
    own = state.own_workspace()
    notebook = Notebook(own.work)

    def new_kernel() -> Kernel:
        own.holders.add(kernel := Kernel(state.new_helper(own), notebook))
        return kernel

    kernel = state.per_user("kernel", new_kernel)
    kernel.worker.use(own.responder)
    page.watch(kernel.worker)
    page.listen(own.work.storage.news.of(f"course:{own.work.user}"))

    view, binding = state.choice("program_view", VIEWS[0])
    with toolbar("program_top"):
        st.button("← Lessons", on_click=partial(state.put, "lesson", back_to))
        show(tag("lesson-title", heading(TITLE), text(GOAL)))
        widgets.segments("View", VIEWS, **binding)
        responder.picker(page)
    try:
        if view == VIEWS[0]:
            _notebook(page, notebook, kernel)
        else:
            serving.draw(page, notebook)
    except LabError as error:  # Opened empty, it would be saved over their work.
        show(alert(f"Your program cannot be read just now. {error}"))


def _notebook(page: Page, notebook: Notebook, kernel: Kernel) -> None:
    now = notebook.read()
    page.follow(lambda: ([x.id for x in notebook.read().cells], notebook.file))
    left, right = st.columns([3, 1], gap="xsmall")
    with left:
        with toolbar("program_tools"):
            _tools(notebook, kernel)
        show(caution("" if page.workspace.responder.can_extract else ON_QUOTE))
        for cell in now.cells:
            cells.draw(page, notebook, kernel, cell)
        with toolbar("program_end"):
            cells.add_buttons(notebook)
        brought = state.recall("brought in", "")
        bring_into_view(f"own_cell_{brought}", brought)
    with right, st.container(key="program_side", gap="xsmall"):
        _file(notebook)
        serving.env_lines()


def _tools(notebook: Notebook, kernel: Kernel) -> None:
    def run_all() -> None:
        cells.save_all(notebook)
        kernel.restart()
        kernel.run(notebook.read().cells)

    def bring_in(title: str, code: str) -> None:
        notebook.add(*borrowing.as_cells(title, code))
        state.put("bring_in", False)
        state.remember("brought in", notebook.read().cells[-1].id)

    if kernel.worker.busy:
        st.button("Stop", key="stop_program", on_click=kernel.stop)
    else:
        tip = "It starts with no variables, and runs every cell in order."
        st.button("Run all", on_click=attempt(run_all), help=tip)
    with widgets.menu(
        "Bring in my code", 380, type="tertiary", key="bring_in", on_change="rerun"
    ):
        written = borrowing.written_in_lessons(notebook.work)
        show(hint("" if written else "Write some in lesson 2, 4 or 5 first."))
        for title, code in written.items():
            st.button(f"My {title}", on_click=attempt(bring_in, title, code))
    with widgets.menu("Deleted cells", 460, type="tertiary"):
        deleted = notebook.read().deleted
        show(hint("Click one to restore it." if deleted else "There are none."))
        for cell in reversed(deleted):
            restore = attempt(notebook.restore, cell.id)
            st.button(label(_start_of(cell)), f"restore_{cell.id}", on_click=restore)
    with widgets.menu("Download", 300, type="tertiary"):
        serving.downloads(notebook)


def _start_of(cell: Cell) -> str:
    return " ".join(cell.text.split())[:60]


def _file(notebook: Notebook) -> None:
    """The code reads and writes it, and so can the student."""
    name, saved = "program_file", notebook.file
    draft = state.drafts().open(name, saved, saved or "")

    def save() -> None:
        if not (typed := latest(name)):
            return
        if notebook.file != typed.base:
            typed.base = notebook.file
            raise LabError(
                "The file has changed since you began. Save again to replace it."
            )
        content = str(typed.content)
        if content.strip():
            check_json(content)
        notebook.save_file(content if content.strip() else None)
        state.drafts().replace(name)

    show(heading(FILE_NAME, "" if saved is not None else "not made yet"))
    draft_box(name, draft, Box(FILE_NAME, "json"), 170)
    with toolbar("program_file"):
        st.button("Save", key="save_file", type="primary", on_click=attempt(save))
        revert = partial(state.drafts().replace, name)
        st.button("Revert", key="revert_file", on_click=revert)
