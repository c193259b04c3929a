"""The Compare page's controls: its script, its lanes, and what to trace."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory.runtime import demos
from memory.runtime.chat import Chat
from memory.runtime.lane_handle import LaneHandle
from memory.runtime.playing import pinned, play
from memory.runtime.script import Script, experiments, fillers
from memory.runtime.snapshot import ChatSnapshot, Lane
from memory.runtime.workspace import Workspace
from memory.short_term.chosen import ALL_STRATEGIES, strategy_of
from pages.panels import controls, facts_switch, playing, widgets
from pages.panels.markup import heading, hint, show
from pages.panels.picturing import phrase
from pages.panels.summary import summary_tools
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import toolbar
from pages.shell.page import Page

LETTERS = "ABCD"
LAST = ("mine", "hosted")  # A new lane does not start with these, which need more.


def named(now: ChatSnapshot) -> dict[str, Lane]:
    pairs = zip(LETTERS, now.lanes, strict=False)
    return {f"{letter} · {x.settings.strategy.capitalize()}": x for letter, x in pairs}


def script_controls(page: Page) -> Script:
    """These choices outlast a session, because Play starts a new one."""
    workspace, scripts = page.workspace, dict(experiments())
    for id, demo in demos.saved(state.own_workspace().work).items():
        scripts[f"demo {id}"] = demos.for_lanes(demo)
    name = state.get("script") if state.get("script") in scripts else "secret_code"
    binding = state.bind("script", name, partial(state.put, "script"))

    def play_lines(count: int) -> None:
        """The script may have been chosen just before the click."""
        script = scripts[state.get(binding["key"]) or name]
        lanes = [lane.settings for lane in workspace.chat.lanes]
        if state.get("pin", True):
            lanes = [pinned(workspace, script, each) for each in lanes]
        play(workspace, script, count, page.view, lanes)

    def add_fillers() -> None:
        for line in fillers(state.get("fillers", 4), workspace.chat.snapshot.said):
            page.say(line)

    titles = {key: script.title for key, script in scripts.items()}
    widgets.select("Script", titles, width=185, **binding)
    playing.script_buttons(page, scripts[name], play_lines, "Play")
    st.button("Add small talk", key="add_fillers", on_click=add_fillers)
    return scripts[name]


def lane_options(workspace: Workspace, lanes: dict[str, Lane]) -> None:
    chat = workspace.chat

    def resize(count: int) -> None:
        while len(chat.lanes) > count:
            chat.remove_last_lane()
        while len(chat.lanes) < count:
            taken = [*LAST, *(lane.settings.strategy for lane in chat.lanes)]
            strategy = next(
                name for name in reversed(list(ALL_STRATEGIES)) if name not in taken
            )
            chat.add_lane(replace(chat.settings, strategy=strategy))

    def start_over() -> None:
        """The chat that was here stays on the Sessions page."""
        play = chat.play and replace(chat.play, lines_played=0, facts=())
        workspace.new_session([lane.settings for lane in chat.lanes], play)
        state.put("lane_options", False)

    def kept(name: str, usual: object) -> dict[str, Any]:
        return state.bind(name, state.get(name, usual), partial(state.put, name))

    with widgets.menu("Lanes", 360, key="lane_options", on_change="rerun"):
        binding = state.bind("lane_count", len(chat.lanes), resize)
        widgets.segments("How many", [2, 3, 4], show_label=True, **binding)
        st.button("Start over", on_click=attempt(start_over))
        words = "Turns of small talk for each click"
        st.number_input(words, 1, 200, **kept("fillers", 4))
        st.toggle("A script sets the window and the facts", **kept("pin", True))
        widgets.figures_switch()
    if menu := widgets.open_menu("A lane's settings", 460, "lane_settings"):
        with menu:
            names = {name[0]: name for name in lanes}
            letter, binding = state.remembered("settings of", "A", among=names)
            widgets.segments("Lane", names, **binding)
            _lane_settings(LaneHandle(chat, LETTERS.index(letter)), letter)


def _lane_settings(lane: LaneHandle, letter: str) -> None:
    with toolbar(f"window_{letter}"):
        controls.window(lane, letter)
    controls.strategy_options(lane, letter)
    controls.rare(lane, letter)
    st.toggle("Use saved facts", **facts_switch.sends_facts(lane, letter))
    if lane.settings.strategy == "mine":
        show(hint("To change the code, choose Mine on Short-term."))


def follow_the_link(page: Page) -> None:
    """A link's phrase lasts into the first script."""
    if linked := state.get("traced by a link"):
        phrase.pick(page, linked)
        state.put("traced by a link", "" if page.chat.said else linked)


def turn_choice(page: Page) -> int:
    turns = page.chat.first.history.transcript
    names = {t.id: f"Turn {t.id}: {t.question[:60]}" for t in reversed(turns)}
    # A new turn brings the choice to the latest.
    turn_id, binding = state.remembered("turn", len(turns) or None, about=len(turns))
    none_yet = "No turns yet"
    widgets.select("Turn to show", names, placeholder=none_yet, width=200, **binding)
    return turn_id or 0


def summaries(chat: Chat, lanes: dict[str, Lane]) -> None:
    names = [name for name in lanes if strategy_of(lanes[name].settings).has_summary]
    show("" if names else "Set a lane to Summarize to see its summary here.")
    for column, name in zip(st.columns(len(names) or 1), names, strict=False):
        with column:
            show(heading(name))
            summary_tools(LaneHandle(chat, LETTERS.index(name[0])), name[0])
