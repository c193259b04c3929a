"""What Replay's two views share: opening a file, adding a question, and progress."""

from functools import partial

import streamlit as st

from memory.errors import LabError
from memory.labs.replay import keeping
from memory.labs.replay.loading import AGENT_SAMPLE
from memory.labs.replay.player import FOR_AGENTS, Player
from memory.labs.replay.recording import SIDES, Side
from memory.short_term.steps import steps_in
from pages.panels import widgets
from pages.panels.in_flight import working
from pages.panels.markup import alert, caution, hint, show
from pages.panels.sessions.listing import upload_limit_mb
from pages.shell import state
from pages.shell.frame import attempt
from pages.shell.layout import optional, toolbar
from pages.shell.page import Page

FORMATS = (
    "An export or a log from ChatGPT, Claude, Gemini, an API or another chat app. It "
    "is saved with your work, until you open another."
)
OPPOSITE: dict[Side, Side] = {"user": "assistant", "assistant": "user", "text": "text"}


def open_menu(player: Player, class_mode: bool) -> None:
    limit, work = upload_limit_mb(class_mode), state.own_workspace().work

    def take(data: bytes | None) -> None:
        state.put("replay_open", False)
        state.forget("replay_refusal")
        try:
            keeping.open_file(player, work, data, limit * 10**6)
        except LabError as error:
            state.remember("replay_refusal", str(error))

    def take_pasted() -> None:
        take((state.get(binding["key"]) or pasted).encode("utf-8", "replace"))

    with widgets.menu("Open", 520, key="replay_open", on_change="rerun"):
        widgets.upload(FORMATS, "replay_upload", limit, take)
        pasted, binding = state.remembered("replay_pasted", "")
        words, shape = "Or paste a conversation", "User: …\nAssistant: …"
        st.text_area(words, placeholder=shape, height=120, **binding)
        with toolbar("paste"):
            st.button("Open the pasted text", on_click=take_pasted)
            st.button("Open the sample", on_click=take, args=(None,))
            agent = AGENT_SAMPLE.read_bytes()
            st.button("Open an agent's log", on_click=take, args=(agent,))
    if slot := optional(player.choices[1:]):
        titles = {n: f"{n + 1}. {each.title}" for n, each in enumerate(player.choices)}
        choose = attempt(keeping.choose, player, work)
        chosen = state.bind("replay_choice", player.chosen, choose)
        with slot:
            widgets.select("Conversation", titles, width=200, **chosen)


def speakers(player: Player) -> None:
    """Only for pasted text, where they are a guess."""
    sides, work = player.recording.sides, state.own_workspace().work
    if not (slot := optional(sides)):
        return

    def correct(label: str, side: Side) -> None:
        keeping.set_sides(player, work, {**sides, label: side})

    swapped = {label: OPPOSITE[side] for label, side in sides.items()}
    with slot, toolbar("speakers"):
        show(hint(f"{player.recording.speakers}."))
        st.button("Swap", on_click=attempt(keeping.set_sides, player, work, swapped))
        with widgets.menu("Correct", 440):
            for label, side in sides.items():
                bound = state.bind(f"side_{label}", side, attempt(correct, label))
                with toolbar(f"side_{bound['key']}"):
                    show(hint(f"“{label}” is"))
                    widgets.segments("Side", SIDES, **bound)


def tool_options(player: Player) -> None:
    """Only for a log that has tool calls."""
    turns = player.recording.transcript
    if not (slot := optional(any(steps_in(turn) > 1 for turn in turns))):
        player.extras |= dict.fromkeys(FOR_AGENTS)
        return
    labels = (
        "A window in steps, which can start inside a turn (blank for whole turns)",
        "Clear old tool results, and keep this many (blank to clear none)",
    )
    with slot, st.popover("Tool calls"):
        for name, words in zip(FOR_AGENTS, labels, strict=True):
            change = partial(player.extras.__setitem__, name)
            binding = state.bind(name, player.extras.get(name), change)
            st.number_input(words, 0, **binding)


def question_box(player: Player) -> None:
    work = state.own_workspace().work

    def add() -> None:
        state.forget("replay_refusal")
        try:
            keeping.add_question(player, work, line := state.get("question"))
        except LabError as error:
            state.remember("replay_refusal", str(error))
            # Streamlit refills the box only with text that differs from the last.
            state.put("question", f"{line} ")

    how = "Add a question, then => and a phrase that must reach the model"
    st.chat_input(how, key="question", on_submit=add)


def progress(page: Page, player: Player) -> None:
    show(alert(player.worker.error), caution(player.worker.notice))
    if slot := optional(player.worker.busy):
        with slot, toolbar("progress"):
            page.live(lambda: working(player.worker.live), streams=True)
            st.button("Cancel", on_click=player.cancel)
