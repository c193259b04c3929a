"""The summary's workshop: each version, what the guard did, and the ways to
change it.
"""

import streamlit as st

from memory import prompts
from memory.activities.insight.what_if import changes
from memory.conversation import Conversation
from memory.errors import LabError
from memory.runtime import commands
from memory.runtime.drafts import merge_lines
from memory.runtime.worker import Job, Live, Worker
from memory.short_term.strategies import strategy_of
from memory.short_term.summarizer import edited, read_notes
from memory.short_term.summary import Summary
from memory.transcript import name_turns
from pages.panels import controls, widgets
from pages.panels.draft_box import draft_box, latest
from pages.panels.markup import chip, difference, message, show, tag, text
from pages.shell import state
from pages.shell.frame import optional, toolbar


def summary_tools(worker: Worker, prefix: str = "chat") -> None:
    versions, edit, settings = st.tabs(
        ["Versions", "Edit", "Prompt and guard"], key=f"{prefix}_summary_tabs"
    )
    with versions:
        _versions(worker, prefix)
    with edit:
        _editor(worker, prefix)
    with settings:
        _settings(worker, prefix)


def _versions(worker: Worker, prefix: str) -> None:
    summaries = worker.conversation.history.summaries
    if slot := optional(summaries):
        with slot:
            names = {
                i: _name(i, summary)
                for i, summary in reversed(list(enumerate(summaries)))
            }
            # A new version brings the list back to the newest.
            key = f"{prefix}_version_{len(summaries)}"
            i = st.selectbox(
                "Version",
                names,
                format_func=names.__getitem__,
                key=key,
                label_visibility="collapsed",
            )
            show(_version(summaries[i], summaries[i - 1] if i else Summary()))
    for last in worker.conversation.history.compactions[-1:]:
        show(
            tag(
                "hint",
                text(
                    f"The last refresh ran after turn {last.after_turn}, because "
                    f"{last.cause}: {last.sizes}."
                ),
            )
        )
    waiting = (
        worker.conversation.history.transcript
        and strategy_of(worker.conversation.settings).has_summary
    )
    show(
        ""
        if summaries
        else tag(
            "hint",
            "There is no summary yet. One is made when a turn leaves the window.",
        )
    )
    job = Job(lambda chat, live: commands.compact(chat, live.set_status))
    st.button(
        "Refresh now",
        key=f"{prefix}_refresh",
        disabled=not waiting,
        on_click=worker.submit,
        args=(job,),
    )


def _version(summary: Summary, before: Summary) -> str:
    pieces = [difference(changes(before.lines, summary.lines))]
    if (sealed := summary.sealed) and sealed != before.sealed:
        size = f"The server's item, at {sealed.tokens:,} tokens as it reported them:"
        pieces = [tag("hint", size), tag("raw", text(sealed.items[:3000]), name="pre")]
    for statement in summary.carried:
        why = (
            f" The notes had lost what turn {statement.turn_id} said, so the guard "
            "kept the user's words."
        )
        pieces.append(tag("remark", chip("Carried", "summary"), text(why)))
    for dropped in summary.dropped:
        pieces.append(
            tag(
                "remark",
                chip("Dropped"),
                f" <s>{text(dropped.text)}</s> ",
                text(dropped.reason),
            )
        )
    return "".join(pieces)


def _editor(worker: Worker, prefix: str) -> None:
    history = worker.conversation.history
    name = state.in_this_session(f"{prefix}_summary")
    drafts, lines = state.drafts(), history.summary.lines
    draft = drafts.open(name, lines, "\n".join(lines))
    show(tag("hint", "One note a line"))
    draft_box(name, draft, "One note a line", height=170)

    def submit() -> None:
        def save(chat: Conversation, live: Live) -> str:
            summary = chat.history.summary  # A refresh may have replaced the draft's.
            merged, conflicts = merge_lines(
                typed.base, read_notes(str(typed.content)), summary.lines
            )
            try:
                chat.set_summary(
                    edited(summary, "\n".join(merged), chat.settings, chat.responder)
                )
            except LabError as error:
                typed.error = error
                return ""
            drafts.replace(name)
            return " ".join(["Your summary is saved.", *conflicts])

        typed = latest(name) or draft
        if typed.changed:
            worker.submit(Job(save))

    with toolbar(f"{prefix}_summary_buttons"):
        st.button(
            "Save summary",
            key=f"{prefix}_save_summary",
            disabled=not history.summaries,
            on_click=submit,
        )
        st.button(
            "Revert",
            key=f"{prefix}_summary_revert",
            on_click=drafts.replace,
            args=(name,),
        )
    show(message(draft.remark, "warning"), message(str(draft.error or ""), "error"))


def _settings(worker: Worker, prefix: str) -> None:
    settings = worker.conversation.settings
    style = next(
        (
            name
            for name, prompt in prompts.SUMMARY_STYLES.items()
            if prompt == settings.summary_prompt
        ),
        None,
    )

    def choose(new: str | None) -> None:
        if new:
            controls.change(worker, summary_prompt=prompts.SUMMARY_STYLES[new])

    with toolbar(f"{prefix}_style"):
        widgets.segments(
            "Style",
            list(prompts.SUMMARY_STYLES),
            format_func={
                "bullets": "Short bullets",
                "headings": "Fixed headings",
            }.__getitem__,
            **state.bind(f"{prefix}_style", style, choose),
        )
        st.number_input(
            "Cap, in tokens",
            40,
            step=20,
            width=150,
            **controls.setting(worker, "max_summary_tokens", prefix),
        )
    st.text_area(
        "What the summarizer is asked",
        height=110,
        **controls.setting(worker, "summary_prompt", prefix),
    )
    st.toggle(
        "Guard exact values",
        help=(
            "Keeps the user's own words for a name, code or number that the notes "
            "lost, and drops a note whose name or number nobody said. Turn it off to "
            "see a lossy summary."
        ),
        **controls.setting(worker, "guard", prefix),
    )


def _name(i: int, summary: Summary) -> str:
    made = "refreshed" if summary.call else "edited"
    return (
        f"Version {i + 1}: {name_turns(1, summary.reaches)}, {made} after turn "
        f"{summary.after_turn}"
    )
