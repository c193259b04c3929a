"""Text in which each message starts with who said it, as in "User:" and "Assistant:".

A message has lines that only look like labels, as "Model: ThinkPad" does, and a reply
may hold a whole dialogue. So the speakers are the two labels that take turns. It is a
guess, which Replay shows and lets you correct.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import groupby

from memory.errors import LabError
from memory.imported import ImportedMessage
from memory.labs.replay.recording import SETUP, Builder, Recording, Side, Sides
from memory.text.words import ERASED
from memory.transcript import Role

MAX_LINES = 500_000
_LETTER = r"[\w.'\u0300-\u109f-]"  # \w has no accents, nor the vowel signs of Hindi.
_ERASED = re.escape(ERASED)  # A speaker's name can be erased like any other phrase.
_FIRST_WORD = rf"(?:{_ERASED}|[^\W\d_]{_LETTER}{{0,20}}?)"
_LABEL = rf"{_FIRST_WORD}(?: (?:{_ERASED}|{_LETTER}{{1,20}}?)){{0,2}}"
_START = re.compile(
    r"(?P<indent>[\s>]*)(?P<heading>#+\s*)?[*_]*(?:(?P<when>\[[^\]]*\d[^\]]*\]|"
    rf"\d[\d:/TZ. -]{{4,30}})\s*)?[*_]*(?P<label>{_LABEL})"
    r"[*_]*\s*(?:(?P<colon>[:：])(?:\*\*|__)?\s*|$)"
)
_APPS = ("chatgpt", "claude", "gemini", "copilot")
# These are seldom anything but a speaker.
SURE: dict[str, Side] = {
    **dict.fromkeys(("user", "human", "you said"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", *_APPS), "assistant"),
    **dict.fromkeys((f"{app} said" for app in _APPS), "assistant"),
}
KNOWN: dict[str, Side] = SURE | {
    **dict.fromkeys(("you", "me", "customer", "client", "caller", "visitor"), "user"),
    **dict.fromkeys(("model", "agent", "support", "operator", "chatbot"), "assistant"),
}
MAX_LABELS = 12  # Only so many of the commonest are tried, and shown.
ALIKE_FROM = 0.75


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
    return bool(_guess([start.key for start in _starts(lines)]))


def read_pasted(lines: list[str], corrected: Sides) -> Recording:
    starts = _starts(lines)
    guessed = _guess([start.key for start in starts])
    sides = guessed | {label.lower(): side for label, side in corrected.items()}
    spoken = [start for start in starts if sides.get(start.key, "text") != "text"]
    if not spoken:
        example = "such as “User:” or “Assistant:”"
        raise LabError(f"No line starts with a speaker, {example}.")
    if not corrected:
        _check_both_sides(starts, guessed)
    builder = _from_heading(lines, starts, spoken[0].line)
    ends = [*(start.line for start in spoken[1:]), len(lines)]
    are_names = not guessed.keys() & KNOWN
    for start, end in zip(spoken, ends, strict=True):
        body = [lines[start.line][start.end :], *lines[start.line + 1 : end]]
        role: Role = "user" if sides[start.key] == "user" else "assistant"
        name = start.label if are_names else ""
        message = ImportedMessage(role, "\n".join(map(str.rstrip, body)), name)
        builder.add(f"The message on line {start.line + 1}", message, start.when)
    spelled = {start.key: start.label for start in reversed(starts)}
    common = Counter(start.key for start in starts).most_common(MAX_LABELS)
    shown = [x for x in (*guessed, *dict(common), *sides) if x in spelled]
    taken = {spelled[key]: sides.get(key, "text") for key in shown}
    return replace(builder.finish(), sides=taken)


def _from_heading(lines: list[str], starts: list[_Start], first: int) -> Builder:
    """Before the first message there may be a title, and a system message."""
    setup = [x.line for x in starts if x.key == "system" and x.line < first]
    heading = [x.strip("# \t") for x in lines[: min([*setup, first])] if x.strip()]
    builder = Builder(heading[0][:120] if heading else "Pasted conversation")
    builder.skipped["lines between the title and the first message"] = len(heading[1:])
    builder.skipped[SETUP] = len(setup)
    return builder


def _check_both_sides(starts: list[_Start], sides: Sides) -> None:
    if len(set(sides.values())) != 1:
        return
    for other in starts:
        is_unknown = other.key not in (*sides, "system")
        if is_unknown and other.line and other.label[0].isupper():
            doubt = f"Line {other.line + 1}: is “{other.label}” a speaker?"
            raise LabError(f"{doubt} Call the two sides User and Assistant.")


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
        label, indent = found["label"], len(found["indent"])
        stands_alone = found["heading"] or label.endswith(" said")
        if found["colon"] or (stands_alone and label.lower() in (*KNOWN, "system")):
            starts.append(_Start(i, label, indent, found["when"], found.end()))
    # A label that is indented or quoted more than the speakers is inside a message.
    margin = min((start.indent for start in starts if start.key in KNOWN), default=0)
    return [start for start in starts if start.indent <= margin + 1]


def _outside_code(lines: list[str]) -> Iterator[int]:
    """A label in a block of code starts nothing. An unclosed fence opens no block."""
    quoted, opened = set[int](), None
    for i, line in enumerate(lines):
        if line.count("```") % 2 and opened is not None and line.strip() == "```":
            quoted.update(range(opened + 1, i))
            opened = None
        elif line.count("```") % 2:
            opened = i
    return (i for i in range(len(lines)) if i not in quoted)


def _guess(labels: list[str]) -> dict[str, Side]:
    """`labels` are in lower case, one for each line that has one.

    >>> _guess(["user", "model", "assistant", "user", "asistant"])
    {'user': 'user', 'assistant': 'assistant', 'asistant': 'assistant'}
    """
    counts = Counter(labels)
    sides = _two_speakers(labels, counts)
    unusual = [x for x in counts if x not in sides and (x in KNOWN or _alike(x, sides))]
    for label in unusual[:MAX_LABELS]:
        side = KNOWN.get(label) or sides[_alike(label, sides)]
        if _fills_gaps(label, side, labels, sides) or _takes_over(label, labels, sides):
            sides[label] = side
    return sides


def _two_speakers(labels: list[str], counts: Counter[str]) -> dict[str, Side]:
    known = [label for label in counts if label in KNOWN]
    repeated = [x for x, count in counts.most_common(MAX_LABELS) if count > 1]
    if not known:  # Two names, then. The first takes the user's side.
        names = [label for label in counts if label in repeated]
        others = [x for x in names[1:] if _changes(labels, names[0], x) > 2]
        best = max(others, key=lambda x: _changes(labels, names[0], x), default="")
        return {names[0]: "user", best: "assistant"} if best else {}
    # A heading may have a line such as "Model: GPT-5", before anyone speaks.
    likely = [x for x in known if x in SURE or counts[x] > 1]
    first = (likely or known)[0]
    other: Side = "assistant" if KNOWN[first] == "user" else "user"
    partners = [label for label in known if KNOWN[label] == other]
    unknown = [label for label in repeated if label not in KNOWN]
    partners += [label for label in unknown if _changes(labels, first, label) > 2]

    def merit(label: str) -> tuple[int, bool]:
        """A likely label counts double. Of equals, a sure one wins, then the first."""
        weight = 2 if label in likely else 1
        return weight * _changes(labels, first, label), label in SURE

    partner = max(partners, key=merit, default="")
    return {first: KNOWN[first]} | ({partner: other} if partner else {})


def _changes(labels: list[str], one: str, other: str) -> int:
    """How often the speaker would change, if these two were the speakers."""
    return sum(1 for _ in groupby(x for x in labels if x in (one, other))) - 1


def _alike(label: str, sides: Sides) -> str:
    """The speaker of whom this may be a typing mistake."""
    return "".join(get_close_matches(label, sides, 1, ALIKE_FROM))


def _fills_gaps(label: str, side: Side, labels: list[str], sides: Sides) -> bool:
    """Whether it always stands where that side's message would otherwise be missing."""
    spoken = (sides.get(x) for x in labels if x in sides or x == label)
    # As a rule, the user speaks first and the assistant last.
    order = ["assistant", *spoken, "user"]
    places = (i for i, each in enumerate(order) if each is None)
    return all(order[i - 1] == order[i + 1] not in (side, None) for i in places)


def _takes_over(label: str, labels: list[str], sides: Sides) -> bool:
    """Two chats may be pasted one after the other, each with its own labels."""
    first = labels.index(label)
    before = [sides[x] for x in labels[:first] if x in sides]
    after = [sides[x] for x in labels[first:] if x in sides]
    return label in SURE and SURE[label] not in before[-1:] + after
