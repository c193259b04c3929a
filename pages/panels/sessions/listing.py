"""The Sessions page's list: name, checkpoint, resume, export, import and delete, and
move to another device.
"""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime.classroom.identity import CODE_MINUTES, Passes
from memory.runtime.workspace import Workspace
from memory.saving.files import MAX_BYTES
from memory.saving.session_store import MAX_NAME_CHARACTERS, SessionInfo
from memory.text.words import counted
from pages.panels.markup import chip, message, show, tag, text
from pages.shell import identity, saving, state
from pages.shell.frame import attempt, scrolling, toolbar

SHOWN = 8
CLASS_MAX_MB = 20  # An import is read into the one server that everybody shares.


def upload_limit_mb(class_mode: bool) -> int:
    return CLASS_MAX_MB if class_mode else MAX_BYTES // 1_000_000


def name_box(workspace: Workspace) -> None:
    st.text_input(
        "This session's name",
        placeholder="Name this session",
        max_chars=MAX_NAME_CHARACTERS,
        width=210,
        label_visibility="collapsed",
        **state.bind(
            "session_name",
            workspace.saving.session.info.name,
            lambda new: attempt(lambda: workspace.saving.rename(new))(),
        ),
    )


def session_list(workspace: Workspace) -> None:
    with scrolling("session_list"):
        try:
            others = [
                info
                for info in workspace.saving.session_store.infos()
                if info.id != workspace.saving.session.info.id
            ]
            show(
                *(
                    message(each, "warning")
                    for each in workspace.saving.session_store.damaged()
                )
            )
        except LabError:  # The banner says why.
            others = []
        shown = state.recall("sessions_shown", SHOWN)
        for info in (workspace.saving.session.info, *others[:shown]):
            _entry(workspace, info)
        if others[shown:]:
            more = ("sessions_shown", shown * 3)
            st.button(
                f"Show {len(others) - shown} older",
                type="tertiary",
                on_click=state.remember,
                args=more,
            )
    show(tag("hint", text(saving.promise(workspace))))


def import_menu(workspace: Workspace) -> None:
    key = f"import_{state.recall('imports', 0)}_{workspace.erasures}"

    def take() -> None:
        # A new key empties the widget.
        state.remember("imports", state.recall("imports", 0) + 1)
        state.set_widget("import_menu", False)
        try:
            workspace.saving.import_file(state.widget(key).getvalue())
        except LabError as error:
            workspace.chat.error = f"Nothing was imported. {error}"

    with (
        st.popover("Import", key="import_menu", on_change="rerun"),
        st.container(width=420),
    ):
        limit = upload_limit_mb(workspace.config.class_mode)
        st.file_uploader(
            "An exported session. It opens as a new one.",
            key=key,
            max_upload_size=limit,
            on_change=take,
        )


def device_menu(workspace: Workspace) -> None:
    passes = Passes.of(workspace.saving.session_store.storage)

    def redeem() -> None:
        try:
            user = passes.redeem(state.widget("device_code"), identity.address())
            identity.identify_as(state.workspaces(), user)
            state.set_widget("device_menu", False)
        except LabError as error:
            state.remember("device_error", str(error))

    with (
        st.popover("Another device", key="device_menu", on_change="rerun"),
        st.container(width=440),
    ):
        show(
            text(
                f"You are user {workspace.saving.session_store.user[:8]}. A code lets "
                "another browser carry on as you."
            )
        )
        with toolbar("offer"):
            offer = attempt(
                lambda: state.remember(
                    "device_offer", passes.offer(workspace.saving.session_store.user)
                )
            )
            st.button("Get a code", on_click=offer)
            if code := state.recall("device_offer", ""):
                show(
                    tag("code", code, name="b"),
                    tag("hint", f"It works once, within {CODE_MINUTES} minutes."),
                )
        with st.form("redeem", border=False, clear_on_submit=True):
            st.text_input(
                "Or type the code from your other device",
                key="device_code",
                max_chars=40,
            )
            st.caption(
                "This browser then leaves its own sessions and facts behind. Export "
                "any that you want first."
            )
            st.form_submit_button("Continue as that user", on_click=redeem)
        show(message(state.recall("device_error", ""), "error"))


def _entry(workspace: Workspace, info: SessionInfo) -> None:
    is_open = info.id == workspace.saving.session.info.id
    unused = workspace.saving.session_store.unused_for(info)
    if is_open:
        status = chip("open", "good")
    elif info.checkpoint_of:
        status = chip("checkpoint", "summary")
    else:
        status = (
            chip("ended")
            if workspace.saving.session_store.has_ended(info)
            else chip("idle", "window")
        )
    details = (
        f"{counted(info.turns, 'turn')}, with its lanes · {saving.span(unused)} ago · "
        f"id {info.id}"
    )
    with st.container(key=f"session_{info.id}", gap="xxsmall"):
        show(
            tag("said", tag("fate", status, name="span"), text(info.title)),
            tag("hint", text(details if info.revision else "Nothing to save yet.")),
        )
        with toolbar(f"session_{info.id}"):
            if not is_open:
                st.button(
                    "Resume",
                    key=f"resume_{info.id}",
                    on_click=attempt(partial(workspace.saving.resume, info.id)),
                )
            if info.revision:
                saving.export_button(workspace, info.id, "Export")
                with st.popover("Delete", key=f"deleting_{info.id}"):
                    delete = attempt(partial(workspace.saving.delete, info.id))
                    st.button(
                        "Delete it for good",
                        key=f"delete_{info.id}",
                        type="primary",
                        on_click=delete,
                    )
