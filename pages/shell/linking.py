"""A link to a page as it is set, and what following one does."""

import streamlit as st

from memory.errors import LabError
from memory.runtime import links
from memory.runtime.script import experiments
from memory.runtime.workspace import Workspace
from pages.panels import code_word
from pages.shell import state


def query_of(workspace: Workspace, page: str) -> dict[str, str]:
    if page == "overview":
        return {"code": code_word.word()}
    if page == "lessons":
        return {"lesson": state.get("lesson", "")}
    if page in ("short_term", "long_term", "sessions"):
        return links.to_query(workspace.chat.settings)
    if page != "compare":
        return {}
    script = state.recall("script", "secret_code")
    query = {"script": script} if script in experiments() else {}
    query |= {"trace": phrase} if (phrase := state.recall("traced", "")) else {}
    for prefix, worker in zip(links.LANES, workspace.compare.workers, strict=False):
        query |= links.to_query(worker.settings, prefix)
    return query


def follow_link(workspace: Workspace) -> None:
    query = st.query_params.to_dict()
    state.put("presenter", query.get("presenter") == "1")
    if code := query.get("code"):
        code_word.choose(code)
    if query.get("script") in experiments():
        state.remember("script", query["script"])
    for name in query.keys() - {"presenter", "lesson", "visit"}:
        del st.query_params[name]  # Or a reload would undo later changes.
    usual = workspace.chat.settings
    prefixes = [prefix for prefix in links.LANES if f"{prefix}strategy" in query]
    try:
        lanes = [links.from_query(query, usual, prefix) for prefix in prefixes]
        workspace.chat.change(links.from_query(query, usual))
    except LabError as error:
        state.remember("link_error", f"The link's settings were not used. {error}")
        return
    if len(lanes) == 1:
        cut_short = "The link has only one lane, so it may have been cut short."
        state.remember("link_error", cut_short)
    elif lanes:  # A link changes settings. It takes no turns away.
        pasts = [worker.history for worker in workspace.compare.workers]
        pasts += pasts[:1] * len(lanes)  # A new lane starts from the first one's.
        workspace.compare.become(zip(pasts, lanes, strict=False))
    if phrase := query.get("trace", "")[:200]:
        state.remember("traced", phrase)
        state.remember("traced for a link", True)
