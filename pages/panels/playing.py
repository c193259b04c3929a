"""Playing a script into a set of lanes. Its lines are real input to the real engine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.activities.insight.sought import sought
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.short_term.guard.statements import most_code_like


def script_buttons(
    lanes: Lanes, chosen: Callable[[], Script], play_label: str, *, pin: bool = True
) -> None:
    """`chosen` is asked at the click, as a word may have been typed just before it."""
    script = chosen()

    def advance(lines: int) -> None:
        script = chosen()
        done = lines_played(lanes, script)
        if done in (0, len(script.lines)):
            done = 0
            lanes.restart()
            for worker in lanes.workers if pin else ():
                worker.change(script.pin(worker.settings))
        for line in script.lines[done : done + lines]:
            lanes.send(line, scripted=True)

    count, icon = len(script.lines), ":material/play_arrow:"
    st.button(play_label, type="primary", icon=icon, on_click=advance, args=(count,))
    is_over, step = lines_played(lanes, script) == count, partial(advance, 1)
    st.button("Next line", key="forward_line", on_click=step, disabled=is_over)
    if lanes.before:
        st.button(
            "Bring back my lines", icon=":material/undo:", on_click=lanes.bring_back
        )


def lines_played(lanes: Lanes, script: Script) -> int:
    """The student's own messages may come between the script's."""
    done = 0
    for line in lanes.said:
        done += script.lines[done : done + 1] == (line,)
    return done


def phrase_to_trace(lanes: Lanes, script: Script) -> str:
    """What the last question asks for.

    Failing that, the newest thing said that is worth following.
    """
    history = lanes.workers[0].history
    wanted = sought(history, len(history.transcript)) if history.transcript else ""
    if wanted and history.transcript[-1].question == "".join(lanes.said[-1:]):
        return wanted
    for line in reversed(lanes.said):
        if line == script.lines[0]:
            return script.trace
        if line not in script.lines and (value := most_code_like(line)):
            return value
    return "" if lanes.said else script.trace
