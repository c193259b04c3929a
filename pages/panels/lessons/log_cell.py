"""A question to an agent's log: predict, and see the request that it would get."""

from functools import partial

import streamlit as st

from memory.activities.course.cells import Logged
from memory.activities.course.notebook import Notebook
from memory.activities.course.results import question_of
from memory.activities.course.running import ask_the_log
from pages.panels.lessons.steps import PREDICT_FIRST, predict, run_button, verdict_chip
from pages.panels.markup import show, tag, text
from pages.panels.request import blocks
from pages.shell.frame import toolbar


def log_cell(book: Notebook, i: int, cell: Logged) -> None:
    guess, done = book.answers.get(str(i)), i in book.revealed
    with toolbar(f"log_{i}"):
        predict(book, i, question_of(cell), locked=done)
        run_button(i, "" if guess else PREDICT_FIRST, partial(book.reveal, i))
        st.button("Reset", key=f"reset_{i}", on_click=book.reset, args=(i,))
    if done and (result := book.results.get(i)):
        holds = result.answer == "Yes"
        because = text(f" {result.because}")
        show(tag("verdict reveal", verdict_chip(holds, guess), because))
        st.markdown(cell.explain if cell.expect in (None, holds) else "")
        with st.container(key=f"scroll_request_step_{i}"):
            show(blocks(ask_the_log(cell), cell.trace))
