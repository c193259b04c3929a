"""Free text is marked by the student, against our answer and a checklist."""

from functools import partial

import streamlit as st

from memory.activities.course.checks import self_marking
from memory.activities.course.notebook import Notebook
from pages.panels.markup import hint, label, show
from pages.shell import state


def mark_yourself(book: Notebook, i: int) -> None:
    if not (marking := self_marking(book.cell(i))):
        return
    st.markdown(f"**Ours:** {marking.answer}")
    show(hint("Tick what is true of yours, and improve it until all of these are:"))
    for n, (item, ticked) in enumerate(book.ticks(i).items()):
        name = f"{book.lesson.name}.{i}.tick{n}"
        st.checkbox(label(item), **state.bind(name, ticked, partial(book.tick, i, n)))
