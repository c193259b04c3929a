"""The summary: each version, what the guard did, and the ways to change it."""

from functools import partial

import streamlit as st

from memory import prompts
from memory.activities.insight.what_if import changes
from memory.conversation import Conversation
from memory.runtime import commands, recording
from memory.runtime.drafts import Draft, merge_lines
from memory.runtime.jobs import Job, Live
from memory.runtime.lane_handle import LaneHandle
from memory.saving.record import Action
from memory.short_term.chosen import strategy_of
from memory.short_term.summarizer import read_notes
from memory.short_term.summary import Summary
from memory.text.turn_names import name_turns
from pages.panels import controls, widgets
from pages.panels.draft_box import lines_box, save_draft
from pages.panels.markup import (
    bare,
    chip,
    difference,
    hint,
    joined,
    raw,
    remark,
    show,
)
from pages.shell import state
from pages.shell.layout import optional, toolbar

STYLES = {"bullets": "Short bullets", "headings": "Fixed headings"}
GUARDING = (
    "Keeps the user's own words for a name, code or number that the notes lost, and "
    "drops a note whose name or number nobody said. Turn it off to see a lossy summary."
)


def summary_tools(lane: LaneHandle, prefix: str = "chat") -> None:
    names = ["Versions", "Edit", "Prompt and guard"]
    last, binding = state.remembered(f"{prefix}_summary_tabs", names[0])
    del binding["value"]
    versions, edit, settings = st.tabs(names, default=last, **binding)
    with versions:
        _versions(lane, prefix)
    with edit:
        _editor(lane, prefix)
    with settings:
        _settings(lane, prefix)


def _versions(lane: LaneHandle, prefix: str) -> None:
    history, summaries = lane.history, lane.history.summaries
    if slot := optional(summaries):
        with slot:
            names = {i: _name(i, each) for i, each in enumerate(summaries)}
            key = f"{prefix}_version_{len(summaries)}"  # A new one is chosen.
            i = widgets.pick("Version", dict(reversed(names.items())), key=key)
            show(_version(summaries[i], summaries[i - 1] if i else Summary()))
    for last in history.compactions[-1:]:
        when = f"The last refresh ran after turn {last.after_turn}"
        show(hint(f"{when}, because {last.cause}."))
    none_yet = "There is no summary yet. One is made when a turn leaves the window."
    show(hint("" if summaries else none_yet))
    blocked = not (history.transcript and strategy_of(lane.settings).has_summary)

    def compact(chat: Conversation, live: Live) -> str:
        notice = commands.compact(chat)
        lane.record(Action(len(chat.history.transcript), "/compact"))
        return notice

    refresh, key = partial(lane.submit, Job(compact)), f"{prefix}_refresh"
    st.button("Refresh now", key=key, disabled=blocked, on_click=refresh)


def _version(summary: Summary, before: Summary) -> str:
    pieces = [difference(changes(before.lines, summary.lines))]
    if (sealed := summary.sealed) and sealed != before.sealed:
        size = f"The server's item, at {sealed.tokens:,} tokens as it reported them:"
        pieces = [hint(size), raw(sealed.items[:3000])]
    for statement in summary.carried:
        lost = f"The notes had lost what turn {statement.turn_id} said"
        why = f"{lost}, so the guard kept the user's words."
        pieces.append(remark(chip("Carried", "summary"), why))
    for dropped in summary.dropped:
        struck = chip("Dropped") + " " + bare("s", dropped.text)
        pieces.append(remark(struck, dropped.reason))
    return joined(pieces)


def _editor(lane: LaneHandle, prefix: str) -> None:
    name = state.in_this_session(f"{prefix}_summary")
    lines_box(name, lane.history.summary.lines, "One note a line", height=170)

    def save(typed: Draft, chat: Conversation, live: Live) -> str:
        summary = chat.history.summary  # A refresh may have replaced the draft's.
        notes = read_notes(str(typed.content))
        merged, conflicts = merge_lines(typed.base, notes, summary.lines)
        notice = commands.edit_summary(chat, "\n".join(merged))
        lane.record(recording.summary_edit(chat.history))
        return " ".join([notice, *conflicts])

    submit = partial(save_draft, lane, name, save)
    with toolbar(f"{prefix}_summary_buttons"):
        blocked, key = not lane.history.summaries, f"{prefix}_save_summary"
        st.button("Save summary", key=key, disabled=blocked, on_click=submit)
        revert = partial(state.drafts().replace, name)
        st.button("Revert", key=f"{prefix}_summary_revert", on_click=revert)


def _settings(lane: LaneHandle, prefix: str) -> None:
    setting = partial(controls.setting, lane, prefix=prefix)
    names = {prompt: name for name, prompt in prompts.SUMMARY_STYLES.items()}

    def choose(new: str) -> None:
        lane.change(summary_prompt=prompts.SUMMARY_STYLES[new])

    with toolbar(f"{prefix}_style"):
        style = names.get(lane.settings.summary_prompt)
        binding = state.bind(f"{prefix}_style", style, choose)
        widgets.segments("Style", STYLES, show_label=True, **binding)
        cap = setting("max_summary_tokens")
        st.number_input("Cap, in tokens", 40, step=20, width=150, **cap)
    words = "What the summarizer is asked"
    st.text_area(words, height=110, **setting("summary_prompt"))
    st.toggle("Guard exact values", help=GUARDING, **setting("guard"))


def _name(i: int, summary: Summary) -> str:
    turns = name_turns(1, summary.reaches)
    made = "refreshed" if summary.call else "edited"
    return f"Version {i + 1}: {turns}, {made} after turn {summary.after_turn}"
