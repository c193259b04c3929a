"""Playing a script or a demo, one click at a time.

A script gets a new session with a scratch store. So it is the same each time, and its
character's facts never reach the user's own.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from memory.long_term.facts import Facts
from memory.runtime import chat_commands, commands, following, turns
from memory.runtime.chat import Chat
from memory.runtime.jobs import InHand, Outgoing, Round, View
from memory.runtime.script import Script
from memory.runtime.workspace import Workspace
from memory.saving.record import Play
from memory.settings import Settings

TOMORROW = "tomorrow"  # In place of a script's id, for the question of the next day.


def place(chat: Chat, script: Script) -> int:
    """How many of the script's lines have been played, or are about to be."""
    return chat.lines_played if chat.play and chat.play.script == script.id else 0


def start(workspace: Workspace, script: Script, lanes: Sequence[Settings]) -> None:
    """The script's session, with no line played yet."""
    messages = [
        line for line in script.lines if line.strip() and not commands.parse(line)
    ]
    question = "".join(messages[-1:])  # A script ends by asking for its phrase.
    play = Play(script.id, script.title, trace=script.trace, question=question)
    begin(workspace, play, lanes)


def begin(workspace: Workspace, play: Play, lanes: Sequence[Settings]) -> None:
    playing, own = workspace.chat.play, workspace.saving.session.info.id
    back_to = playing.back_to if playing else own
    workspace.new_session(lanes, replace(play, back_to=back_to))


def pinned(workspace: Workspace, script: Script, lane: Settings) -> Settings:
    """A lane as the script wants it. A window that was chosen for this run stays.

    That is one from a link, or one that was set before the chat began.
    """
    chat, usual = workspace.chat, workspace.usual_settings
    is_linked = following.followed(workspace) is not None and not chat.play
    is_chosen = lane.max_turns not in (None, usual.max_turns)
    if is_chosen and (is_linked or not chat.history.transcript):
        return replace(script.pin(lane), max_turns=lane.max_turns, max_messages=None)
    return script.pin(lane)


def play(
    workspace: Workspace,
    script: Script,
    count: int,
    view: View,
    lanes: Sequence[Settings],
) -> None:
    """Play some more steps. A new script, or a finished one, starts with these lanes."""
    if place(workspace.chat, script) in (0, len(script.lines)):
        start(workspace, script, lanes)
    with workspace.chat.together():
        for _ in range(min(count, len(script.lines))):
            play_step(workspace.chat, script, view)


def play_step(chat: Chat, script: Script, view: View) -> None:
    """A command whose effect cannot be seen in the chat goes with the next step."""
    with chat.together():
        for number in range(place(chat, script), len(script.lines)):
            _play_line(chat, script, number, view)
            if _is_a_step(script.lines[number]):
                return


def come_back_tomorrow(workspace: Workspace, view: View) -> None:
    play = workspace.chat.play
    next_day(workspace, play and replace(play, script=TOMORROW, lines_played=0))
    question, _ = question_about(workspace.store.load())
    turns.send(workspace.chat, Outgoing(question, view, TOMORROW))


def next_day(workspace: Workspace, play: Play | None) -> None:
    """A new session on the same store, so only the saved facts can answer."""
    workspace.settle()
    facts = workspace.store.load()
    lanes = [sending_facts(lane.settings) for lane in workspace.chat.lanes]
    workspace.new_session(lanes, play and replace(play, facts=facts))


def question_about(facts: Facts) -> tuple[str, str]:
    """A question that only a saved fact can answer, and its answer."""
    names = [fact for fact in facts if fact.has_key("name")]
    others = [fact for fact in facts if fact.type in ("profile", "preference")]
    for fact in names[:1]:
        return "What is my name?", fact.value_text
    for fact in others[:1]:
        return f"What is my {fact.label}?", fact.value_text
    return "What do you know about me?", ""


def sending_facts(settings: Settings) -> Settings:
    """With every switch that could keep the saved facts out turned on."""
    choice = "auto" if settings.send_facts == "none" else settings.send_facts
    return replace(
        settings, long_term=True, facts_on_short_term=True, send_facts=choice
    )


def _play_line(chat: Chat, script: Script, number: int, view: View) -> None:
    line = script.lines[number]
    command, values = commands.parse(line), _switches(script, number + 1)

    def switch(lanes: list[InHand]) -> None:
        chat.change_in_a_job(replace(chat.settings, **values), lanes)

    if not line.strip() or (command and command.name in commands.SWITCHES):
        chat.submit(Round(switch, script_line=number, is_in_sequence=True))
        return
    if values:  # A take-back may have gone back past a switch.
        chat.submit(Round(switch, is_in_sequence=True))
    if not command:
        turns.send(
            chat, Outgoing(line, view, script.id, number, is_judged=script.judged)
        )
    elif command.name == "again":
        turns.ask_again(chat, view, number)
    else:
        chat_commands.submit(chat, command, view, number)


def _is_a_step(line: str) -> bool:
    """Whether the line gets a click of its own."""
    if command := commands.parse(line):
        return command.name in (*commands.SWITCHES, "again", "summary", "compact")
    return bool(line.strip())


def _switches(script: Script, count: int) -> dict[str, Any]:
    """Each setting that the script ever switches, as it is after `count` lines."""
    settings = wanted = script.pin(Settings())
    first, names = asdict(settings), set()
    for n, command in enumerate(map(commands.parse, script.lines)):
        if command and command.name in commands.SWITCHES:
            settings = commands.switched(settings, command)
            names |= {name for name in first if getattr(settings, name) != first[name]}
            wanted = settings if n < count else wanted
    return {name: getattr(wanted, name) for name in names}
