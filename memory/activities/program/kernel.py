"""Runs the notebook's cells in the sandbox. They share their variables, and one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from memory.activities.program import given
from memory.activities.program.notebook import MAX_FILE_CHARACTERS, Cell, Notebook
from memory.activities.program.record import Asked
from memory.conversation import Conversation
from memory.errors import LabError, StrategyFailed
from memory.models.calling import ask as call_model
from memory.runtime.jobs import Job, Live, until_ready
from memory.runtime.worker import Worker
from memory.saving.copies import Copy
from memory.saving.erasing import Eraser
from memory.short_term.own.strategy import NO_SANDBOX

FILE_NAME = "memory.json"
MAX_CALLS = 12  # For one run of one cell.


@dataclass
class Output:
    """What one run of a cell has shown so far."""

    code: str
    number: int  # Runs are counted, so that their order can be seen.
    before: Asked | None  # The last request before this run.
    printed: str = ""
    asked: list[Asked] = field(default_factory=list)
    error: str = ""
    line: int = 0


class Kernel:
    def __init__(self, worker: Worker, notebook: Notebook) -> None:
        self.worker, self._notebook = worker, notebook
        self.outputs: dict[str, Output] = {}
        self.running = ""  # A cell's id.
        self._variables, self._runs = b"", 0
        self._last: Asked | None = None

    def run(self, cells: Sequence[Cell]) -> None:
        """In order, until one fails."""
        if not self.worker.busy:
            self.worker.submit(Job(partial(self._run_each, cells)))

    def stop(self) -> None:
        """The variables and the file stay as they were before that cell."""
        if self.worker.busy and (output := self.outputs.get(self.running)):
            output.error = "Stopped."
            for asked in (each for each in output.asked if each.is_waiting):
                asked.error = "Stopped."
        self.running = ""
        self.worker.interrupt()

    def restart(self) -> None:
        self.stop()
        self.outputs, self._variables, self._runs, self._last = {}, b"", 0, None

    def copies(self, eraser: Eraser) -> Iterator[Copy]:
        """We cannot edit the sandbox's memory, so an erase restarts it."""
        outputs = list(self.outputs.values())
        asked = [each.model_dump() for output in outputs for each in output.asked]
        shown = [(output.printed, output.error) for output in outputs]
        # In that memory a word has no gaps around it, so any part of it can match.
        memory = self._variables.decode("utf-8", "replace").casefold()
        is_in_memory = any(phrase.casefold() in memory for phrase in eraser.phrases)
        if is_in_memory or eraser.finds([asked, shown]):
            yield Copy("the variables and results in My program", self.restart)

    def _run_each(self, cells: Sequence[Cell], chat: Conversation, live: Live) -> None:
        for cell in (cell for cell in cells if cell.is_python):
            self._runs += 1
            output = self.outputs[cell.id] = Output(cell.text, self._runs, self._last)
            self.running = cell.id
            self.worker.news.publish()
            try:
                self._run(output, chat, live)
            except LabError as error:
                live.check()
                output.error = str(error)
                output.line = error.line if isinstance(error, StrategyFailed) else 0
                break
        self.running = ""

    def _run(self, output: Output, chat: Conversation, live: Live) -> None:
        try:  # It takes a moment to import.
            from memory.short_term.own.cells import CellRun
        except ImportError:
            raise StrategyFailed(NO_SANDBOX) from None

        def on_print(printed: str) -> None:
            output.printed = printed
            live.news.report_progress()

        before = self._notebook.file
        files = {} if before is None else {FILE_NAME: before}
        ask = partial(self._ask, output, chat, live)
        run = CellRun(self._variables, files, ask, on_print, MAX_FILE_CHARACTERS)
        try:
            run.feed(output.code)
        finally:
            live.check()
            self._variables = run.variables
            if run.files.get(FILE_NAME) != before:
                self._notebook.save_file(run.files.get(FILE_NAME))
        for name in run.files.keys() - {FILE_NAME}:
            raise LabError(f"Only {FILE_NAME} is kept here, so “{name[:40]}” was not.")

    def _ask(
        self, output: Output, chat: Conversation, live: Live, request: object
    ) -> str:
        live.check()
        messages = given.from_list(request)
        if len(output.asked) >= MAX_CALLS:
            raise LabError(f"One run of a cell can call ask {MAX_CALLS} times.")
        until_ready(chat, live)
        asked = self._last = Asked.of(messages, responder=chat.responder.name)
        output.asked.append(asked)
        live.begin_reply(messages[-1].text)
        try:
            call = call_model(
                chat.responder,
                given.fitted(messages, chat.responder),
                live.add_text,
                chat.caller,
            )
            asked.reply, asked.error = call.answer.text.strip(), call.error
        except LabError as refusal:
            asked.error = str(refusal)
        live.end_reply()
        if asked.error:
            raise LabError(asked.error)
        return asked.reply
