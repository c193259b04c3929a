"""The room on every page: the instructor's question and invitation, and sharing."""

from contextlib import suppress

import streamlit as st

from memory.activities.room.board import Board, Invitation, Poll
from memory.activities.room.roll import MAX_NICKNAME, Roll
from memory.activities.room.standings import OFFERED
from memory.errors import LabError
from memory.runtime import following
from memory.runtime.classroom.allowance import Allowance
from pages.panels.markup import chip, hint, said, show, text
from pages.shell import linking, state
from pages.shell.frame import Page, attempt
from pages.shell.identity import SHARED
from pages.shell.layout import optional, toolbar
from pages.shell.navigation import PAGES


def bring_everyone(page: Page, name: str) -> None:
    def invite() -> None:
        query = linking.query_of(page.workspace, name)
        _board().invite(Invitation(page=name, query=query))
        st.toast("Everyone has been invited.")

    if slot := optional(state.role() == "instructor" and name != "room"):
        slot.button("Bring everyone here", type="tertiary", on_click=attempt(invite))


def banners(page: Page) -> None:
    poll = invitation = None
    if state.role() == "student":
        poll, invitation = page.follow(_board().news) or (None, None)
    # These are the student's, and not one tab's.
    put_away: set[str] = state.per_user("put away", set)
    if (slot := optional(poll and poll.id not in put_away)) and poll:
        with slot, toolbar("class_poll"):
            _poll(poll)
            if not poll.is_open:
                st.button("Close", on_click=put_away.add, args=(poll.id,))
    if (slot := optional(invitation and invitation.id not in put_away)) and invitation:
        with slot, toolbar("class_invitation"):
            _invitation(invitation)
            st.button("Dismiss", on_click=put_away.add, args=(invitation.id,))


def menu() -> None:
    workspaces = state.workspaces()
    with suppress(LabError):  # The page's banner says why.
        used = Allowance(workspaces.config, workspaces.storage, state.user()).used
        limit = workspaces.config.student_tokens
        show(said(f"You have used {used:,} of your {limit:,} tokens."))
        if state.role() == "student":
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
        slot.button(
            "Withdraw it" if is_offered else "Offer to the room",
            key=f"offer_{key}",
            on_click=attempt(_offer, "" if is_offered else code),
        )


def _board() -> Board:
    return Board(state.workspaces().storage)


def _offer(code: str) -> None:
    state.own_workspace().work.put(OFFERED, code)


def _poll(poll: Poll) -> None:
    board, mine = _board(), None
    with suppress(LabError):
        mine = board.vote_of(state.user())
    show(said(f"Vote on “{poll.cell}”. {poll.question}"))
    if poll.is_open:
        for choice in poll.choices:
            st.button(
                choice.capitalize(),
                key=f"vote_{poll.id}_{choice}",
                type="primary" if choice == mine else "secondary",
                icon=":material/check:" if choice == mine else None,
                on_click=attempt(board.vote, poll, state.user(), choice),
            )
    elif poll.answer:
        is_right = mine in poll.answer.split(" and ")
        yours = f"You voted {mine}" if mine else "You did not vote"
        show(chip(f"{poll.answer}. {yours}", "good" if is_right else "plain"))
    else:
        show(hint("Voting has closed. Watch the projector."))


def _invitation(invitation: Invitation) -> None:
    workspace = state.own_workspace()

    def go() -> None:
        query = invitation.query
        state.leave(invitation.page)
        following.follow(workspace, query, invitation.id)
        state.put("lesson", query.get("lesson") or state.get("lesson", ""))
        if script := query.get("script"):
            state.remember("script", script)

    if following.followed(workspace) == invitation.id:
        show("You are with your instructor, and have their settings.")
        st.button("Put mine back", on_click=attempt(following.go_back, workspace))
    else:
        show(text(f"Your instructor is on {PAGES[invitation.page][0]}."))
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
