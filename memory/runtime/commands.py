"""The slash commands. The terminal, the web chat and the lessons all use `dispatch`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from memory.conversation import Conversation
from memory.errors import LabError
from memory.long_term.extraction.forms import EVERYTHING
from memory.long_term.learning import forgetting_by_name
from memory.long_term.store import Snapshot
from memory.models.responder import OnText, ignore
from memory.runtime import redo
from memory.saving import closing, handoff
from memory.saving.erasing import audit, audit_store, describe_erasure, erase
from memory.short_term.strategies import STRATEGIES, strategy_of

MAX_ARGUMENT_CHARACTERS = 5000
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


Action = Callable[[Conversation, OnText], str]  # It returns a notice for the user.


def dispatch(command: Command, target: "OneChat") -> str:
    """Carry out a command, and say what happened."""
    match command:
        case Command(_, argument) if len(argument) > MAX_ARGUMENT_CHARACTERS:
            return target.do(partial(_refuse, command))
        case Command("help"):
            return target.do(lambda chat, _: HELP)
        case Command("state"):
            return target.do(lambda chat, _: describe_next(chat))
        case Command("strategy", name):
            return target.switch(name)
        case Command("compact"):
            return target.do(compact)
        case Command("undo"):
            return target.take_back()
        case Command("again"):
            return target.ask_again()
        case Command("forget", key) if key:
            return target.forget(key)
        case Command("erase", phrase) if phrase:
            return target.erase(phrase)
        case Command("task" | "set" | "note"):
            return target.do(partial(change_task, command))
        case Command("escalate"):
            return target.do(handoff.escalate)
        case Command("close"):
            return target.offer()
        case Command("keep", which):
            return target.keep(which)
        case Command("reset"):
            return target.reset()
        case Command("exit"):
            return target.leave()
    return target.do(partial(_refuse, command))


def run(command: Command, chat: Conversation, on_progress: OnText = ignore) -> str:
    return dispatch(command, OneChat(chat, on_progress))


class OneChat:
    """What commands do to a chat by itself. The app and the terminal reach further."""

    def __init__(self, chat: Conversation, on_progress: OnText = ignore) -> None:
        self.chat, self.on_progress = chat, on_progress

    def do(self, action: Action) -> str:
        return action(self.chat, self.on_progress)

    def switch(self, name: str) -> str:
        def switch(chat: Conversation, on_progress: OnText) -> str:
            if chat.switch(replace(chat.settings, strategy=name.lower())):
                chat.refresh(on_progress=on_progress)
            return f"The strategy is now {name.lower()}."

        return self.do(switch)

    def take_back(self) -> str:
        return redo.describe(redo.take_back(self.chat, self.chat.store))

    def ask_again(self) -> str:
        return redo.ask_again(self.chat, on_progress=self.on_progress).turn.reply

    def forget(self, key: str) -> str:
        erased = forget_now(self.chat, key)
        return f"Forgotten: {key}. {survivors(self.chat, erased)}"

    def erase(self, phrase: str) -> str:
        places = audit(self.chat.history, [phrase])
        places += audit_store(self.chat.store.load(), [phrase])
        erase([phrase], [self.chat], self.chat.store)
        return describe_erasure(phrase, places)

    def offer(self) -> str:
        def offer(chat: Conversation, on_progress: OnText) -> str:
            return closing.describe_offer(handoff.offer(chat, on_progress))

        return self.do(offer)

    def keep(self, which: str) -> str:
        kept = handoff.keep(self.chat, closing.chosen_by(self.chat, which))
        self.chat.clear()
        return closing.describe_kept(kept)

    def reset(self) -> str:
        self.chat.clear()
        return "The chat and its summary are cleared. Stored facts are kept."

    def leave(self) -> str:
        return self.do(partial(_refuse, Command("exit")))


def _refuse(command: Command, chat: Conversation, on_progress: OnText) -> str:
    name, limit = command.name[:40], MAX_ARGUMENT_CHARACTERS
    if len(command.argument) > limit:
        raise LabError(f"A command can have up to {limit:,} characters.")
    if name in ("forget", "erase"):
        raise LabError(f"Say what to {name}, as in /forget diet or /erase vegetarian.")
    raise LabError(f"There is no command /{name}. Type /help for the list.")


def describe_next(chat: Conversation) -> str:
    context = chat.build_context()
    size = f"{context.tokens:,} tokens ({context.counter.accuracy})"
    lines = [f"Next request: {chat.settings.strategy}, {size}"]
    for block in context.blocks():
        source = "" if block.turn_id is None else f"{block.source}, "
        lines.append(f"[{block.role} · {source}{block.label} · {block.tokens}]")
        lines.append(block.text or "(your next message)")
    return "\n".join(lines)


def compact(chat: Conversation, on_progress: OnText = ignore) -> str:
    if not strategy_of(chat.settings).has_summary:
        raise LabError(
            "Only the summarize strategy has a summary. Switch with /strategy "
            "summarize."
        )
    if not chat.waiting():
        return "No turn is waiting for the summary."
    chat.refresh(on_progress=on_progress, cause="you asked")
    if chat.history.warning:
        raise LabError(chat.history.warning)
    return (
        "The summary now stands in for everything up to turn "
        f"{chat.build_context().summarized}."
    )


def change_task(command: Command, chat: Conversation, on_progress: OnText) -> str:
    task, words = chat.history.task, " ".join(command.argument.split())
    if command.name == "task" and words:
        task = task.switched_to(words)
    elif command.name == "note" and words:
        task = replace(task, scratchpad=(*task.scratchpad, words))
    elif pair := re.fullmatch(r"([^:=]+?) ?(?:= ?|: |:$)(.*)", words) or re.fullmatch(
        r"(\S+) ?(.*)", words
    ):
        task = task.with_value(pair[1], pair[2])
    else:
        raise LabError(
            "Say what to write down, as in /task roof claim, /set phase review or "
            "/note Ask for photos."
        )
    chat.set_task(task, on_progress)
    return (
        f"State: {'; '.join(task.state) or 'empty'}. Scratchpad: "
        f"{'; '.join(task.scratchpad) or 'empty'}."
    )


def forget_now(chat: Conversation, key: str) -> tuple[str, ...]:
    """Erase a fact from the store, and return the values that it held."""
    if isinstance(chat.store, Snapshot):
        raise LabError("This chat has no memory file. Start it with --memory FILE.")
    name = EVERYTHING[0] if key.lower() == "everything" else key
    staged = forgetting_by_name([name], chat.store)
    if not staged.erased:
        keys = list(dict.fromkeys(fact.key for fact in chat.store.load()))
        listed = ", ".join(keys[:12]) or "none"
        raise LabError(f"No stored fact matches “{key}”. Stored keys: {listed}.")
    staged.commit(chat.store, chat.clock())
    return staged.erased


def survivors(chat: Conversation, erased: tuple[str, ...]) -> str:
    if places := audit(chat.history, erased):
        return (
            f"It survives in: {'; '.join(places)}. Use /erase PHRASE to erase it "
            "there too."
        )
    return "No copy survives in this chat."
