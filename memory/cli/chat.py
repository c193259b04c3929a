"""The terminal chat: read a line, answer it, and carry on whatever happens."""

import json
import sys
from dataclasses import dataclass, replace

from memory.cli.answering import Result, show_turn, wait_for_model, what_was_learned
from memory.cli.saving import SavedChat
from memory.cli.strategy_file import is_a_strategy_file, read_strategy
from memory.cli.terminal import aside, lines, write
from memory.config import load_config
from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import Exchange
from memory.long_term.learning import Learned
from memory.long_term.store import Snapshot, Store
from memory.models.responder import OnText
from memory.runtime import commands, read_ahead, redo, why
from memory.runtime.commands import Command
from memory.runtime.privacy import OneChat
from memory.runtime.redo import OnTurn
from memory.saving import copies
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser

_HALF_DONE = {
    "erase": "Erased from this chat, but not yet from its saved copies.",
    "keep": "Your choice is kept, but the saved transcript is not discarded yet.",
}


def chat(
    conversation: Conversation, session: SavedChat | None, *, as_json: bool
) -> int:
    """Returns the exit status, which is 1 if any line of piped input failed."""
    wait_for_model(conversation.responder)
    if not isinstance(conversation.store, Snapshot):
        read_ahead.fixed_prompts(conversation.responder)
    aside(f"Answered by {conversation.responder.name}. Type /help for the commands.")
    if session:
        turns = len(conversation.history.transcript)
        start = f"resumed after turn {turns}" if turns else "new"
        if session.gone:
            aside(session.gone)
        aside(f"Session {session.id}: {start}, and saved as you go.")
        if session.saved and session.saved.notice:
            aside(session.saved.notice)
    terminal = _Terminal(conversation, session, as_json)
    for line in lines():
        if not terminal.take(line):
            break
    terminal.finish()
    return int(terminal.failed and not sys.stdin.isatty())


@dataclass
class _ChatAndSessions(OneChat):
    """A chat with no id is not saved, but the terminal's other sessions are."""

    session: SavedChat | None

    def audit(self, eraser: Eraser) -> list[Copy]:
        saved = self.session or SavedChat(load_config())
        return super().audit(eraser) + saved.copies(eraser)

    def erase(self, eraser: Eraser) -> str:
        copies.erase(found := super().audit(eraser))
        saved = self.session or SavedChat(load_config())
        found += saved.copies(eraser) + saved.erase(eraser)
        if saved.problem and not self.session:
            raise LabError(f"{_HALF_DONE['erase']} {saved.problem}")
        return copies.report(eraser, found)

    def after_forgetting(self, values: tuple[str, ...], store: Store) -> str:
        if self.session:
            self.session.purge(self.chat)
        return super().after_forgetting(values, store)


class _Terminal:
    def __init__(
        self, chat: Conversation, session: SavedChat | None, as_json: bool
    ) -> None:
        self.chat, self.session, self.as_json = chat, session, as_json
        self.failed = False
        self._last_error: str | None = None
        self._saved = chat.history
        self._is_unsaved = False

    def take(self, line: str) -> bool:
        """Returns whether the chat goes on."""
        command = commands.parse(line)
        if command and command.name == "exit":
            return False
        if self.session:
            self.session.catch_up(self.chat)
        calls_before = len(self.chat.history.calls)
        if command:
            self._command(command)
        else:
            self._send(line)
        history = self.chat.history
        if history is not self._saved:  # Facts or a summary followed the reply.
            self._complain(self._save())
        is_news = history.warning not in ("", self._last_error)
        if is_news and history.calls[calls_before:]:
            aside(history.warning)
        return True

    def finish(self) -> None:
        """Storage may have come back since it last failed."""
        if self._is_unsaved:
            aside(self._save() or "Everything is saved now.")

    def _carry_out(self, command: Command) -> str:
        """The terminal can read a file, stream a reply, and see its other sessions."""
        chat, argument = self.chat, command.argument
        match command.name:
            case "strategy" if is_a_strategy_file(argument):
                code = read_strategy(argument)
                chat.switch(replace(chat.settings, code=code))
                command = Command("strategy", "mine")
            case "again" if chat.history.transcript:
                show_turn(self._ask_again, chat, self.as_json, self._report)
                return ""
        return commands.run(command, chat, reach=self._reach)

    def _ask_again(self, on_text: OnText, on_turn: OnTurn) -> None:
        redo.ask_again(self.chat, on_text, on_turn=on_turn)

    @property
    def _reach(self) -> "_ChatAndSessions":
        return _ChatAndSessions(self.chat, self.session)

    def _survivors(self, forgotten: tuple[str, ...]) -> str:
        return self._reach.after_forgetting(forgotten, self.chat.store)

    def _send(self, line: str) -> None:
        def turn(on_text: OnText, on_turn: OnTurn) -> None:
            exchange = self.chat.reply(line, on_text)
            learned = self._learn(exchange, on_turn)
            self.chat.refresh_if_due()
            for remark in what_was_learned(learned, self._survivors):
                aside(remark)

        show_turn(turn, self.chat, self.as_json, self._report)

    def _learn(self, exchange: Exchange, on_turn: OnTurn) -> Learned:
        """A program may read the memory file as soon as it sees the turn's line.

        So with --json the line waits for the facts, though not for a summary.
        """
        if not self.as_json:
            on_turn(exchange)
            return self.chat.learn()
        self._save()  # Learning takes a while, and a crash must not lose the turn.
        try:
            return self.chat.learn()
        finally:
            on_turn(exchange)  # Learning may have been interrupted.

    def _command(self, command: Command) -> None:
        result: Result = {"command": command.name, "message": None, "error": None}
        try:
            if command.name == "why":
                message, more = self._why(command.argument)
                result |= more
            else:
                message = self._carry_out(command)
        except LabError as error:
            self._report(result | {"error": str(error)})
            return
        if message:
            self._report(result | {"message": message}, command)

    def _why(self, word: str) -> tuple[str, Result]:
        found = why.explain_last(self.chat.responder, self.chat.history, word)
        return str(found), {
            "word": found.word,
            "source": found.source and found.source.key,
        }

    def _report(self, result: Result, done: Command | None = None) -> None:
        if problem := self._save(done):
            if done and done.name in _HALF_DONE:
                result["message"] = _HALF_DONE[done.name]
            result["error"] = " ".join(filter(None, (result["error"], problem)))
        if self.as_json:
            session_id = self.session and self.session.id
            print(json.dumps(result | {"session_id": session_id}), flush=True)
        elif result.get("message"):
            write(result["message"] + "\n")
        self._last_error = result["error"]
        self._complain(result["error"])

    def _complain(self, error: str | None) -> None:
        if error:
            self.failed = True
            aside(error)

    def _save(self, done: Command | None = None) -> str:
        """Returns why it could not, or ""."""
        self._saved = self.chat.history
        if not self.session:
            return ""
        id = self.session.id
        self._is_unsaved = True
        try:
            self.session.save(self.chat, done)
        except LabError as error:
            return f"Not saved. {error}"
        self._is_unsaved = False
        if self.session.id != id:
            why = f"Session {id} was changed somewhere else too"
            aside(f"{why}, so this chat goes on as session {self.session.id}.")
        return ""
