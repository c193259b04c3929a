"""The Compare page's controls: its script, its lanes, and what to trace."""

from dataclasses import replace

import streamlit as st

from memory.activities.insight.tracer import asks_about
from memory.history import History
from memory.runtime import demos
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script, experiments, fillers
from memory.runtime.worker import Worker
from memory.runtime.workspace import Workspace
from memory.short_term.guard.statements import statements
from memory.short_term.strategies import STRATEGIES, strategy_of
from pages.panels import controls, playing, widgets
from pages.panels.markup import heading, show, tag
from pages.shell import state
from pages.shell.frame import labelled, toolbar

LETTERS = "ABCD"
LAST = ("mine", "hosted")  # A new lane does not start with these, which need more.


def named(lanes: Lanes) -> dict[str, Worker]:
    pairs = zip(LETTERS, lanes.workers, strict=False)
    return {
        f"{letter} · {worker.conversation.settings.strategy.capitalize()}": worker
        for letter, worker in pairs
    }


def script_controls(lanes: Lanes) -> Script:
    saved = demos.saved(state.own_workspace().course)
    scripts = experiments() | {
        f"demo {t}": demos.for_lanes(d) for t, d in saved.items()
    }
    if state.recall("script", "") not in scripts:
        state.forget("script")
    name, binding = state.remembered("script", "secret_code")
    widgets.select(
        "Script",
        scripts,
        format_func=lambda key: scripts[key].title,
        width=185,
        label_visibility="collapsed",
        **binding,
    )
    playing.script_buttons(
        lanes,
        lambda: scripts[state.widget(binding["key"]) or name],
        "Play",
        pin=state.recall("pin", True),
    )
    count = state.recall("fillers", 4)

    def add_fillers() -> None:
        for line in fillers(count, lanes.said):
            lanes.send(line)

    st.button(
        f"+{count} fillers",
        key="add_fillers",
        on_click=add_fillers,
    )
    return scripts[name]


def lane_options(workspace: Workspace) -> None:
    lanes = workspace.compare

    def resize(count: int) -> None:
        while len(lanes.workers) > count:
            lanes.remove_last()
        while len(lanes.workers) < count:
            taken = [worker.conversation.settings.strategy for worker in lanes.workers]
            ours = [name for name in reversed(STRATEGIES) if name not in LAST]
            strategy = next(name for name in ours if name not in taken)
            lanes.add(
                replace(lanes.workers[0].conversation.settings, strategy=strategy)
            )

    def restart(from_chat: bool) -> None:
        lanes.restart(workspace.chat.conversation.history if from_chat else None)
        state.set_widget("lane_options", False)

    with (
        st.popover("Lanes", key="lane_options", on_change="rerun"),
        st.container(width=360),
    ):
        widgets.segments(
            "How many",
            [2, 3, 4],
            required=True,
            **state.bind("lane_count", len(lanes.workers), resize),
        )
        with toolbar("restart"):
            st.button("Start over", on_click=restart, args=(False,))
            has_chat = bool(workspace.chat.conversation.history.transcript)
            st.button(
                "Start from my chat",
                on_click=restart,
                args=(True,),
                disabled=not has_chat,
            )
        st.number_input(
            "Filler turns a click", 1, 200, **state.remembered("fillers", 4)[1]
        )
        st.toggle(
            "A script sets the window and the facts", **state.remembered("pin", True)[1]
        )


def lane_controls(worker: Worker, letter: str) -> None:
    with st.container(width="content"):
        show(heading(letter))
    widgets.select(
        f"Strategy of lane {letter}",
        STRATEGIES,
        format_func=str.capitalize,
        width=150,
        label_visibility="collapsed",
        **controls.setting(worker, "strategy", letter),
    )
    has_window = strategy_of(worker.conversation.settings).has_window
    with (
        st.popover(
            controls.describe_window(worker) if has_window else "More",
            key=f"settings_{letter}",
        ),
        st.container(width=440),
    ):
        with toolbar(f"window_{letter}"):
            controls.window(worker, letter)
        controls.strategy_options(worker, letter)
        controls.rare(worker, letter)
        if worker.conversation.settings.strategy == "mine":
            show(tag("hint", "To change the code, choose Mine on Short-term."))


def trace_controls(lanes: Lanes, script: Script) -> tuple[str, int]:
    """The phrase to follow, and the turn to show."""
    history = max(
        (worker.conversation.history for worker in lanes.workers),
        key=lambda h: len(h.transcript),
    )
    if state.recall("traced for a link", False):  # It lasts into the first run.
        state.forget("traced about")
        state.remember("traced for a link", not lanes.said)
    usual = playing.phrase_to_trace(lanes, script) or None
    phrase, binding = state.remembered("traced", usual, about=lanes.run)
    said = [
        value
        for line in lanes.said[:200]
        for statement in statements(line, 0)
        for value in statement.values
    ]
    with labelled("Trace"):
        widgets.select(
            "Phrase to trace",
            list(dict.fromkeys(filter(None, [phrase, *said]))),
            accept_new_options=True,
            placeholder="Type a phrase",
            width=215,
            label_visibility="collapsed",
            **binding,
        )
    phrase = (phrase or "").strip()

    turns = {
        turn.id: f"Turn {turn.id}: {turn.question[:60]}"
        for turn in reversed(history.transcript)
    }
    # A new turn brings the choice back to the latest turn.
    turn_id, binding = state.remembered(
        "turn", len(turns) or None, about=(lanes.run, len(turns))
    )
    widgets.select(
        "Turn to show",
        turns,
        format_func=turns.__getitem__,
        placeholder="No turns yet",
        width=200,
        label_visibility="collapsed",
        **binding,
    )
    return phrase, turn_id or 0


def is_the_question(
    history: History, turn_id: int, phrase: str, script: Script
) -> bool:
    """A script ends on its question.

    Any other turn has to be seen to ask for the phrase.
    """
    ends_script = (
        phrase == script.trace
        and history.transcript[turn_id - 1].question == script.lines[-1]
    )
    return ends_script or asks_about(history, turn_id, phrase)
