"""For the room: the presenter switch, a link to this page as it is set, and the
readiness check.
"""

from contextlib import suppress
from urllib.parse import urlencode

import streamlit as st

from memory.conversation import Conversation
from memory.errors import LabError
from memory.runtime import links
from memory.runtime.classroom.allowance import Allowance
from memory.runtime.script import experiments
from memory.runtime.worker import Job, Live
from memory.runtime.workspace import Workspace
from pages.panels import code_word
from pages.panels.markup import message, show, tag, text
from pages.shell import saving, state
from pages.shell.frame import Page, optional, toolbar

LANES = ("a.", "b.", "c.", "d.")
PRESENTER = """
html { font-size: 19px !important; --top: 0.345; }
.st-key-panel_overview_window .turn { font-size: 0.87rem; margin-bottom: 0; padding-block: 0; line-height: 1.2; }
.st-key-bar_short_term [data-testid="stButtonGroup"] button { padding-inline: 0.6rem; }
.block mark { scroll-initial-target: nearest !important; }
:has(> [class*="st-key-secondary_"]), .lab .receipt { display: none; }
"""


def header(page: Page, name: str) -> None:
    """The corner of the header. Every page calls this first."""
    if state.first_time("link"):
        _follow_link(page.workspace)
    # In the address, it survives a reload.
    if presenting := state.preference("presenter"):
        st.query_params["presenter"] = "1"
    elif "presenter" in st.query_params:
        del st.query_params["presenter"]
    show(message(state.recall("link_error", ""), "error"))
    if any(worker.busy for worker in page.workspace.workers):
        state.forget("link_error")
    with toolbar("room"):
        st.toggle(
            "Presenter",
            **state.bind(
                "presenter", presenting, lambda on: state.prefer("presenter", on)
            ),
        )
        with st.popover("Class", type="tertiary"), st.container(width=520):
            show(
                "A link to this page with its settings. It carries no chat, fact, "
                "identity or key."
            )
            st.code(_link(page.workspace, name), language=None, wrap_lines=True)
            if page.workspace.config.class_mode:
                _allowance()
            else:  # It shows the host's folders, and starts downloads there.
                _readiness(page)
        st.html(
            f"<style>{PRESENTER if presenting else ''}</style><div class='lab'></div>"
        )
    saving.banner(state.own_workspace())
    if slot := optional(state.visiting()):
        with slot, toolbar("visit"):
            show(
                text(
                    f"This is a copy of “{state.visiting()}”. Your own chat and facts "
                    "are set aside."
                )
            )
            if back_to := state.came_from():
                st.button("Back to the lesson", on_click=state.leave, args=(back_to,))
            st.button("Back to my own", on_click=state.leave)


def _link(workspace: Workspace, name: str) -> str:
    query = {"presenter": "1"} if state.preference("presenter") else {}
    if name == "overview":
        query["code"] = code_word.word()
    elif name == "lessons":
        query["lesson"] = state.lesson()
    elif name == "compare":
        script = state.recall("script", "secret_code")
        query |= {"script": script} if script in experiments() else {}
        query |= {"trace": phrase} if (phrase := state.recall("traced", "")) else {}
        for prefix, worker in zip(LANES, workspace.compare.workers, strict=False):
            query |= links.to_query(worker.conversation.settings, prefix)
    elif name in ("short_term", "long_term", "sessions"):
        query |= links.to_query(workspace.chat.conversation.settings)
    return f"{st.context.url or ''}?{urlencode(query)}".removesuffix("?")


def _follow_link(workspace: Workspace) -> None:
    query = st.query_params.to_dict()
    state.prefer("presenter", query.get("presenter") == "1")
    if code := query.get("code"):
        code_word.choose(code)
    if query.get("script") in experiments():
        state.remember("script", query["script"])
    # Or a reload would undo later changes.
    for name in query.keys() - {"presenter", "lesson"}:
        del st.query_params[name]
    try:
        usual = workspace.chat.conversation.settings
        lanes = [
            links.from_query(query, usual, prefix)
            for prefix in LANES
            if f"{prefix}strategy" in query
        ]
        workspace.chat.change(links.from_query(query, usual))
    except LabError as error:
        state.remember("link_error", f"The link's settings were not used. {error}")
        return
    if len(lanes) == 1:
        state.remember(
            "link_error", "The link has only one lane, so it may have been cut short."
        )
    elif lanes:  # A link changes settings. It takes no turns away.
        pasts = [worker.conversation.history for worker in workspace.compare.workers]
        workspace.compare.become(
            (pasts[i if i < len(pasts) else 0], settings)
            for i, settings in enumerate(lanes)
        )
    if phrase := query.get("trace", "")[:200]:
        state.remember("traced", phrase)
        state.remember("traced for a link", True)


def _allowance() -> None:
    workspaces = state.workspaces()
    with suppress(LabError):
        used = Allowance(
            workspaces.config,
            workspaces.storage,
            state.own_workspace().saving.session_store.user,
        ).used
        show(
            tag(
                "said",
                f"You have used {used:,} of your {workspaces.config.student_tokens:,} "
                "tokens.",
            )
        )


def _readiness(page: Page) -> None:
    worker = page.watch(state.helper("readiness", page.workspace))
    report: list[tuple[bool, str]] = state.scratch("readiness", list)
    config = page.workspace.config

    def run(_: Conversation, live: Live) -> None:
        from memory.activities.readiness import check

        report.clear()
        for line in check(config, live.set_status):
            report.append(line)

    def draw() -> str:
        lines = "".join(
            message(line, "notice" if good else "error") for good, line in list(report)
        )
        return lines + (
            tag("hint working", text(worker.live.status))
            if worker.live
            else message(worker.error, "error")
        )

    hint = (
        "Downloads the models if they are missing, then plays the Secret Code on the "
        "responder."
    )
    st.button(
        "Check that I am ready for class",
        on_click=worker.submit,
        args=(Job(run),),
        disabled=worker.busy,
        help=hint,
    )
    page.live(draw)
