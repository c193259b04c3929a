"""How the student's own program reaches the app, and each request that it sends."""

from functools import partial

import streamlit as st

from memory.activities.program.keys import Keys
from memory.activities.program.notebook import Notebook
from memory.activities.program.record import Record
from memory.runtime.classroom.identity import join_code
from pages.panels import widgets
from pages.panels.markup import button, heading, hint, segments, show, tag
from pages.picture import given
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar
from pages.shell.page import Page

STEPS = """\
1. Download `my_program.py` into a new folder.
2. In that folder, make a file called `.env` with the two lines below.
3. Run `pip install openai python-dotenv`, and then `python my_program.py`.

It starts with no turns, and makes a `memory.json` of its own.
"""
WAITING = "Each request from your program will appear here. Any program on the openai package works."
CHOSEN = "request from outside"


def draw(page: Page, notebook: Notebook) -> None:
    work = notebook.work
    record = Record(work)
    left, right = st.columns([1, 2], gap="small")
    with left:
        st.markdown(STEPS)
        with toolbar("program_downloads"):
            downloads(notebook)
        env_lines()
    page.listen(work.storage.news.of(f"work:{work.user}"))
    page.on(CHOSEN, lambda value: page.memory.remember(CHOSEN, value))
    page.on("clear requests", lambda _: record.clear())
    with right:
        page.live(partial(_requests, page, record))


def env_lines() -> None:
    workspaces = state.workspaces()
    keys = Keys(workspaces.storage, join_code(workspaces.config, workspaces.storage))
    here = (st.context.url or "").partition("?")[0].rstrip("/").removesuffix("/lessons")
    address = (workspaces.config.public_url or here).rstrip("/")
    show(
        heading("For your own .env"),
        hint("With these, your program needs no other key."),
    )
    lines = f"OPENAI_BASE_URL={address}/v1\nOPENAI_API_KEY={keys.of(state.user())}"
    # On a projector, the whole room could read the key.
    with st.expander("Show them") if state.get("presenter") else st.container():
        st.code(lines, language=None, wrap_lines=True)
    tip = "The old key stops working. Do this if somebody else has seen it."
    renew = attempt(keys.renew, state.user())
    st.button("Get a new key", type="tertiary", on_click=renew, help=tip)


def downloads(notebook: Notebook) -> None:
    def made(name: str) -> str:
        from memory.activities.program import exporting  # nbformat is slow to import.

        make = exporting.as_python if name.endswith(".py") else exporting.as_jupyter
        return make(notebook.read().cells)

    for name in ("my_program.py", "my_program.ipynb"):
        widgets.download(
            f"`{name}`", partial(made, name), name, icon=":material/download:"
        )


def _requests(page: Page, record: Record) -> str:
    """A new request brings the picture to itself."""
    if not (requests := record.read()):
        return tag("intro", WAITING)
    newest = requests[-1].id
    names = {
        f"{newest} {place}": f"Request {place + 1}" for place in range(len(requests))
    }
    names[last := f"{newest} {len(requests) - 1}"] = (
        f"Request {len(requests)}, the newest"
    )
    chosen = page.memory.recall(CHOSEN, "")
    chosen = chosen if chosen in names else last
    place = int(chosen.split()[1])

    asked, before = requests[place], [None, *requests][place]
    choices = segments("Which request", CHOSEN, names, chosen)
    top = tag("buttons", choices, button("Clear", "clear requests"))
    title = f"POST /v1/{asked.route}"
    return top + given.picture(asked, before, page.workspace.responder, title)
