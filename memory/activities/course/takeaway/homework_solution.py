"""One solution. The app hands out homework.py with these in place of its TODOs."""

import json
import re
from pathlib import Path

from .homework import FOOD_WORDS, Ask, Memory, Turn, message


def keep_recent(turns: list[Turn], max_turns: int) -> list[Turn]:
    """The last `max_turns` turns. Take care when that is zero."""
    return turns[max(0, len(turns) - max_turns) :]


def learn(memory: Memory, text: str) -> None:
    """Store "diet" for "I am vegetarian" (or vegan), and "style" for "I like concise …"
    (or detailed).
    """
    if match := re.match(r"i(?: am|['’]m) (vegetarian|vegan)\b", text.lower()):
        memory["diet"] = match[1]
    if match := re.match(r"i (?:like|prefer) (concise|detailed)\b", text.lower()):
        memory["style"] = match[1]


def forget(memory: Memory, text: str) -> bool:
    """If the text is "forget KEY", remove that key. Return whether it was."""
    if match := re.fullmatch(r"forget (\w+)\W*", text.lower()):
        memory.pop(match[1], None)
    return match is not None


def relevant(memory: Memory, text: str) -> Memory:
    """The facts to send. The diet is sent only if the text has one of FOOD_WORDS."""
    about_food = FOOD_WORDS & set(re.findall(r"\w+", text.lower()))
    return {key: value for key, value in memory.items() if key != "diet" or about_food}


def save(memory: Memory, path: Path) -> None:
    """Write the memory to the file, as JSON."""
    path.write_text(json.dumps(memory, indent=2), encoding="utf-8")


def compress(notes: str, leaving: list[Turn], ask: Ask) -> str:
    """Stretch: have the model fold the leaving turns into at most three lines of notes."""
    said = "\n".join(f"User: {asked}\nAssistant: {reply}" for asked, reply in leaving)
    order = "Sum up all of the above in two or three short bullet points."
    task = f"{notes}\n{said}\n\n{order}"
    lines = [line for line in ask([message("user", task)]).splitlines() if line.strip()]
    return "\n".join(lines[:3]) or notes
