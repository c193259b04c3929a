"""Playing a script into a set of lanes. Its lines are real input to the real engine."""

import streamlit as st

from memory.lessons.script import Script
from memory.short_term.statements import most_code_like
from memory.words import mentions
from memory.workbench.lanes import Lanes


def script_buttons(lanes: Lanes, script: Script, play_label: str, *, pin: bool = True) -> None:
    def advance(lines: int) -> None:
        done = lines_played(lanes, script)
        if done in (0, len(script.lines)):
            done = 0
            lanes.restart()
            for worker in lanes.workers if pin else ():
                worker.change(script.pin(worker.conversation.settings))
        for line in script.lines[done : done + lines]:
            lanes.send(line, scripted=True)

    st.button(
        play_label, type="primary", icon=":material/play_arrow:", on_click=advance, args=(len(script.lines),)
    )
    st.button(
        "Next line", on_click=advance, args=(1,), disabled=lines_played(lanes, script) == len(script.lines)
    )


def lines_played(lanes: Lanes, script: Script) -> int:
    """The student's own messages may come between the script's."""
    done = 0
    for line in lanes.said:
        done += script.lines[done : done + 1] == (line,)
    return done


def phrase_to_trace(lanes: Lanes, script: Script) -> str:
    """The script's phrase if it has been said. Otherwise the first likely thing that the student said."""
    if not lanes.said or any(mentions(line, script.trace) for line in lanes.said):
        return script.trace
    return next(filter(None, map(most_code_like, lanes.said)), "")
