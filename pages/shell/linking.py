"""A link to a page as it is set, and what following one does."""

import streamlit as st

from memory.errors import LabError
from memory.runtime import following, links
from memory.runtime.script import experiments
from memory.runtime.workspace import Workspace
from pages.panels.markup import show
from pages.panels.overview import secret_code
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar


def query_of(workspace: Workspace, page: str) -> dict[str, str]:
    if page == "overview":
        return secret_code.to_query(workspace.chat)
    if page == "lessons":
        return {"lesson": state.get("lesson", "")}
    if page in ("short_term", "long_term", "sessions"):
        return links.to_query(workspace.chat.settings)
    if page != "compare":
        return {}
    script = state.get("script", "secret_code")
    query = {"script": script} if script in experiments() else {}
    query |= {"trace": phrase} if (phrase := state.recall("traced", "")) else {}
    for prefix, lane in zip(links.LANES, workspace.chat.lanes, strict=False):
        query |= links.to_query(lane.settings, prefix)
    return query


def follow_link(workspace: Workspace) -> None:
    query = st.query_params.to_dict()
    state.put("presenter", query.get("presenter") == "1")
    for name in query.keys() - {"presenter", "lesson", "visit"}:
        del st.query_params[name]  # Or a reload would undo later changes.
    if sum(f"{prefix}strategy" in query for prefix in links.LANES) == 1:
        cut_short = "The link has only one lane, so it may have been cut short."
        state.remember("link_error", cut_short)
    try:
        take_up(workspace, query)
    except LabError as error:
        state.remember("link_error", f"The link's settings were not used. {error}")


def take_up(workspace: Workspace, query: dict[str, str], invitation: str = "") -> None:
    """A link and an invitation carry the same things."""
    following.follow(workspace, query, invitation)
    secret_code.follow(workspace.chat, query)
    if query.get("script") in experiments():
        state.put("script", query["script"])
    if phrase := query.get("trace", "")[:200]:
        state.put("traced by a link", phrase)


def banner(workspace: Workspace) -> None:
    has_followed_a_link = following.followed(workspace) == ""
    if slot := optional(has_followed_a_link and not state.recall("link_error", "")):
        with slot, toolbar("link"):
            show("A link has changed your settings.")
            st.button("Put mine back", on_click=attempt(following.go_back, workspace))
            keep = attempt(workspace.work.put, following.SET_ASIDE, None)
            st.button("Keep these", on_click=keep)
