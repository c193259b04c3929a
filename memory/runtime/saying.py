"""What happens to a line that is typed in the app: it is a message, or a command."""

from functools import partial

from memory.conversation import Conversation
from memory.runtime import chat_commands, commands, turns, why
from memory.runtime.commands import Command
from memory.runtime.jobs import FIRST_LANE, InHand, Job, Live, Outgoing, Round, View
from memory.runtime.reach import WholeWorkspace
from memory.runtime.workspace import Workspace
from memory.saving import handoff

NOTHING_TO_KEEP = (
    "This is a script's session, and its facts are on a scratch store. Nothing of it "
    "can be kept, so there is no need to close it."
)


def say(workspace: Workspace, text: str, view: View = FIRST_LANE, id: str = "") -> None:
    """A message or a command, from a page with this view of the chat.

    A browser gives an `id`, and sends it again if it did not hear that it arrived.
    """
    workspace.has_been_typed_in = True
    workspace.saving.dismiss()
    workspace.saving.catch_up()
    if id in workspace.done:
        return
    if id:
        workspace.done.append(id)

    if not (command := commands.parse(text)):
        turns.send(workspace.chat, Outgoing(text, view))
        return
    workspace.saving.save()  # First its id, so that no crash can make it happen twice.
    if notice := _carry_out(workspace, command, view):
        workspace.chat.notice = notice


def _carry_out(workspace: Workspace, command: Command, view: View) -> str:
    """Most commands wait their turn in the chat. These reach beyond it."""
    chat, argument = workspace.chat, command.argument
    match command.name:
        case "close" | "keep" if chat.play:
            return NOTHING_TO_KEEP
        case "exit":
            return "To leave, close this tab. To end the session, type /close."
        case "audit" if not argument and workspace.fact_review.reopen_audit():
            workspace.news.publish()
        case "audit" | "erase" if 0 < len(argument) <= commands.MAX_ARGUMENT_CHARACTERS:
            # They do not wait for a reply that is on its way.
            reach = WholeWorkspace(workspace.host or workspace)
            return commands.run(command, chat.conversation, reach)
        case "forget":
            chat.submit(Job(partial(_forget, workspace, command)))
        case "keep":
            workspace.close(handoff.chosen_by(chat.conversation, argument))
        case "undo":
            workspace.drop_what_ifs()
            turns.take_back(chat)
        case "again":
            turns.ask_again(chat, view)
        case "why":
            chat.submit(Round(partial(_ask_why, workspace, argument, view)))
        case "reset":
            workspace.clear_chat()
        case _:
            chat_commands.submit(chat, command, view)
    return ""


def _forget(workspace: Workspace, command: Command, lane: Conversation, _: Live) -> str:
    return commands.run(command, lane, WholeWorkspace(workspace))


def _ask_why(workspace: Workspace, word: str, view: View, lanes: list[InHand]) -> None:
    """/why is about the first lane that wrote a reply of its own."""
    replies = [why.last_answered(lane.history) for lane, _ in lanes[: view.lanes]]
    exchange = next((each for each in replies if not each.borrowed), replies[0])
    why.check_possible(workspace.responder, exchange)
    workspace.ask_why(exchange, why.find_word(exchange.turn.reply, word))
