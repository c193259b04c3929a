"""Text in which each message starts with who said it, as in "User:" and
"Assistant:".
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memory.activities.replay.openai_messages import SETUP
from memory.activities.replay.recording import Builder, Recording
from memory.errors import LabError
from memory.transcript import Role

MAX_LINES = 500_000
_APPS = ("chatgpt", "claude", "gemini", "copilot")
_LABELS: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "you said", "you", "me"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model", *_APPS), "assistant"),
    **dict.fromkeys((f"{app} said" for app in _APPS), "assistant"),
    "system": "system",
}
_START = re.compile(
    r"(?P<indent>[\s>]*)(?P<heading>#+\s*)?[*_]*(?:(?P<when>\[[^\]]*\d[^\]]*\]|"
    r"\d[\d:/TZ. -]{4,30})\s*)?[*_]*(?P<label>[^\W\d_][\w.'-]{0,20}?(?: [\w.'-]{1,20}?)?)"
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
    def role(self) -> Role | None:
        return _LABELS.get(self.label.lower())


def has_speakers(lines: list[str]) -> bool:
    starts = _starts(lines)
    return any(start.role for start in starts) or bool(_two_names(starts))


def read_pasted(lines: list[str]) -> Recording:
    starts = _starts(lines)
    names = {} if any(start.role for start in starts) else _two_names(starts)
    speakers = [s for s in starts if s.label in names] or _speakers(starts)
    if not speakers:
        raise LabError("No line starts with “User:” or “Assistant:”.")
    heading = [line.strip("# \t") for line in lines[: speakers[0].line] if line.strip()]
    builder = Builder(heading[0][:120] if heading else "Pasted conversation")
    builder.skipped["lines between the title and the first message"] = len(heading[1:])
    inside = sum(bool(start.role) for start in starts) - len(speakers) * (not names)
    labels = "labels that were read as part of a message, and not as a speaker"
    builder.skipped[labels] = inside
    ends = [*(start.line for start in speakers[1:]), len(lines)]
    for start, end in zip(speakers, ends, strict=True):
        body = [lines[start.line][start.end :], *lines[start.line + 1 : end]]
        role = names.get(start.label) or start.role or "user"
        if role == "system":
            builder.skipped[SETUP] += 1
            continue
        place, name = f"The message on line {start.line + 1}", start.label * bool(names)
        builder.add(place, role, "\n".join(map(str.rstrip, body)), name, start.when)
    return builder.finish()


def _speakers(starts: list[_Start]) -> list[_Start]:
    """Each side's label is the first that it uses at the outer margin.

    Another label is part of a message, as in a reply that drafts a dialogue. But if the
    side's own label never comes again, the text has changed its labels.
    """
    margin = min((start.indent for start in starts if start.role), default=0)
    outer = [start for start in starts if start.indent <= margin + 1]
    known = [start for start in outer if start.role]
    _check_both_sides(outer)
    last_line = {start.label.lower(): start.line for start in known}
    labels: dict[Role | None, str] = {}
    speakers: list[_Start] = []
    for start in known:
        label = start.label.lower()
        usual = labels.setdefault(start.role, label)
        is_due = bool(speakers) and speakers[-1].role != start.role
        if start.role == "system":
            speakers += [] if speakers else [start]
        elif label == usual or (is_due and last_line[usual] < start.line):
            speakers.append(start)
    return speakers


def _two_names(starts: list[_Start]) -> dict[str, Role]:
    """Two people who each speak at least twice. The first takes the user's side."""
    seen = Counter(s.label for s in starts if s.label[0].isupper() and not s.indent)
    repeated = [label for label in seen if seen[label] > 1]
    return {repeated[0]: "user", repeated[1]: "assistant"} if len(repeated) == 2 else {}


def _check_both_sides(starts: list[_Start]) -> None:
    if len({start.role for start in starts} - {"system", None}) == 1:
        for other in starts:
            if not other.role and other.line and other.label[0].isupper():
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
        if found["colon"] or (start.role and stands_alone):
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
