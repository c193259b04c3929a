"""One cell of a notebook in the sandbox. What it leaves behind is the next cell's start."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic_monty import MemoryFile, MontyError, OSAccess, ResourceLimits

from memory.errors import LabError, StrategyFailed
from memory.short_term.own import mistakes, sandbox
from memory.short_term.own.deleting import without_del

LIMITS: ResourceLimits = {
    "max_feed_duration_secs": mistakes.MAX_SECONDS,
    "max_memory": mistakes.MAX_MEGABYTES * 1_000_000,
    "max_suspensions": 2000,
}


@dataclass
class CellRun:
    variables: bytes  # The sandbox's whole memory, as only it can read it.
    files: dict[str, str]  # By name. They exist only here.
    ask: Callable[[object], str]  # The one function of ours that it can call.
    on_print: Callable[[str], None]  # It gets all that has been printed so far.
    max_file_bytes: int
    _printed: str = ""
    _refusal: LabError | None = None  # From `ask`.

    def feed(self, code: str) -> None:
        """As in Jupyter, what ran before a mistake stays, and a last value is shown."""
        code = sandbox.tidied(code)
        files = [MemoryFile(f"/{name}", text) for name, text in self.files.items()]
        disk = OSAccess(files, max_total_file_bytes=self.max_file_bytes)

        with sandbox.pool().checkout(
            limits=LIMITS, os_policy={"sleep": "zero"}
        ) as session:
            try:
                if self.variables:
                    session.load_session(self.variables)
                value = session.feed_run(
                    without_del(code),
                    external_lookup={"ask": self._ask},
                    print_callback=self._print,
                    os=disk,
                )
                self._print("stdout", "" if value is None else f"{value!r}\n")
                self._keep(session.dump(), disk)
            except MontyError as error:
                if not mistakes.broke_a_limit(error):  # That leaves its memory unsound.
                    self._keep(session.dump(), disk)
                raise self._failure(error, code) from None

    def _keep(self, variables: bytes, disk: OSAccess) -> None:
        self.variables = variables
        there = (file for file in disk.files if disk.path_exists(file.path))
        contents = {str(file.path).lstrip("/"): file.read_content() for file in there}
        self.files = {
            name: text if isinstance(text, str) else text.decode("utf-8", "replace")
            for name, text in contents.items()
        }

    def _failure(self, error: MontyError, code: str) -> Exception:
        mistake = mistakes.explain_in_a_cell(error, code)
        if self._refusal and str(self._refusal) in str(error):
            return StrategyFailed(str(self._refusal), mistake.line)
        return StrategyFailed(str(mistake), mistake.line)

    def _ask(self, request: object) -> str:
        try:
            return self.ask(request)
        except LabError as refusal:
            self._refusal = refusal
            raise

    def _print(self, stream: str, text: str) -> None:
        self._printed += text[: sandbox.MAX_PRINTED_CHARACTERS - len(self._printed)]
        self.on_print(self._printed)
