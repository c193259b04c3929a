"""The instructor's question on a student's screen, with all that is needed to answer it."""

from contextlib import suppress
from functools import partial

import streamlit as st

from memory.activities.course import ticking
from memory.activities.room.board import Board, Poll
from memory.errors import LabError
from pages.panels.lessons import ticks
from pages.panels.markup import chip, hint, said, show, tag
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar


def poll_panel(board: Board, poll: Poll, put_away: set[str]) -> None:
    mine = ""
    with suppress(LabError):
        mine = board.vote_of(state.user()) or ""
    if poll.is_open and (not mine or state.recall("changing vote", "") == poll.id):
        _ballot(board, poll, mine)
        return
    with toolbar("class_poll"):
        yours = f"You voted {mine}." if mine else "You did not vote."
        if poll.is_open:
            show(said(f"{yours} Watch the projector."))
            change = partial(state.remember, "changing vote", poll.id)
            st.button("Change my vote", on_click=change)
            return
        news = f"The answer is {poll.answer}." if poll.answer else "Voting has closed."
        is_right = poll.answer and mine in poll.answer.split(" and ")
        show(chip(f"{news} {yours}", "good" if is_right else "plain"))
        st.button("Close", on_click=put_away.add, args=(poll.id,))


def scenario(poll: Poll) -> None:
    """For a question with ticks, the messages are beside their boxes."""
    st.markdown(poll.scenario)
    intro, lines = "The user says:", poll.lines
    if poll.is_ticked:
        intro, lines = ticking.question_heading(lines), lines[-1:]
    new_session = hint("(A new session begins.)")
    drawn = (new_session if line == "/reset" else said(line) for line in lines)
    show(tag("to-say", hint(intro), *drawn) if lines else "")


def _ballot(board: Board, poll: Poll, mine: str) -> None:
    def vote(choice: str) -> None:
        board.vote(poll, state.user(), choice)
        state.forget("changing vote")

    scenario(poll)
    show(said(poll.question))
    if poll.is_ticked:
        ticked = state.recall(key := f"vote {poll.id}", mine)
        ticks.boxes(key, poll.choices, ticked, lambda new: state.remember(key, new))
        send = attempt(lambda: vote(state.recall(key, mine)))
        st.button("Vote", type="primary", on_click=send, disabled=not ticked)
        return
    with toolbar("class_poll"):
        for choice in poll.choices:
            key = f"vote_{poll.id}_{choice}"
            st.button(choice.capitalize(), key=key, on_click=attempt(vote, choice))
