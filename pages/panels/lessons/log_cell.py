"""A question to an agent's log: predict, and see the request that it would get."""

from functools import partial

import streamlit as st

from memory.activities.course.cells import Logged
from memory.activities.course.notebook import Notebook
from memory.activities.course.results import question_of
from memory.activities.course.running import ask_the_log
from pages.panels.lessons import predicting
from pages.panels.markup import reveal, show
from pages.panels.request import blocks
from pages.shell.layout import toolbar


def log_cell(book: Notebook, i: int, cell: Logged) -> None:
    guess, done = book.answers.get(str(i)), i in book.revealed
    with toolbar(f"log_{i}"):
        predicting.predict(book, i, question_of(cell), locked=done)
        why_not = "" if guess else predicting.PREDICT_FIRST
        predicting.run_button(i, why_not, partial(book.reveal, i))
        predicting.reset_button(book, i)
    if done and (result := book.results.get(i)):
        holds = result.answer == "Yes"
        show(reveal(predicting.verdict_chip(holds, guess), result.because))
        st.markdown(cell.explain if cell.expect in (None, holds) else "")
        with st.container(key=f"scroll_request_step_{i}"):
            show(blocks(ask_the_log(cell), cell.trace))
