"""Text in which each message starts with who said it, as in "User:" and "Assistant:"."""

import re
from collections.abc import Iterator

from memory.errors import LabError
from memory.replay.recording import Builder, Recording, read_day
from memory.transcript import Role

_LABELS: dict[Role, tuple[str, ...]] = {
    "user": ("user", "human", "you said", "you", "me"),
    "assistant": ("assistant", "chatgpt said", "chatgpt", "ai", "bot"),
    "system": ("system",),
}
_START = re.compile(
    rf"(?i)[\s>]*(?:#+\s*)?[*_]*(?:\[(?P<when>[^\]]{{6,40}})\]\s*)?"
    rf"(?P<label>{'|'.join(label for labels in _LABELS.values() for label in labels)})[*_]*\s*[:：](?:\*\*|__)?\s*"
)


def has_speakers(text: str) -> bool:
    return any(start for _, _, start in _lines(text))


def read_pasted(text: str) -> Recording:
    lines = list(_lines(text))
    # If the file says "Assistant:", a line that starts with "AI:" is part of a message.
    seen = {start["label"].lower() for _, _, start in lines if start}
    roles = {next((label for label in labels if label in seen), ""): role for role, labels in _LABELS.items()}
    before: list[str] = []
    messages: list[tuple[int, Role, str | None, list[str]]] = []
    for number, line, start in lines:
        role = roles.get(start["label"].lower()) if start else None
        is_setup = role == "system" and not messages
        if (
            start
            and role
            and (is_setup or role != "system")
            and (not start["when"] or read_day(start["when"]))
        ):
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
            builder.skipped["system messages, as the lab sends its own instructions"] += 1
        else:
            builder.add(f"The message on line {number}", role, "\n".join(map(str.rstrip, body)), "", when)
    return builder.finish()


def _lines(text: str) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """A label inside a block of code starts nothing. A fence that is never closed opens no block."""
    lines = text.split("\n")
    fences = [i for i, line in enumerate(lines) if re.fullmatch(r"\s*(?:\w+:\s*)?```[\w+-]*\s*", line)]
    quoted = {i for start, end in zip(fences[::2], fences[1::2], strict=False) for i in range(start + 1, end)}
    for i, line in enumerate(lines):
        yield i + 1, line, None if i in quoted else _START.match(line[:200].replace("\u00a0", " "))
