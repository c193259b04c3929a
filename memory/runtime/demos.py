"""A demo is a script of what the user did in a chat. It has the same file format."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

import tomli_w

from memory.errors import LabError
from memory.runtime import commands, recording
from memory.runtime.script import WINDOW, Script, read_script
from memory.saving.journal import ChatState
from memory.saving.record import Action
from memory.saving.work import Work
from memory.settings import Settings

MAX_BYTES, MAX_LINES, MAX_DEMOS, MAX_TITLE_CHARACTERS = 1_000_000, 200, 30, 80


def record(chat: ChatState, title: str, trace: str) -> Script:
    """The user's messages and actions, in the order in which they came."""
    if not (exchanges := chat.history.exchanges):
        raise LabError("There is nothing to save yet. Chat first.")
    first = (exchanges[0].replaced or exchanges[0]).settings
    steps = _Steps(first)
    for exchange in exchanges:
        actions = [x for x in chat.actions if x.after_turn == exchange.turn.id]
        is_recorded = any(action.command == "/again" for action in actions)
        if not is_recorded:
            steps.switch_to((exchange.replaced or exchange).settings)
        steps.lines.append(exchange.turn.question)
        if exchange.replaced and not is_recorded:
            steps.switch_to(exchange.settings)
            steps.lines.append("/again")
        steps.add(actions)
    steps.switch_to(chat.settings)

    uses_code = first.strategy == "mine" or "/strategy mine" in steps.lines
    usual = asdict(Settings()) | dict.fromkeys((*WINDOW, "strategy", "refresh_every"))
    own = asdict(replace(first, code=chat.settings.code if uses_code else ""))
    pinned = {name: value for name, value in own.items() if value != usual[name]}
    return _checked(Script(title, trace.strip(), tuple(steps.lines), pinned))


@dataclass
class _Steps:
    settings: Settings  # As the lines so far leave them.
    lines: list[str] = field(default_factory=list)

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            self.lines.append(action.line)
            command = commands.parse(action.line)
            if command and command.name in commands.SWITCHES:
                self.settings = commands.switched(self.settings, command)

    def switch_to(self, settings: Settings) -> None:
        """The terminal keeps no record, so its switches are found from the turns."""
        self.add(recording.switches(self.settings, settings, 0))


def for_lanes(demo: Script) -> Script:
    """Each lane has a strategy of its own, so it takes only the rest."""
    lines = tuple(line for line in demo.lines if not commands.parse(line))
    pinned = asdict(demo.pin(Settings()))
    del pinned["strategy"]
    if not pinned["code"]:
        del pinned["code"]
    return replace(demo, lines=lines, pinned=pinned)


def to_file(demo: Script) -> str:
    fields = {"title": demo.title, "trace": demo.trace, "lines": demo.lines}
    return tomli_w.dumps(fields | {"settings": demo.pinned})


def from_file(data: bytes) -> Script:
    if len(data) > MAX_BYTES:
        raise LabError(f"A demo can be up to {MAX_BYTES // 1_000_000} MB.")
    return _checked(read_script(data))


def saved(work: Work) -> dict[str, Script]:
    """By id. While storage is down there are none, and the page's banner says why."""
    demos = {}
    with suppress(LabError):
        for name, fields in work.under("demo/").items():
            # A broken one stays in storage as it is.
            with suppress(LabError, TypeError, KeyError):
                script = Script(**fields | {"lines": tuple(fields["lines"])})
                demos[name] = _checked(script)
    return demos


def save(work: Work, demo: Script) -> Script:
    """It replaces no other demo: a title that is taken gets a number."""
    others = saved(work)
    if demo in others.values():
        return demo
    if len(others) >= MAX_DEMOS:
        raise LabError(f"You have {MAX_DEMOS} demos. Delete one first.")
    titles = [demo.title, *(f"{demo.title} ({n})" for n in range(2, MAX_DEMOS + 2))]
    taken = {other.title for other in others.values()}
    demo = replace(demo, title=next(title for title in titles if title not in taken))
    work.put(f"demo/{uuid4().hex[:8]}", asdict(demo))
    return demo


def _checked(demo: Script) -> Script:
    said = [line for line in demo.lines if line.strip() and not commands.parse(line)]
    if not said or len(demo.lines) > MAX_LINES:
        raise LabError(f"A demo needs from 1 to {MAX_LINES} messages.")
    if len(to_file(demo).encode("utf-8", "replace")) > MAX_BYTES:
        raise LabError(f"A demo can be up to {MAX_BYTES // 1_000_000} MB.")
    settings = demo.pin(Settings())
    for command in filter(None, map(commands.parse, demo.lines)):
        if command.name in commands.SWITCHES:
            settings = commands.switched(settings, command)
    title = " ".join((demo.title.strip() or said[0]).split())[:MAX_TITLE_CHARACTERS]
    return replace(demo, title=title, trace=demo.trace[:200])
