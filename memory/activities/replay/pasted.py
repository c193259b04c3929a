"""Text in which each message starts with who said it, as in "User:" and
"Assistant:".
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memory.activities.replay import speakers
from memory.activities.replay.openai_messages import SETUP
from memory.activities.replay.recording import Builder, Recording, Sides
from memory.errors import LabError
from memory.transcript import Role

MAX_LINES = 500_000
_LETTER = r"[\w.'\u0300-\u109f-]"  # \w has no accents, nor the vowel signs of Hindi.
_LABEL = rf"[^\W\d_]{_LETTER}{{0,20}}?(?: {_LETTER}{{1,20}}?){{0,2}}"
_START = re.compile(
    r"(?P<indent>[\s>]*)(?P<heading>#+\s*)?[*_]*(?:(?P<when>\[[^\]]*\d[^\]]*\]|"
    rf"\d[\d:/TZ. -]{{4,30}})\s*)?[*_]*(?P<label>{_LABEL})"
    r"[*_]*\s*(?:(?P<colon>[:：])(?:\*\*|__)?\s*|$)"
)


@dataclass(frozen=True)
class _Start:
    """A line that may begin a message."""

    line: int
    label: str
    indent: int
    when: str | None
    end: int

    @property
    def key(self) -> str:
        return self.label.lower()


def has_speakers(lines: list[str]) -> bool:
    return bool(speakers.guess([start.key for start in _at_the_margin(_starts(lines))]))


def read_pasted(lines: list[str], corrected: Sides) -> Recording:
    starts = _at_the_margin(_starts(lines))
    guessed = speakers.guess([start.key for start in starts])
    sides = guessed | {label.lower(): side for label, side in corrected.items()}
    spoken = [start for start in starts if sides.get(start.key, "text") != "text"]
    if not spoken:
        raise LabError(
            "No line starts with a speaker, such as “User:” or “Assistant:”."
        )
    if not corrected:
        _check_both_sides(starts, guessed)
    builder = _from_heading(lines, starts, spoken[0].line)
    ends = [*(start.line for start in spoken[1:]), len(lines)]
    are_names = not guessed.keys() & speakers.KNOWN
    for start, end in zip(spoken, ends, strict=True):
        body = [lines[start.line][start.end :], *lines[start.line + 1 : end]]
        role: Role = "user" if sides[start.key] == "user" else "assistant"
        place, name = f"The message on line {start.line + 1}", start.label * are_names
        builder.add(place, role, "\n".join(map(str.rstrip, body)), name, start.when)
    spelled = {start.key: start.label for start in reversed(starts)}
    common = Counter(start.key for start in starts).most_common(speakers.MAX_LABELS)
    shown = [x for x in (*guessed, *dict(common), *sides) if x in spelled]
    return replace(
        builder.finish(), sides={spelled[x]: sides.get(x, "text") for x in shown}
    )


def _from_heading(lines: list[str], starts: list[_Start], first: int) -> Builder:
    """Before the first message there may be a title, and a system message."""
    setup = [x.line for x in starts if x.key == "system" and x.line < first]
    heading = [x.strip("# \t") for x in lines[: min([*setup, first])] if x.strip()]
    builder = Builder(heading[0][:120] if heading else "Pasted conversation")
    builder.skipped["lines between the title and the first message"] = len(heading[1:])
    builder.skipped[SETUP] = len(setup)
    return builder


def _at_the_margin(starts: list[_Start]) -> list[_Start]:
    """A label that is indented or quoted more than the speakers is inside a message."""
    margin = min((x.indent for x in starts if x.key in speakers.KNOWN), default=0)
    return [start for start in starts if start.indent <= margin + 1]


def _check_both_sides(starts: list[_Start], sides: Sides) -> None:
    if len(set(sides.values())) == 1:
        for other in starts:
            if (
                other.key not in (*sides, "system")
                and other.line
                and other.label[0].isupper()
            ):
                raise LabError(
                    f"Line {other.line + 1}: is “{other.label}” a speaker? Call the two "
                    "sides User and Assistant."
                )


def lines_of(data: bytes, start: int, end: int) -> list[str]:
    if data.count(b"\n") > MAX_LINES:
        raise LabError(f"The text is over the limit of {MAX_LINES:,} lines.")
    lines = re.compile(rb"[^\n]*\n?").finditer(data, start, end)
    return [line[0].decode().rstrip("\r\n") for line in lines if line[0]]


def _starts(lines: list[str]) -> list[_Start]:
    starts = []
    for i in _outside_code(lines):
        if not (found := _START.match(lines[i][:200].replace("\u00a0", " "))):
            continue
        start = _Start(
            i, found["label"], len(found["indent"]), found["when"], found.end()
        )
        stands_alone = found["heading"] or start.label.endswith(" said")
        if found["colon"] or (
            stands_alone and start.key in (*speakers.KNOWN, "system")
        ):
            starts.append(start)
    return starts


def _outside_code(lines: list[str]) -> Iterator[int]:
    """A label inside a block of code starts nothing.

    A fence that is never closed opens no block.
    """
    quoted, opened = set[int](), None
    for i, line in enumerate(lines):
        if line.count("```") % 2 and opened is not None and line.strip() == "```":
            quoted.update(range(opened + 1, i))
            opened = None
        elif line.count("```") % 2:
            opened = i
    return (i for i in range(len(lines)) if i not in quoted)
