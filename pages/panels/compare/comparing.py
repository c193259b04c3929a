"""The Compare page's controls: its script, its lanes, and what to trace."""

from dataclasses import replace

import streamlit as st

from memory.activities.insight.tracer import asks_about
from memory.history import History
from memory.runtime import demos
from memory.runtime.lanes import Lanes
from memory.runtime.playing import play
from memory.runtime.script import Script, experiments, fillers
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.short_term.guard.statements import statements
from memory.short_term.strategies import STRATEGIES, strategy_of
from pages.panels import controls, playing, widgets
from pages.panels.markup import heading, hint, show
from pages.panels.summary import summary_tools
from pages.shell import state
from pages.shell.layout import labelled, toolbar

LETTERS = "ABCD"
LAST = ("mine", "hosted")  # A new lane does not start with these, which need more.


def named(lanes: Lanes) -> dict[str, Worker]:
    pairs = zip(LETTERS, lanes.workers, strict=False)
    return {f"{letter} · {w.settings.strategy.capitalize()}": w for letter, w in pairs}


def script_controls(lanes: Lanes) -> Script:
    scripts = dict(experiments())
    for id, demo in demos.saved(state.own_workspace().work).items():
        scripts[f"demo {id}"] = demos.for_lanes(demo)
    name, binding = state.remembered("script", "secret_code", among=scripts)
    count = state.recall("fillers", 4)

    def play_lines(count: int) -> None:
        """The script may have been chosen just before the click."""
        script = scripts[state.get(binding["key"]) or name]
        play(lanes, script, count, pin=state.recall("pin", True))

    def add_fillers() -> None:
        for line in fillers(count, lanes.said):
            lanes.send(line)

    titles = {key: script.title for key, script in scripts.items()}
    widgets.select("Script", titles, width=185, **binding)
    playing.script_buttons(lanes, scripts[name], play_lines, "Play")
    st.button("Add small talk", key="add_fillers", on_click=add_fillers)
    return scripts[name]


def lane_options(workspace: Workspace) -> None:
    lanes, own = workspace.compare, workspace.chat

    def resize(count: int) -> None:
        while len(lanes.workers) > count:
            lanes.remove_last()
        while len(lanes.workers) < count:
            taken = [*LAST, *(worker.settings.strategy for worker in lanes.workers)]
            strategy = next(name for name in reversed(STRATEGIES) if name not in taken)
            lanes.add(replace(lanes.workers[0].settings, strategy=strategy))

    def restart(from_chat: bool) -> None:
        lanes.restart(own.history if from_chat else None)
        state.put("lane_options", False)

    with widgets.menu("Lanes", 360, key="lane_options", on_change="rerun"):
        binding = state.bind("lane_count", len(lanes.workers), resize)
        widgets.segments("How many", [2, 3, 4], show_label=True, **binding)
        with toolbar("restart"):
            st.button("Start over", on_click=restart, args=(False,))
            no_chat = not own.history.transcript
            words = "Start from my chat"
            st.button(words, on_click=restart, args=(True,), disabled=no_chat)
        binding = state.remembered("fillers", 4)[1]
        st.number_input("Turns of small talk for each click", 1, 200, **binding)
        binding = state.remembered("pin", True)[1]
        st.toggle("A script sets the window and the facts", **binding)
        widgets.figures_switch()


def lane_controls(worker: Worker, letter: str) -> None:
    with st.container(width="content"):
        show(heading(letter))
    names = {name: name.capitalize() for name in STRATEGIES}
    binding = controls.setting(worker, "strategy", letter)
    widgets.select(f"Strategy of lane {letter}", names, width=150, **binding)
    has_window = strategy_of(worker.settings).has_window
    words = controls.describe_window(worker.settings) if has_window else "More"
    with widgets.menu(words, 440, key=f"settings_{letter}"):
        with toolbar(f"window_{letter}"):
            controls.window(worker, letter)
        controls.strategy_options(worker, letter)
        controls.rare(worker, letter)
        st.toggle("Use saved facts", **controls.sends_facts(worker, letter))
        if worker.settings.strategy == "mine":
            show(hint("To change the code, choose Mine on Short-term."))


def trace_controls(lanes: Lanes, script: Script) -> tuple[str, int]:
    """The phrase to follow, and the turn to show."""
    if state.recall("traced for a link", False):  # It lasts into the first run.
        state.forget("traced about")
        state.remember("traced for a link", not lanes.said)
    usual = playing.phrase_to_trace(lanes, script) or None
    phrase, binding = state.remembered("traced", usual, about=lanes.run)
    told = [each for line in lanes.said[:200] for each in statements(line, 0)]
    values = [value for statement in told for value in statement.values]
    with labelled("Follow"):
        widgets.select(
            "Phrase to trace",
            list(dict.fromkeys(filter(None, [phrase, *values]))),
            accept_new_options=True,
            placeholder="Type a phrase",
            width=215,
            **binding,
        )

    longest = max((worker.history.transcript for worker in lanes.workers), key=len)
    turns = {t.id: f"Turn {t.id}: {t.question[:60]}" for t in reversed(longest)}
    moment = (lanes.run, len(turns))  # A new turn brings the choice to the latest.
    turn_id, binding = state.remembered("turn", len(turns) or None, about=moment)
    none_yet = "No turns yet"
    widgets.select("Turn to show", turns, placeholder=none_yet, width=200, **binding)
    return (phrase or "").strip(), turn_id or 0


def is_the_question(
    history: History, turn_id: int, phrase: str, script: Script
) -> bool:
    """A script ends on its question. Any other turn must be seen to ask for it."""
    ends_script = history.transcript[turn_id - 1].question == script.lines[-1]
    is_scripted = ends_script and phrase == script.trace
    return is_scripted or asks_about(history, turn_id, phrase)


def summaries(lanes: dict[str, Worker]) -> None:
    names = [name for name in lanes if strategy_of(lanes[name].settings).has_summary]
    show("" if names else "Set a lane to Summarize to see its summary here.")
    for column, name in zip(st.columns(len(names) or 1), names, strict=False):
        with column:
            show(heading(name))
            summary_tools(lanes[name], name[0])
