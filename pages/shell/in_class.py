"""The room on every page: the instructor's question and invitation, and sharing."""

from contextlib import suppress
from functools import partial

import streamlit as st

from memory.activities.course import ticking
from memory.activities.room.board import BOARD, Board, Invitation, Poll
from memory.activities.room.standings import OFFERED
from memory.errors import LabError
from memory.runtime import following, links
from memory.runtime.classroom.allowance import Allowance
from memory.runtime.classroom.roll import CLASSES, MAX_NICKNAME, STUDENTS, Roll
from pages.panels.lessons import ticks
from pages.panels.markup import bold, chip, hint, raw, said, show, tag, text
from pages.shell import linking, state
from pages.shell.frame import attempt
from pages.shell.identity import SHARED
from pages.shell.layout import optional, toolbar
from pages.shell.navigation import TITLES
from pages.shell.page import Page


def bring_everyone(page: Page, name: str) -> None:
    def invite() -> None:
        query = linking.query_of(page.workspace, name)  # It may have changed since.
        _board().invite(Invitation(page=name, query=query))
        st.toast("Everyone has been invited.")

    if not (slot := optional(state.role() == "instructor")):
        return
    page.follow_the_chat()
    page.listen(_board().storage.news.of(BOARD))
    query = linking.query_of(page.workspace, name)
    _, up = page.follow(_board().news) or (None, None)
    with slot:  # The header has room for one button.
        if up and (name == "room" or (up.page, up.query) == (name, query)):
            end = attempt(_board().invite, None)
            st.button("End invitation", type="tertiary", on_click=end)
        elif name != "room":
            st.button("Bring everyone here", type="tertiary", on_click=attempt(invite))


def banners(page: Page) -> None:
    """They stay in view, however far the student has scrolled."""
    poll = invitation = None
    if state.role() == "student":
        roll = Roll(state.workspaces().storage)
        for key in (BOARD, STUDENTS, CLASSES):
            page.listen(roll.storage.news.of(key))
        page.follow(partial(_attend, roll, state.user()))
        poll, invitation = page.follow(_board().news) or (None, None)
    # These are the student's, and not one tab's.
    put_away: set[str] = state.per_user("put away", set)
    poll = poll if poll and poll.id not in put_away else None
    invitation = invitation if invitation and invitation.id not in put_away else None
    if not (slot := optional(poll or invitation)):
        return
    with slot, st.container(key="class_news", gap="xsmall"):
        if poll:
            _poll_panel(_board(), poll, put_away)
        if invitation:
            with toolbar("class_invitation"):
                _invitation(invitation, poll, put_away)
                st.button("Dismiss", on_click=put_away.add, args=(invitation.id,))


def _attend(roll: Roll, user: str) -> bool:
    """Returns whether they have been removed, so that the page notices."""
    roll.see(user)
    return roll.enrol(user).removed


def menu() -> None:
    workspaces = state.workspaces()
    with suppress(LabError):  # The page's banner says why.
        used = Allowance(workspaces.config, workspaces.storage, state.user()).used
        limit = workspaces.config.student_tokens
        if state.role() == "student":
            show(said(f"You have used {used:,} of your {limit:,} tokens."))
            _nickname(Roll(workspaces.storage))
            show(hint(SHARED))
            if state.own_workspace().work.get(OFFERED):
                st.button("Withdraw my strategy", on_click=attempt(_offer, ""))


def offer_button(code: str, key: str) -> None:
    """For a student's strategy, once it has been run."""
    if not (slot := optional(state.role() == "student" and code)):
        return
    with suppress(LabError):
        is_offered = state.own_workspace().work.get(OFFERED) == code
        words = "Withdraw it" if is_offered else "Offer to the room"
        change = attempt(_offer, "" if is_offered else code)
        slot.button(words, key=f"offer_{key}", on_click=change)


def _board() -> Board:
    return Board(state.workspaces().storage)


def _offer(code: str) -> None:
    state.own_workspace().work.put(OFFERED, code)


def _invitation(invitation: Invitation, poll: Poll | None, put_away: set[str]) -> None:
    workspace = state.own_workspace()

    def go() -> None:
        if poll and poll.answer:  # Above the new page, it would seem to be about that.
            put_away.add(poll.id)
        query = invitation.query
        state.leave(invitation.page)
        if links.has_settings(query):
            linking.take_up(workspace, query, invitation.id)
        else:  # There is nothing to put back, so there is nothing more to say.
            linking.take_up(workspace, query)
            put_away.add(invitation.id)
        state.put("lesson", query.get("lesson") or state.get("lesson", ""))

    if following.followed(workspace) == invitation.id:
        show("You are with your instructor, and have their settings.")
        st.button("Put mine back", on_click=attempt(following.go_back, workspace))
    else:
        show(text(f"Your instructor invites you to {TITLES[invitation.page]}."))
        st.button("Go there", type="primary", on_click=attempt(go))


def _nickname(roll: Roll) -> None:
    student = roll.enrol(state.user())
    st.text_input(
        "Your nickname",
        placeholder=student.name,
        max_chars=MAX_NICKNAME,
        disabled=student.locked,
        **state.bind("nickname", student.nickname, attempt(roll.rename, state.user())),
    )


def _poll_panel(board: Board, poll: Poll, put_away: set[str]) -> None:
    """The question on a student's screen, with all that is needed to answer it."""
    mine = ""
    with suppress(LabError):
        mine = board.vote_of(state.user()) or ""
    if poll.is_open and (not mine or state.recall("changing vote", "") == poll.id):
        with st.container(key="ballot", gap="xsmall"):
            _ballot(board, poll, mine)
            later = partial(put_away.add, poll.id)
            st.button("I will not vote", type="tertiary", on_click=later)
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
        show(said(poll.question))
        show(chip(f"{news} {yours}", "good" if is_right else "plain"))
        st.button("Close", on_click=put_away.add, args=(poll.id,))


def scenario(poll: Poll) -> None:
    """For a question with ticks, the messages are beside their boxes."""
    st.markdown(poll.scenario)
    facts = (
        tag("scenario-facts", bold("Saved facts"), raw(poll.facts))
        if poll.facts
        else ""
    )
    show(hint(poll.setting), facts)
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
    show(tag("large", text(poll.question)))
    if poll.is_ticked:
        ticked = state.recall(key := f"vote {poll.id}", mine)
        ticks.boxes(key, poll.choices, ticked, partial(state.remember, key))
        send = attempt(lambda: vote(state.recall(key, mine)))
        st.button("Vote", type="primary", on_click=send, disabled=not ticked)
        return
    with toolbar("class_poll"):
        for choice in poll.choices:
            key = f"vote_{poll.id}_{choice}"
            st.button(choice.capitalize(), key=key, on_click=attempt(vote, choice))
