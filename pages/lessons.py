"""Lessons: read a little, predict, run, see the request, and read the code that
did it.
"""

from functools import partial

import streamlit as st

from memory.activities.course.loading import load_lessons
from memory.activities.course.notebook import Notebook
from pages.panels import widgets
from pages.panels.lessons.cells import draw_cell
from pages.panels.markup import label, message, show
from pages.shell import frame, responder, state
from pages.shell.header import header

page = frame.begin()
lessons, mistakes = load_lessons(page.workspace.config.home)
names = list(lessons)

wanted = state.lesson() or st.query_params.get("lesson", "")
name = next(
    (n for n in names if wanted == n or wanted.zfill(2) == n.split("-")[0]), names[0]
)
if wanted and wanted != name and not name.startswith(wanted.zfill(2)):
    mistakes.append(f"There is no lesson “{wanted}”, so this is the first.")
state.choose_lesson(name)
st.query_params["lesson"] = name
header(page, "lessons")

progress = state.progress()
books: dict[str, Notebook] = state.notebooks()
# Its file may have been edited.
if name not in books or books[name].lesson != lessons[name]:
    books[name] = Notebook(
        lessons[name], state.new_helper(page.workspace), partial(progress.mark, name)
    )
book = books[name]
page.watch(book.worker)
done = progress.done()

with frame.toolbar("lessons"):
    all_titles = [lesson.title for lesson in lessons.values()]
    titles = {
        n: t if all_titles.count(t) == 1 else f"{t} ({n})"
        for n, t in zip(names, all_titles, strict=True)
    }
    binding = state.bind("lesson", name, state.choose_lesson)
    widgets.select(
        "Lesson",
        names,
        format_func=titles.__getitem__,
        width=340,
        label_visibility="collapsed",
        **binding,
    )
    if tasks := book.lesson.tasks:
        finished = sum((name, title) in done for title in tasks)
        complete = sum(
            bool(x.tasks) and all((n, t) in done for t in x.tasks)
            for n, x in lessons.items()
        )
        st.progress(
            finished / len(tasks),
            f"{finished} of {len(tasks)} done here · lessons finished: {complete}",
            width=320,
        )
    st.space("stretch")
    responder.picker(page)
responder.download_banner(page)
show(*(message(mistake, "error") for mistake in mistakes))

frame.start_at_top(names.index(name))

with st.container(key=f"lesson_{names.index(name)}", gap="xsmall"):
    for i in range(len(book.lesson.cells)):
        draw_cell(page, book, i, (name, book.lesson.cells[i].title) in done)
    if following := names[names.index(name) + 1 :]:
        st.button(
            f"Next: {label(lessons[following[0]].title)}",
            on_click=state.choose_lesson,
            args=(following[0],),
        )

page.finish()
