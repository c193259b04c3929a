"""The buttons that play a script. Its lines are real input to the real engine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.activities.insight.asked_for import asked_for
from memory.runtime import demos, playing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.short_term.guard.statements import most_code_like


def script_buttons(
    lanes: Lanes, script: Script, play: Callable[[int], None], label: str
) -> None:
    """`play` takes a number of lines."""
    whole = partial(play, demos.MAX_LINES)
    st.button(label, type="primary", icon=":material/play_arrow:", on_click=whole)
    is_over = playing.place(lanes, script) == len(script.lines)
    step = partial(play, 1)
    st.button("Next line", key="forward_line", on_click=step, disabled=is_over)
    if lanes.before:
        words = "Bring back my lines"
        st.button(words, icon=":material/undo:", on_click=lanes.bring_back)


def phrase_to_trace(lanes: Lanes, script: Script) -> str:
    """What the last question asks for, or else the newest value that was said."""
    history = lanes.workers[0].history
    wanted = asked_for(history, len(history.transcript)) if history.transcript else ""
    if wanted and history.transcript[-1].question == "".join(lanes.said[-1:]):
        return wanted
    for line in reversed(lanes.said):
        if line == script.lines[0]:
            return script.trace
        if line not in script.lines and (value := most_code_like(line)):
            return value
    return "" if lanes.said else script.trace
