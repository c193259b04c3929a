"""A demo is a script that was recorded from a chat. It has the same file format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import takewhile
from uuid import uuid4

import tomli_w

from memory.errors import LabError
from memory.history import History
from memory.runtime import commands
from memory.runtime.overrides import override
from memory.runtime.script import Script, read_script
from memory.saving.kept_work import KeptWork
from memory.settings import Settings

MAX_BYTES, MAX_LINES, MAX_DEMOS, MAX_TITLE_CHARACTERS = 1_000_000, 200, 30, 80
_WINDOW = ("max_turns", "max_messages", "max_tokens")


def record(history: History, title: str, trace: str) -> Script:
    """The user's messages, their first settings, and each switch of strategy."""
    if not history.exchanges:
        raise LabError("There is nothing to save yet. Chat first.")
    first, lines = history.exchanges[0].settings, []
    strategy, code = first.strategy, ""
    for exchange in history.exchanges:
        if exchange.settings.strategy != strategy:
            strategy = exchange.settings.strategy
            lines.append(f"/strategy {strategy}")
        code = exchange.settings.code if strategy == "mine" else code
        lines.append(exchange.turn.question)
    usual = asdict(Settings()) | dict.fromkeys((*_WINDOW, "strategy", "refresh_every"))
    own = asdict(replace(first, code=code))
    pinned = {name: value for name, value in own.items() if value != usual[name]}
    return _checked(Script(title, trace.strip(), tuple(lines), pinned))


def settings_of(demo: Script) -> Settings:
    sets_the_window = demo.pinned.keys() & _WINDOW
    return override(Settings(max_turns=None if sets_the_window else 2), demo.pinned)


def still_played(played: Sequence[str], typed: Sequence[str]) -> int:
    """How many lines stand, now that the latest may have been taken back.

    >>> still_played(["Hi.", "Yes.", "Yes."], typed=["Hi.", "My own.", "Yes."])
    2
    >>> still_played(["Hi.", "/reset", "Hi."], typed=[])
    2
    """
    latest = takewhile(lambda line: not commands.parse(line), reversed(played))
    messages = [line.strip() for line in latest]
    missing = Counter(messages) - Counter(text.strip() for text in typed)
    count = len(played)
    for message in messages:
        if not (message and missing[message]):
            break
        missing[message] -= 1
        count -= 1
    return count


def for_lanes(demo: Script) -> Script:
    """Each lane has a strategy of its own, so it takes only the rest."""
    lines = tuple(line for line in demo.lines if not commands.parse(line))
    pinned = asdict(settings_of(demo))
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


def saved(course: KeptWork) -> dict[str, Script]:
    """By id. While storage is down there are none, and the page's banner says why."""
    try:
        files = course.under("demo/")
    except LabError:
        return {}
    demos = {}
    for name, fields in files.items():
        try:
            demos[name] = _checked(Script(**fields | {"lines": tuple(fields["lines"])}))
        except (LabError, TypeError, KeyError):  # It stays in storage as it is.
            continue
    return demos


def save(course: KeptWork, demo: Script) -> Script:
    """It replaces no other demo: a title that is taken gets a number."""
    others = saved(course)
    if demo in others.values():
        return demo
    if len(others) >= MAX_DEMOS:
        raise LabError(f"You have {MAX_DEMOS} demos. Delete one first.")
    titles = [demo.title, *(f"{demo.title} ({n})" for n in range(2, MAX_DEMOS + 2))]
    taken = {other.title for other in others.values()}
    demo = replace(demo, title=next(title for title in titles if title not in taken))
    course.put(f"demo/{uuid4().hex[:8]}", asdict(demo))
    return demo


def _checked(demo: Script) -> Script:
    said = [line for line in demo.lines if line.strip() and not commands.parse(line)]
    if not said or len(demo.lines) > MAX_LINES:
        raise LabError(f"A demo needs from 1 to {MAX_LINES} messages.")
    if len(to_file(demo).encode("utf-8", "replace")) > MAX_BYTES:
        raise LabError(f"A demo can be up to {MAX_BYTES // 1_000_000} MB.")
    settings_of(demo)
    title = " ".join((demo.title.strip() or said[0]).split())[:MAX_TITLE_CHARACTERS]
    return replace(demo, title=title, trace=demo.trace[:200])
