"""The editor of the strategy "mine", which stands beside the request that it makes."""

import streamlit as st

from memory.errors import LabError
from memory.runtime.workspace import Workspace
from memory.short_term.own.strategy import STARTER
from pages.panels import widgets
from pages.panels.code_editor import CodeEditor
from pages.panels.markup import heading, show
from pages.shell import state
from pages.shell.in_class import offer_button
from pages.shell.layout import scrolling, toolbar


def trial_question() -> str:
    return state.recall("trial_question", "")


def editor(workspace: Workspace) -> None:
    code = CodeEditor("mine", workspace.code or STARTER)
    try:
        request = workspace.chat.conversation.build_context(trial_question())
        failure, printed = None, request.extras.printed
    except LabError as error:
        failure, printed = error, ""
    with toolbar("code_top"):
        show(heading("Your strategy"))
        code.menus()
    with st.container(key="fill_editor"):
        code.box(failure, "stretch")
    with scrolling("report"):
        show(code.output(failure, printed))
    with toolbar("code"):
        st.button("Run", type="primary", on_click=code.run, args=(workspace.use_code,))
        offer_button(workspace.code, "mine")
        binding = state.remembered("trial_question", "")[1]
        unsent = "A question to try. It is not sent."
        widgets.line("A question to try", placeholder=unsent, max_chars=2000, **binding)
