"""Text in which each message starts with who said it, as in "User:" and
"Assistant:".
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory.activities.replay.recording import Builder, Recording
from memory.errors import LabError
from memory.transcript import Role

MAX_LINES = 500_000
_LABELS: dict[Role, tuple[str, ...]] = {
    "user": ("user", "human", "you said", "you", "me"),
    "assistant": (
        "assistant",
        "chatgpt said",
        "chatgpt",
        "claude",
        "gemini",
        "copilot",
        "ai",
        "bot",
    ),
    "system": ("system",),
}
_START = re.compile(
    r"(?i)(?P<indent>[\s>]*)(?P<heading>#+\s*)?[*_]*(?:(?P<when>\[[^\]]*\d[^\]]*\]|"
    r"\d[\d:/TZ. -]{4,30})\s*)?[*_]*"
    rf"(?P<label>{'|'.join(label for labels in _LABELS.values() for label in labels)})"
    r"[*_]*\s*(?:[:：](?:\*\*|__)?\s*|(?(heading)$|(?!)))"
)


def has_speakers(text: str) -> bool:
    return any(start for _, _, start in _lines(text))


def read_pasted(text: str) -> Recording:
    lines = list(_lines(text))
    # Each side has one label: its commonest, at the outer margin. A "user:" in a pasted
    # YAML file is not it.
    margin = min((len(start["indent"]) for _, _, start in lines if start), default=0)
    lines = [
        (n, line, start if start and len(start["indent"]) <= margin + 1 else None)
        for n, line, start in lines
    ]
    seen = Counter(start["label"].lower() for _, _, start in lines if start)
    roles = {
        max(labels, key=seen.__getitem__): role for role, labels in _LABELS.items()
    }
    _check_both_sides(text, {role for label, role in roles.items() if seen[label]})
    before: list[str] = []
    messages: list[tuple[int, Role, str | None, list[str]]] = []
    for number, line, start in lines:
        role = roles.get(start["label"].lower()) if start else None
        is_setup = role == "system" and not messages
        if start and role and (is_setup or role != "system"):
            messages.append((number, role, start["when"], [line[start.end() :]]))
        else:
            (messages[-1][3] if messages else before).append(line)
    if not messages:
        raise LabError("No line starts with “User:” or “Assistant:”.")
    heading = [line.strip("# \t") for line in before if line.strip()]
    builder = Builder(heading[0][:120] if heading else "Pasted conversation")
    builder.skipped["lines between the title and the first message"] = len(heading[1:])
    for number, role, when, body in messages:
        if role == "system":
            builder.skipped[
                "system messages, as the lab sends its own instructions"
            ] += 1
        else:
            builder.add(
                f"The message on line {number}",
                role,
                "\n".join(map(str.rstrip, body)),
                "",
                when,
            )
    return builder.finish()


def _check_both_sides(text: str, found: set[Role]) -> None:
    if len(found - {"system"}) == 1:
        known = {label for labels in _LABELS.values() for label in labels}
        for other in re.finditer(r"(?m)^\**([A-Z][\w -]{0,20}?)\**:", text):
            if other[1].lower() not in known and other.start() > 0:
                line = text.count("\n", 0, other.start()) + 1
                raise LabError(
                    f"Line {line}: is “{other[1]}” a speaker? Call the two sides User "
                    "and Assistant."
                )


def _lines(text: str) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """A label inside a block of code starts nothing.

    A fence that is never closed opens no block.
    """
    if text.count("\n") > MAX_LINES:
        raise LabError(f"The text is over the limit of {MAX_LINES:,} lines.")
    lines, opened = text.split("\n"), None
    quoted: set[int] = set()
    for i, line in enumerate(lines):
        if line.count("```") % 2 and opened is not None and line.strip() == "```":
            quoted.update(range(opened + 1, i))
            opened = None
        elif line.count("```") % 2:
            opened = i
    for i, line in enumerate(lines):
        yield (
            i + 1,
            line,
            None if i in quoted else _START.match(line[:200].replace("\u00a0", " ")),
        )
