"""A slash command in the app's chat, where it waits its turn and may reach several lanes."""

from functools import partial

from memory.runtime import commands, turns
from memory.runtime.chat import Chat
from memory.runtime.commands import Command
from memory.runtime.jobs import InHand, Round, View
from memory.saving.record import Action

# A demo repeats these, as well as the messages and the switches.
_RECORDED = ("compact", "summary", "task", "set", "note")


def submit(
    chat: Chat, command: Command, view: View, script_line: int | None = None
) -> None:
    run, is_scripted = partial(_run, chat, command, view), script_line is not None
    chat.submit(Round(run, script_line=script_line, is_in_sequence=is_scripted))


def _run(chat: Chat, command: Command, view: View, lanes: list[InHand]) -> str:
    first = lanes[0].chat
    if command.name in commands.SWITCHES:
        chat.change_in_a_job(commands.switched(first.settings, command), lanes)
        return f"{commands.SWITCHES[command.name]} {command.argument}."
    if command.name in ("close", "reset"):
        turns.learn_now(chat, lanes)

    notices, targets = [], _targets(chat, command, view, lanes)
    for lane, _ in targets:
        notices.append(commands.run(command, lane))
    if command.name in _RECORDED and targets[0].chat is first:
        after_turn = len(first.history.transcript)
        chat.record(Action(after_turn, f"/{command.name}", command.argument))
    return "\n\n".join(dict.fromkeys(notices))


def _targets(
    chat: Chat, command: Command, view: View, lanes: list[InHand]
) -> list[InHand]:
    """Most commands run on the first lane, and the others then level with it."""
    shown, store = lanes[: view.lanes], chat.store_for(view)
    if command.name == "state":
        return [InHand(lane.fork(store=store), live) for lane, live in shown]
    if command.name in ("compact", "summary"):
        return turns.with_a_summary(shown) or lanes[:1]
    return lanes[:1]
