"""The slash commands. The terminal, the web chat and the lessons all use `run`."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from memory.conversation import Conversation
from memory.errors import LabError
from memory.runtime import links, privacy, redo, why
from memory.runtime.overrides import override
from memory.saving import handoff
from memory.settings import Settings
from memory.short_term.chosen import ALL_STRATEGIES, strategy_of
from memory.short_term.summarizer import edited
from memory.short_term.task import Task

MAX_ARGUMENT_CHARACTERS = 5000
HELP = f"""\
/state           show what the model will see next
/strategy NAME   switch to one of: {", ".join(ALL_STRATEGIES)}
/use NAME=VALUE  change a setting, as in /use max_turns=4
/compact         summarize the waiting turns now
/summary NOTES   replace the summary with your own notes, one on each line
/forget KEY      erase a stored fact
/audit PHRASE    list every place that holds a phrase
/erase PHRASE    put [erased] in its place, in all of them
/undo            take back the last turn, and what was learned from it
/again           replace the last reply, under the settings as they are now
/why WORD        find which part of the request a word of the last reply came from
/reset           clear the chat and keep the stored facts
/task NAME       start a task, with a clean state and scratchpad
/set KEY VALUE   set who, phase or a parameter in the structured state
/note TEXT       add a line to the scratchpad
/escalate        write a summary for a person to take over
/close           offer what is worth keeping, before the transcript is discarded
/keep WHICH      keep all, outcome, none or some numbers of that offer, and close
/help            show this list
/exit            end the chat"""
ASKED_FOR = "you asked"  # Why a summary was made.
SWITCHES = {"strategy": "The strategy is now", "use": "The chat now has"}


@dataclass(frozen=True)
class Command:
    name: str
    argument: str = ""


def parse(line: str) -> Command | None:
    """
    >>> parse("/strategy trim"), parse("/usr/bin is a folder")
    (Command(name='strategy', argument='trim'), None)
    """
    if line.strip().lower() in ("exit", "quit", "/quit"):
        return Command("exit")
    match = re.fullmatch(r"/([A-Za-z]+)(?:\s+(.*))?", line.strip(), re.DOTALL)
    return Command(match[1].lower(), match[2] or "") if match else None


def run(
    command: Command, chat: Conversation, reach: privacy.Reach | None = None
) -> str:
    """Carry out a command, and say what happened."""
    if len(command.argument) > (limit := MAX_ARGUMENT_CHARACTERS):
        raise LabError(f"A command can have up to {limit:,} characters.")
    match command:
        case Command("help"):
            return HELP
        case Command("state"):
            return describe_next(chat)
        case Command("strategy" | "use", argument):
            if chat.switch(switched(chat.settings, command)):
                chat.refresh()
            return f"{SWITCHES[command.name]} {argument}."
        case Command("compact"):
            return compact(chat)
        case Command("summary", notes):
            return edit_summary(chat, notes)
        case Command("undo"):
            return redo.describe(redo.take_back(chat, chat.store))
        case Command("again"):
            return redo.ask_again(chat).turn.reply
        case Command("why", word):
            return str(why.explain_last(chat.responder, chat.history, word))
        case Command(name, argument) if name in privacy.NAMES:
            return privacy.run(
                name, argument, chat.store, reach or privacy.OneChat(chat)
            )
        case Command("task" | "set" | "note"):
            return change_task(command, chat)
        case Command("escalate"):
            return handoff.escalate(chat)
        case Command("close"):
            return handoff.describe_offer(handoff.offer(chat))
        case Command("keep", which):
            report = handoff.keep(chat, handoff.chosen_by(chat, which))
            chat.clear()
            return report
        case Command("reset"):
            chat.clear()
            return "The chat and its summary are cleared. Stored facts are kept."
    name = command.name[:40]
    raise LabError(f"There is no command /{name}. Type /help for the list.")


def switched(settings: Settings, command: Command) -> Settings:
    """
    >>> switched(Settings(), Command("use", "max_turns=4&guard=False")).max_turns
    4
    """
    if command.name == "strategy":
        return override(settings, {"strategy": command.argument.lower()})
    values = dict(parse_qsl(command.argument, keep_blank_values=True))
    if not values or values.keys() & links.NEVER:
        raise LabError("Give a setting that a link can carry, as in /use max_turns=4.")
    return override(settings, values)


def describe_next(chat: Conversation) -> str:
    context = chat.build_context()
    size = f"{context.tokens:,} tokens ({context.counter.accuracy})"
    lines = [f"Next request: {chat.settings.strategy}, {size}"]
    for block in context.blocks():
        source = "" if block.turn_id is None else f"{block.source}, "
        lines.append(f"[{block.role} · {source}{block.label} · {block.tokens}]")
        lines.append(block.text or "(your next message)")
    return "\n".join(lines)


def compact(chat: Conversation) -> str:
    if not strategy_of(chat.settings).has_summary:
        way_out = "Switch with /strategy summarize."
        raise LabError(f"Only the summarize strategy has a summary. {way_out}")
    if not chat.waiting():
        return "No turn is waiting for the summary."
    chat.refresh(cause=ASKED_FOR)
    if chat.history.warning:
        raise LabError(chat.history.warning)
    last = chat.build_context().summarized
    return f"The summary now stands in for everything up to turn {last}."


def edit_summary(chat: Conversation, notes: str) -> str:
    if not chat.history.summaries:
        raise LabError("There is no summary to edit yet.")
    new = edited(chat.history.summary, notes, chat.settings, chat.responder)
    chat.restore(chat.history.with_summary(new))
    return "Your summary is saved."


def change_task(command: Command, chat: Conversation) -> str:
    task, words = chat.history.task, " ".join(command.argument.split())
    if not words:
        examples = "/task roof claim, /set phase review or /note Ask for photos"
        raise LabError(f"Say what to write down, as in {examples}.")
    if command.name == "task":
        task = task.switched_to(words)
    elif command.name == "note":
        task = replace(task, scratchpad=(*task.scratchpad, words))
    elif pair := re.fullmatch(r"([^:=]+?) ?(?:= ?|: |:$)(.*)", words):
        task = task.with_value(pair[1], pair[2])
    else:  # With no "=" or ":", the first word is the key.
        key, _, value = words.partition(" ")
        task = task.with_value(key, value)
    set_task(chat, task)
    state, notes = "; ".join(task.state), "; ".join(task.scratchpad)
    return f"State: {state or 'empty'}. Scratchpad: {notes or 'empty'}."


def set_task(chat: Conversation, task: Task) -> None:
    task.check_size()
    is_new_phase = task.phase != chat.history.task.phase
    chat.restore(replace(chat.history, task=task))
    if is_new_phase and chat.settings.trigger == "phase":
        chat.refresh_if_due()
