"""The list of sessions, what can be done with each, and moving to another device."""

from datetime import UTC, datetime
from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.runtime.classroom.identity import CODE_MINUTES, Passes
from memory.runtime.classroom.roll import Roll
from memory.runtime.workspace import Workspace
from memory.saving.files import MAX_BYTES
from memory.saving.session_store import MAX_NAME_CHARACTERS, SessionInfo
from memory.text.words import counted
from pages.panels import widgets
from pages.panels.markup import alert, caution, chip, hint, show, tag, text
from pages.shell import identity, saving, state
from pages.shell.frame import attempt
from pages.shell.layout import scrolling, toolbar

SHOWN = 8
LAST_DAY = 32_000_000_000  # In seconds. Windows has no date after the year 3000.
CLASS_MAX_MB = 20  # An import is read into the one server that everybody shares.


def upload_limit_mb(class_mode: bool) -> int:
    return CLASS_MAX_MB if class_mode else MAX_BYTES // 1_000_000


def name_box(workspace: Workspace) -> None:
    name = workspace.saving.session.info.name
    widgets.line(
        "This session's name",
        placeholder="Name this session",
        max_chars=MAX_NAME_CHARACTERS,
        width=210,
        **state.bind("session_name", name, attempt(workspace.saving.rename)),
    )


def session_list(workspace: Workspace) -> None:
    store, own = workspace.saving.session_store, workspace.saving.session.info
    with scrolling("session_list"):
        try:
            others = [info for info in store.infos() if info.id != own.id]
            show(*map(caution, store.damaged()))
        except LabError:  # The banner says why.
            others = []
        shown = state.recall("sessions_shown", SHOWN)
        for info in (own, *others[:shown]):
            _entry(workspace, info, is_open=info is own)
        if hidden := len(others[shown:]):
            more = partial(state.remember, "sessions_shown", shown * 3)
            st.button(f"Show {hidden} older", type="tertiary", on_click=more)
    show(hint(saving.promise(workspace)))


def import_menu(workspace: Workspace) -> None:
    def take(data: bytes) -> None:
        state.put("import_menu", False)
        try:
            workspace.saving.import_file(data)
        except LabError as error:
            workspace.chat.error = f"Nothing was imported. {error}"

    with widgets.menu("Import", 420, key="import_menu", on_change="rerun"):
        limit = upload_limit_mb(workspace.config.class_mode)
        words = "An exported session. It opens as a new one."
        widgets.upload(words, "import", limit, take)


def device_menu(workspace: Workspace) -> None:
    passes, user = Passes.of(workspace.saving.session_store.storage), state.user()

    def offer() -> None:
        state.remember("device_offer", passes.offer(user))

    def redeem() -> None:
        try:
            other = passes.redeem(state.get("device_code"), identity.address())
            if state.role() == "student" and other != user:  # Or they are listed twice.
                Roll(passes.storage).remove(user)
            identity.identify_as(state.workspaces(), other)
            state.put("device_menu", False)
        except LabError as error:
            state.remember("device_error", str(error))

    with widgets.menu("Another device", 440, key="device_menu", on_change="rerun"):
        who = f"You are user {user[:8]}."
        show(text(f"{who} A code lets another browser carry on as you."))
        with toolbar("offer"):
            st.button("Get a code", on_click=attempt(offer))
            if code := state.recall("device_offer", ""):
                limits = hint(f"It works once, within {CODE_MINUTES} minutes.")
                show(tag("code", code, name="b"), limits)
        with st.form("redeem", border=False, clear_on_submit=True):
            words = "Or type the code from your other device"
            st.text_input(words, key="device_code", max_chars=40)
            behind = "This browser then leaves its own sessions and facts behind."
            st.caption(f"{behind} Export any that you want first.")
            st.form_submit_button("Continue as that user", on_click=redeem)
        show(alert(state.recall("device_error", "")))


def _entry(workspace: Workspace, info: SessionInfo, is_open: bool) -> None:
    store, id = workspace.saving.session_store, info.id
    if is_open:
        status = chip("open", "good")
    elif info.checkpoint_of:
        status = chip("checkpoint", "summary")
    else:
        status = chip("ended") if store.has_ended(info) else chip("idle", "window")
    age = saving.span(store.unused_for(info))
    until = min(store.end_of(info.used, info.until), LAST_DAY)
    end = datetime.fromtimestamp(until, UTC).astimezone()
    details = f"{counted(info.turns, 'turn')} · {age} ago · id {id}"
    details += f" · kept until {end.day} {end:%B %Y}"
    with st.container(key=f"session_{id}", gap="xxsmall"):
        title = tag("said", tag("fate", status, name="span"), text(info.title))
        show(title, hint(details if info.revision else "Nothing to save yet."))
        with toolbar(f"session_{id}"):
            if not is_open:
                resume = attempt(workspace.saving.resume, id)
                st.button("Resume", key=f"resume_{id}", on_click=resume)
            if info.revision:
                saving.export_button(workspace, id, "Export")
                delete = attempt(workspace.saving.delete, id)
                sure = "Delete it for good"
                with st.popover("Delete", key=f"deleting_{id}"):
                    st.button(sure, key=f"delete_{id}", type="primary", on_click=delete)
