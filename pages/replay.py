"""Replay: which strategy suits my own conversations?"""

import streamlit as st

from memory.errors import StrategyFailed
from memory.labs.replay import keeping
from memory.labs.replay.player import Player
from pages.panels import widgets
from pages.panels.markup import alert, show
from pages.panels.replay import replaying, scrubbing, sweeping
from pages.shell import header, layout, responder, state

page = header.begin("replay")


def new_player() -> Player:
    fresh = Player(state.new_helper(page.workspace))
    keeping.restore(fresh, state.own_workspace().work)
    state.own_workspace().holders.add(fresh)
    return fresh


player = state.per_user("replay", new_player)
page.watch(player.worker)
player.is_watched = state.open_tabs("Replay")
player.worker.conversation.use(page.workspace.responder)
view, binding = state.choice("replay_view", "Step through")
player.extras["code"] = page.workspace.code
context, failure = None, ""
if view == "Step through":
    try:
        context = player.context()
    except StrategyFailed as error:
        failure = str(error)

with layout.toolbar("replay"):
    replaying.open_menu(player, page.workspace.config.class_mode)
    widgets.segments("View", ["Step through", "Test all"], **binding)
    replaying.tool_options(player)
    st.space("stretch")
    with layout.toolbar(view, width="content"):
        if view == "Step through":
            scrubbing.controls(player)
        else:
            sweeping.controls()

if view == "Step through":
    with layout.panel("picture_replay"):
        show(alert(state.recall("replay_refusal", "")), alert(failure))
        replaying.speakers(player)
        scrubbing.step_through(page, player, context)
else:
    left, right = st.columns([9, 11], gap="xsmall")
    with left, layout.panel("tall_chart"):
        show(alert(state.recall("replay_refusal", "")))
        replaying.speakers(player)
        sweeping.chart(page, player)
    with right, layout.panel("tall_misses"):
        sweeping.misses(player)

with layout.toolbar("message"):
    replaying.question_box(player)
    responder.picker(page)
page.finish()
