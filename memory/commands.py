"""The slash commands, which are the same in the terminal and in the web chat."""

import re
from dataclasses import dataclass, replace

from memory import redo
from memory.conversation import Conversation
from memory.erasing import audit, audit_store, describe_erasure, erase
from memory.errors import LabError
from memory.history import History
from memory.long_term.learning import Learned, stage_forgetting
from memory.long_term.store import Snapshot
from memory.models.responder import OnText, ignore
from memory.sessions import closing, handoff
from memory.short_term.strategies import STRATEGIES

HELP = f"""\
/state           show what the model will see next
/strategy NAME   switch to one of: {", ".join(STRATEGIES)}
/compact         summarize the waiting turns now
/forget KEY      erase a stored fact
/erase PHRASE    erase a phrase from the chat, the summary and the saved requests
/undo            take back the last turn, and what was learned from it
/again           replace the last reply, under the settings as they are now
/reset           clear the chat and keep the stored facts
/task NAME       start a task, with a clean state and scratchpad
/set KEY VALUE   set who, phase or a parameter in the structured state
/note TEXT       add a line to the scratchpad
/escalate        write a summary for a person to take over
/close           offer what is worth keeping, before the transcript is discarded
/keep WHICH      keep all, outcome, none or some numbers of that offer, and close
/help            show this list
/exit            end the chat"""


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


def run(command: Command, chat: Conversation, on_progress: OnText = ignore) -> str:
    """Carry out a command, and say what happened."""
    match command:
        case Command("help"):
            return HELP
        case Command("state"):
            return describe_next(chat)
        case Command("strategy", name):
            if chat.switch(replace(chat.settings, strategy=name.lower())):
                chat.refresh(on_progress=on_progress)
            return f"The strategy is now {chat.settings.strategy}."
        case Command("compact"):
            return compact(chat, on_progress)
        case Command("undo"):
            return redo.describe(redo.take_back(chat, chat.store))
        case Command("again"):
            reply = redo.ask_again(chat).turn.reply
            chat.refresh_if_due(on_progress)
            return reply
        case Command("forget", key) if key:
            erased = forget_now(chat, key)
            return f"Forgotten: {key}. {survivors(chat, erased)}"
        case Command("erase", phrase) if phrase:
            places = [*audit(chat.history, [phrase]), *audit_store(chat.store.load(), [phrase])]
            erase([phrase], [chat], chat.store)
            return describe_erasure(phrase, places)
        case Command("forget" | "erase" as name):
            raise LabError(f"Say what to {name}, as in /forget diet or /erase vegetarian.")
        case Command("task" | "set" | "note"):
            return change_task(command, chat, on_progress)
        case Command("escalate"):
            return handoff.escalate(chat, on_progress)
        case Command("close"):
            return closing.describe_offer(handoff.offer(chat, on_progress))
        case Command("keep", which):
            kept = handoff.keep(chat, closing.chosen_by(chat, which))
            chat.history = History()
            return closing.describe_kept(kept)
        case Command("reset"):
            chat.history = History()
            return "The chat and its summary are cleared. Stored facts are kept."
    raise LabError(f"There is no command /{command.name}. Type /help for the list.")


def describe_next(chat: Conversation) -> str:
    context = chat.build_context()
    lines = [
        f"Next request: {chat.settings.strategy}, {context.tokens:,} tokens ({context.counter.accuracy})"
    ]
    for block in context.blocks():
        label = block.label if block.turn_id is None else f"{block.source}, {block.label}"
        lines += [f"[{block.role} · {label} · {block.tokens}]", block.text or "(your next message)"]
    return "\n".join(lines)


def compact(chat: Conversation, on_progress: OnText = ignore) -> str:
    if chat.settings.strategy != "summarize":
        raise LabError("Only the summarize strategy has a summary. Switch with /strategy summarize.")
    if not chat.waiting():
        return "No turn is waiting for the summary."
    chat.refresh(on_progress=on_progress, cause="you asked")
    if chat.history.warning:
        raise LabError(chat.history.warning)
    return f"The summary now stands in for everything up to turn {chat.history.summary.covers}."


def change_task(command: Command, chat: Conversation, on_progress: OnText) -> str:
    task, words = chat.history.task, " ".join(command.argument.split())
    if command.name == "task" and words:
        task = task.switched_to(words)
    elif command.name == "note" and words:
        task = replace(task, scratchpad=(*task.scratchpad, words))
    elif pair := re.fullmatch(r"([^:=]+?) ?(?:= ?|: |:$)(.*)", words) or re.fullmatch(r"(\S+) ?(.*)", words):
        task = task.with_value(pair[1], pair[2])
    else:
        raise LabError(
            "Say what to write down, as in /task roof claim, /set phase review or /note Ask for photos."
        )
    chat.set_task(task, on_progress)
    return f"State: {'; '.join(task.state) or 'empty'}. Scratchpad: {'; '.join(task.scratchpad) or 'empty'}."


def forget_now(chat: Conversation, key: str) -> tuple[str, ...]:
    """Erase a fact from the store, and return the values that it held."""
    if isinstance(chat.store, Snapshot):
        raise LabError("This chat has no memory file. Start it with --memory FILE.")
    staged = stage_forgetting(Learned(chat.store.load()), key, chat.store)
    if not staged.erased:
        keys = ", ".join(list(dict.fromkeys(fact.key for fact in staged.facts))[:12]) or "none"
        raise LabError(f"No stored fact matches “{key}”. Stored keys: {keys}.")
    staged.commit(chat.store, chat.clock())
    return staged.erased


def survivors(chat: Conversation, erased: tuple[str, ...]) -> str:
    if places := audit(chat.history, erased):
        return f"It survives in: {'; '.join(places)}. Use /erase PHRASE to erase it there too."
    return "No copy survives in this chat."
