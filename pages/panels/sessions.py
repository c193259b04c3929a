"""The Sessions page's list: name, checkpoint, resume, export, import and delete, and move to another device."""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.sessions.files import MAX_BYTES
from memory.sessions.identity import CODE_MINUTES, Passes
from memory.sessions.shelf import MAX_NAME_CHARACTERS, Head
from memory.words import counted
from memory.workbench.lab import Lab
from pages.panels import identity, saving, state
from pages.panels.frame import attempt, scrolling, toolbar
from pages.panels.markup import chip, message, show, tag, text

SHOWN = 8
CLASS_MAX_MB = 20  # An import is read into the one server that everybody shares.


def upload_limit_mb(class_mode: bool) -> int:
    return CLASS_MAX_MB if class_mode else MAX_BYTES // 1_000_000


def name_box(lab: Lab) -> None:
    st.text_input(
        "This session's name",
        placeholder="Name this session",
        max_chars=MAX_NAME_CHARACTERS,
        width=210,
        label_visibility="collapsed",
        **state.bind(
            "session_name",
            lab.saving.session.head.name,
            lambda new: attempt(lambda: lab.saving.rename(new))(),
        ),
    )


def shelf(lab: Lab) -> None:
    with scrolling("shelf"):
        try:
            others = [head for head in lab.saving.shelf.heads() if head.id != lab.saving.session.head.id]
        except LabError:  # The banner says why.
            others = []
        shown = state.recall("sessions_shown", SHOWN)
        for head in (lab.saving.session.head, *others[:shown]):
            _entry(lab, head)
        if others[shown:]:
            more = ("sessions_shown", shown * 3)
            st.button(
                f"Show {len(others) - shown} older", type="tertiary", on_click=state.remember, args=more
            )
    show(tag("hint", text(saving.promise(lab))))


def import_menu(lab: Lab) -> None:
    key = f"import_{state.recall('imports', 0)}_{lab.erasures}"

    def take() -> None:
        state.remember("imports", state.recall("imports", 0) + 1)  # A new key empties the widget.
        state.set_widget("import_menu", False)
        try:
            lab.saving.import_file(state.widget(key).getvalue())
        except LabError as error:
            lab.chat.error = f"Nothing was imported. {error}"

    with st.popover("Import", key="import_menu", on_change="rerun"), st.container(width=420):
        limit = upload_limit_mb(lab.config.class_mode)
        st.file_uploader(
            "An exported session. It opens as a new one.", key=key, max_upload_size=limit, on_change=take
        )


def device_menu(lab: Lab) -> None:
    passes = Passes.of(lab.saving.shelf.storage)

    def redeem() -> None:
        try:
            user = passes.redeem(state.widget("device_code"), identity.address())
            identity.identify_as(state.campus(), user)
            state.set_widget("device_menu", False)
        except LabError as error:
            state.remember("device_error", str(error))

    with st.popover("Another device", key="device_menu", on_change="rerun"), st.container(width=440):
        show(text(f"You are user {lab.saving.shelf.user[:8]}. A code lets another browser carry on as you."))
        with toolbar("offer"):
            offer = attempt(lambda: state.remember("device_offer", passes.offer(lab.saving.shelf.user)))
            st.button("Get a code", on_click=offer)
            if code := state.recall("device_offer", ""):
                show(
                    tag("code", code, name="b"), tag("hint", f"It works once, within {CODE_MINUTES} minutes.")
                )
        with st.form("redeem", border=False, clear_on_submit=True):
            st.text_input("Or type the code from your other device", key="device_code", max_chars=40)
            st.caption(
                "This browser then leaves its own sessions and facts behind. Export any that you want first."
            )
            st.form_submit_button("Continue as that user", on_click=redeem)
        show(message(state.recall("device_error", ""), "error"))


def _entry(lab: Lab, head: Head) -> None:
    is_open, unused = head.id == lab.saving.session.head.id, lab.saving.shelf.unused_for(head)
    if is_open:
        status = chip("open", "good")
    elif head.checkpoint_of:
        status = chip("checkpoint", "summary")
    else:
        status = chip("ended") if lab.saving.shelf.has_ended(head) else chip("idle", "window")
    details = f"{counted(head.turns, 'turn')}, with its lanes · {saving.span(unused)} ago · id {head.id}"
    with st.container(key=f"session_{head.id}", gap="xxsmall"):
        show(
            tag("said", tag("fate", status, name="span"), text(head.title)),
            tag("hint", text(details if head.revision else "Nothing to save yet.")),
        )
        with toolbar(f"session_{head.id}"):
            if not is_open:
                st.button(
                    "Resume", key=f"resume_{head.id}", on_click=attempt(partial(lab.saving.resume, head.id))
                )
            if head.revision:
                saving.export_button(lab, head.id, "Export")
                with st.popover("Delete", key=f"deleting_{head.id}"):
                    delete = attempt(partial(lab.saving.delete, head.id))
                    st.button("Delete it for good", key=f"delete_{head.id}", type="primary", on_click=delete)
