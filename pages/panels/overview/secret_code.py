"""The Secret Code on Overview: its word, its two lanes, and its link."""

from collections.abc import Mapping
from dataclasses import replace

from memory.errors import LabError
from memory.runtime import playing
from memory.runtime.chat import Chat
from memory.runtime.overrides import override
from memory.runtime.script import Script, load_script
from memory.runtime.workspace import Workspace
from memory.settings import Settings
from pages.panels import facts_switch, widgets
from pages.picture.kept import MAX_WINDOW
from pages.shell import layout, state
from pages.shell.frame import attempt

MAX_CODE_CHARACTERS = 80
USUAL_LANES = ("trim", "summarize")


def script() -> Script:
    """With the word in the box, whose own callback may not have run yet."""
    box = state.get("code word box")
    typed = " ".join((state.get(box) or "").split()) if box else ""
    return load_script("secret_code").with_phrase(typed or code_word())


def code_word_box() -> None:
    binding = state.bind("secret_code", code_word(), choose_code_word)
    state.put("code word box", binding["key"])
    with layout.labelled("Code word"):
        widgets.line("Code word", width=170, max_chars=MAX_CODE_CHARACTERS, **binding)


def code_word() -> str:
    """It is the student's own, so it is kept over a restart."""
    saved = state.own_workspace().work.peek("code word")
    return str(saved or load_script("secret_code").trace)


def choose_code_word(typed: str) -> None:
    word = " ".join(typed.split())[:MAX_CODE_CHARACTERS]
    attempt(state.own_workspace().work.put, "code word", word)()


def lanes(workspace: Workspace, script: Script) -> list[Settings]:
    """Trim and Summarize, as the script wants them.

    The strategies, window, limit or saved facts that the user chose for an empty chat stay.
    """
    now, is_empty = workspace.chat.settings, not workspace.chat.history.transcript
    usual = replace(workspace.usual_settings, learn_when="message")
    first = playing.pinned(workspace, script, replace(usual, max_turns=now.max_turns))
    if is_empty:
        first = replace(first, max_tokens=now.max_tokens)
    if is_empty and facts_switch.is_sending_facts(now):
        first = playing.sending_facts(first)
    chosen = [lane.settings.strategy for lane in workspace.chat.lanes[:2]]
    names = chosen if is_empty else USUAL_LANES
    return [replace(first, strategy=name, code=now.code) for name in names]


def start_over(workspace: Workspace) -> None:
    """The chat that was here stays on the Sessions page."""
    if workspace.chat.play:
        first = script().pin(workspace.usual_settings)
        usual = [replace(first, strategy=name) for name in USUAL_LANES]
        playing.start(workspace, script(), usual)
    else:
        workspace.saving.new_session()


def to_query(chat: Chat) -> dict[str, str]:
    settings = chat.settings
    query = {"code": code_word(), "window": str(settings.max_turns or 0)}
    query["facts"] = "1" if facts_switch.is_sending_facts(settings) else "0"
    if (names := tuple(x.settings.strategy for x in chat.lanes[:2])) != USUAL_LANES:
        query["lanes"] = ",".join(names)
    return query | ({"limit": str(settings.max_tokens)} if settings.max_tokens else {})


def follow(chat: Chat, query: Mapping[str, str]) -> None:
    """All is checked first, so that a mistake in the link changes nothing."""
    values: dict[str, object] = {}
    if window := query.get("window"):
        values["max_turns"] = min(_number(window, "window", "turns"), MAX_WINDOW)
    if limit := query.get("limit"):
        values["max_tokens"] = _number(limit, "limit", "tokens")
    own = [{"strategy": name} for name in query.get("lanes", "").split(",") if name]
    pairs = zip(chat.lanes[:2], [*own, {}, {}], strict=False)
    wanted = [override(lane.settings, values | more) for lane, more in pairs]

    for number, settings in enumerate(wanted if values or own else ()):
        chat.change(settings, number)
    if "facts" in query:
        facts_switch.send_facts(chat, query["facts"] == "1")
    if code := query.get("code"):
        choose_code_word(code)


def _number(typed: str, name: str, unit: str) -> int:
    if not (typed.isdecimal() and len(typed) < 9):
        raise LabError(f"“{name}” must be a number of {unit}.")
    return int(typed)
