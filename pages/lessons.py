"""Lessons: read a little, predict, run, and see the request and the code behind it."""

from functools import partial

import streamlit as st

from memory.activities.course.loading import PARTS, PROGRAM, find_lesson, part_of
from memory.errors import LabError
from pages.panels import widgets
from pages.panels.lessons import course
from pages.panels.lessons.cells import draw_cell
from pages.panels.markup import alert, heading, label, show, tag, text
from pages.panels.my_program import whole as my_program
from pages.shell import frame, header, layout, responder, state

page = frame.begin()
own = state.own_workspace()
lessons, mistakes = course.lessons_for_this_user()
names = list(lessons)

wanted = st.query_params.get("lesson", "")
if wanted in ("", PROGRAM, *names):  # A name is ours, and may be out of date.
    wanted = state.get("lesson") or wanted
if wanted == PROGRAM and PROGRAM not in lessons:
    state.put("lesson", PROGRAM)
    st.query_params["lesson"] = PROGRAM
    header.draw(page, "lessons", has_own_headline=True)
    my_program.draw(page, back_to=state.get("last lesson", names[0]))
    page.finish()
    st.stop()

lesson = find_lesson(lessons, wanted) or lessons[names[0]]
if wanted and not find_lesson(lessons, wanted):
    mistakes.append(f"There is no lesson “{wanted}”, so this is the first.")
state.put("lesson", lesson.name)
state.put("last lesson", lesson.name)
st.query_params["lesson"] = lesson.name
header.draw(page, "lessons")

try:
    book = course.open_book(own, lesson)
except LabError as error:  # Opened empty, it would be saved over their work.
    show(alert(f"Your work cannot be read just now. {error}"))
    page.finish()
    st.stop()
page.watch(book.worker)
book.save()  # In case storage has come back.
mistakes.append(book.problem)
done, place = own.work.done(), names.index(lesson.name)

left, right = st.columns([1, 4], gap="xsmall")
with left, st.container(key="course", gap=None):
    course.contents(lessons, done)
with right:
    with layout.toolbar("lessons"):
        show(tag("lesson-title", heading(lesson.title), text(lesson.goal)))
        with layout.secondary("lesson_files"):
            course.downloads(own, lessons, lesson.name)
        if slot := layout.optional(part_of(lesson.name) in PARTS[2:]):
            with slot:
                widgets.figures_switch()
        responder.picker(page)
    show(*map(alert, mistakes))
    layout.start_at_top(place)
    with st.container(key=f"lesson_{place}", gap="xsmall"):
        finished, cells = lesson.finished(done), list(enumerate(lesson.cells))
        for i, cell in (pair for pair in cells if not pair[1].optional):
            draw_cell(page, book, i, cell.title in finished)
        if optional := [pair for pair in cells if pair[1].optional]:
            more = st.expander("More to try", key=f"more_{place}", on_change="rerun")
            if more.open:
                with more:
                    for i, cell in optional:
                        draw_cell(page, book, i, cell.title in finished)
        for following in names[place + 1 : place + 2]:
            words = f"Next: {label(lessons[following].title)}"
            go = partial(state.put, "lesson", following)
            st.button(words, key="forward_lesson", on_click=go)

page.finish()
