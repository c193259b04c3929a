"""What Replay's two views share: opening a conversation, adding a question, and work in
progress.
"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memory.activities.replay import keeping
from memory.activities.replay.loading import AGENT_SAMPLE
from memory.activities.replay.player import FOR_AGENTS, Player
from memory.errors import LabError
from pages.panels import widgets
from pages.panels.markup import message, show, tag, text
from pages.panels.sessions.listing import upload_limit_mb
from pages.shell import state
from pages.shell.frame import Page, optional, toolbar


def trying(player: Player, action: Callable[[], object], preface: str = "") -> bool:
    try:
        action()
    except LabError as error:
        player.worker.error = preface + str(error)
        return False
    return True


def open_menu(player: Player, class_mode: bool) -> None:
    limit, kept = upload_limit_mb(class_mode), state.own_workspace().kept
    key = f"replay_upload_{state.recall('replay_uploads', 0)}"

    def take(data: bytes | None) -> None:
        # A new key empties the widget.
        state.remember("replay_uploads", state.recall("replay_uploads", 0) + 1)
        state.set_widget("replay_open", False)
        if trying(
            player, lambda: player.open(data, limit * 1_000_000), "Nothing was opened. "
        ):
            trying(
                player,
                lambda: keeping.keep_file(kept, data),
                "It is open, but not saved. ",
            )

    def choose(number: int) -> None:
        if trying(
            player, partial(player.choose, number), f"{player.choices[number].title}: "
        ):
            trying(player, lambda: kept.put("replay choice", number))

    with (
        st.popover("Open", key="replay_open", on_change="rerun"),
        st.container(width=520),
    ):
        formats = (
            "An export or a log from ChatGPT, Claude, Gemini, an API or another chat "
            "app. It is saved with your work, until you open another."
        )
        st.file_uploader(
            formats,
            key=key,
            max_upload_size=limit,
            on_change=lambda: take(state.widget(key).getvalue()),
        )
        pasted, binding = state.remembered("replay_pasted", "")
        st.text_area(
            "Or paste a conversation",
            placeholder="User: …\nAssistant: …",
            height=120,
            **binding,
        )
        with toolbar("paste"):
            st.button(
                "Open the pasted text",
                on_click=lambda: take(
                    (state.widget(binding["key"]) or pasted).encode("utf-8", "replace")
                ),
            )
            st.button("Open the sample", on_click=take, args=(None,))
            agent = AGENT_SAMPLE.read_bytes()
            st.button("Open an agent's log", on_click=take, args=(agent,))
    if slot := optional(player.choices[1:]):
        with slot:
            widgets.select(
                "Conversation",
                range(len(player.choices)),
                format_func=lambda n: f"{n + 1}. {player.choices[n].title}",
                width=200,
                label_visibility="collapsed",
                **state.bind(
                    "replay_choice",
                    player.chosen,
                    choose,
                ),
            )


def tool_options(player: Player) -> None:
    """Only for a log that has tool calls."""
    turns = player.recording.transcript
    if not (slot := optional(any(len(turn.step_starts) > 1 for turn in turns))):
        player.extras |= dict.fromkeys(FOR_AGENTS)
        return
    labels = (
        "A window in steps, which can start inside a turn (blank for whole turns)",
        "Clear old tool results, and keep this many (blank to clear none)",
    )
    with slot, st.popover("Tool calls"):
        for name, words in zip(FOR_AGENTS, labels, strict=True):
            change = partial(player.extras.__setitem__, name)
            st.number_input(
                words, 0, **state.bind(name, player.extras.get(name), change)
            )


def question_box(player: Player) -> None:
    def add() -> None:
        trying(player, lambda: player.add_question(state.widget("message")))

    st.chat_input(
        "Add a question, then => and a phrase that must reach the model",
        key="message",
        on_submit=add,
    )


def progress(page: Page, player: Player) -> None:
    worker = player.worker

    def draw() -> str:
        return (
            tag("hint working", text(worker.live.reply or worker.live.status))
            if worker.live
            else ""
        )

    show(message(worker.error, "error"))
    if slot := optional(worker.busy):
        with slot, toolbar("progress"):
            page.live(draw)
            st.button("Cancel", on_click=player.cancel)
