"""Overview's two lanes: the request that each shows, and what the controls do to both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from memory.context import Context
from memory.errors import LabError
from memory.history import Exchange
from memory.runtime import playing
from memory.runtime.chat import Chat
from memory.runtime.jobs import View
from memory.runtime.lane_handle import LaneHandle
from memory.runtime.script import Script, load_script
from memory.runtime.snapshot import Lane
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from pages.panels import controls
from pages.panels.chosen import preview
from pages.shell import state
from pages.shell.frame import attempt

VIEW = View(lanes=2, has_facts_switch=True)
MAX_WINDOW = 50
MAX_CODE_CHARACTERS = 80


@dataclass(frozen=True)
class Shown:
    lane: Lane
    request: Context
    turn_id: int  # Of the request's question.
    answered: Exchange | None = None  # That turn, once it has a reply.
    is_sent: bool = False  # Or else the request is the one that would be sent.

    @classmethod
    def of(cls, lane: Lane, first_line: str) -> "Shown":
        """The last request. If a setting has changed, it is what Ask again would send."""
        chat, history = lane.conversation, lane.history
        if lane.answering:
            return cls(lane, lane.answering, lane.turn_in_hand, is_sent=True)
        if lane.question or not history.exchanges:
            request, _ = preview(chat, lane.question or first_line)
            return cls(lane, request, lane.turn_in_hand)
        last = history.exchanges[-1]
        if last.settings == chat.settings and not last.borrowed:
            return cls(lane, last.call.context, last.turn.id, last, is_sent=True)
        before = replace(chat, history=history.without_last_turn())
        return cls(lane, preview(before, last.turn.question)[0], last.turn.id, last)


def pair(workspace: Workspace, script: Script) -> list[Settings]:
    """Trim and Summarize, as the script wants them.

    A window or saved facts that the user has chosen for an empty chat stay.
    """
    now, usual = workspace.chat.settings, workspace.usual_settings
    trim = script.pin(replace(usual, learn_when="message"))
    if not workspace.chat.history.transcript:
        if now.max_turns not in (None, usual.max_turns):
            trim = replace(trim, max_turns=now.max_turns)
        if controls.is_sending_facts(now):
            trim = playing.sending_facts(trim)
    return [trim, replace(trim, strategy="summarize")]


def set_window(chat: Chat, turns: int) -> None:
    size = max(0, min(turns, MAX_WINDOW))
    for lane in (LaneHandle(chat), LaneHandle(chat, 1)):
        lane.change(max_turns=size, max_messages=None)


def start_over(workspace: Workspace, script: Script) -> None:
    """The chat that was here stays on the Sessions page."""
    if workspace.chat.play:
        trim = script.pin(workspace.usual_settings)
        playing.start(workspace, script, [trim, replace(trim, strategy="summarize")])
    else:
        workspace.saving.new_session()


def to_query(settings: Settings) -> dict[str, str]:
    facts = "1" if controls.is_sending_facts(settings) else "0"
    return {"code": code_word(), "window": str(settings.max_turns or 0), "facts": facts}


def follow(chat: Chat, query: Mapping[str, str]) -> None:
    if window := query.get("window"):
        if not (window.isdecimal() and len(window) < 9):
            raise LabError("“window” must be a number of turns.")
        set_window(chat, int(window))
    if "facts" in query:
        controls.send_facts(chat, query["facts"] == "1")
    if code := query.get("code"):
        choose_code_word(code)


def code_word() -> str:
    """It is the student's own, so it is kept over a restart."""
    saved = state.own_workspace().work.peek("code word")
    return str(saved or load_script("secret_code").trace)


def choose_code_word(typed: str) -> None:
    word = " ".join(typed.split())[:MAX_CODE_CHARACTERS]
    attempt(state.own_workspace().work.put, "code word", word)()


def code_script(key: str) -> Script:
    """With the word in the box, whose own callback may not have run yet."""
    typed = " ".join((state.get(key) or "").split())
    return load_script("secret_code").with_phrase(typed or code_word())
