"""Playing a script or a demo into lanes, one click at a time.

Nothing remembers how far it has got. Each turn says which line it came from, so the
place is right after a take-back, a reload or a restart.
"""

from dataclasses import asdict, replace
from typing import Any

from memory.runtime import commands
from memory.runtime.jobs import Outgoing
from memory.runtime.lanes import Lanes
from memory.runtime.script import Script
from memory.settings import Settings


def place(lanes: Lanes, script: Script) -> int:
    """How many of the script's lines have been played into these lanes."""
    played = [each for each in lanes.expected if each.script == script.id]
    start = played[-1].script_line + 1 if played else 0
    if played and isinstance(played[-1], Outgoing):
        return start
    was_asked_again = any(getattr(each, "replaced", None) for each in played[-1:])
    # The commands after that message count as played as far as their effect is seen.
    done, now = start, asdict(lanes.leader.settings)
    for n in range(start, len(script.lines)):
        if not commands.parse(script.lines[n]):
            break
        is_set = _switches(script, n + 1).items() <= now.items()
        asks_again = "/again" in script.lines[start : n + 1]
        if _is_a_step(script.lines[n]) and is_set and asks_again == was_asked_again:
            done = n + 1
    return done


def play_line(lanes: Lanes, script: Script) -> None:
    """A command whose effect cannot be seen in the chat goes with the next message."""
    start = place(lanes, script)
    rest = range(start, len(script.lines))
    n = next((n for n in rest if _is_a_step(script.lines[n])), None)
    if n is None or (lanes.busy and commands.parse(script.lines[n])):
        return
    line = script.lines[n]
    for worker in lanes.workers:  # A take-back may have gone back past a switch.
        worker.change(replace(worker.settings, **_switches(script, n + 1)))
    facts = lanes.workers[0].settings.facts_on_short_term or bool(lanes.workers[1:])
    if line == "/again":
        lanes.ask_again(facts)
    elif not commands.parse(line):
        before = tuple(filter(None, map(commands.parse, script.lines[start:n])))
        lanes.send(Outgoing(line, script.id, n, before, facts))


def play(lanes: Lanes, script: Script, count: int, *, pin: bool = True) -> None:
    """Play some more lines. A new script, or a finished one, starts the lanes afresh."""
    if place(lanes, script) in (0, len(script.lines)):
        lanes.restart()
        if pin:
            for worker in lanes.workers:
                worker.change(script.pin(worker.settings))
    for _ in range(min(count, len(script.lines))):
        play_line(lanes, script)


def _is_a_step(line: str) -> bool:
    """Whether the line gets a click of its own."""
    if command := commands.parse(line):
        return command.name in (*commands.SWITCHES, "again")
    return bool(line.strip())


def _switches(script: Script, count: int) -> dict[str, Any]:
    """Each setting that the script ever switches, as it is after `count` lines."""
    settings = wanted = script.pin(Settings())
    first, names = asdict(settings), set()
    for n, command in enumerate(map(commands.parse, script.lines)):
        if command and command.name in commands.SWITCHES:
            settings = commands.switched(settings, command)
            names |= {name for name in first if getattr(settings, name) != first[name]}
            wanted = settings if n < count else wanted
    return {name: getattr(wanted, name) for name in names}
