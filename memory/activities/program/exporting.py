"""My program as files that need only `openai` and `python-dotenv`."""

import re
from collections.abc import Sequence

from memory.activities.course.jupyter import as_notebook, as_text
from memory.activities.program import examples
from memory.activities.program.notebook import Cell

HOW = """\
pip install openai python-dotenv
Put the two lines from My program in a file called .env, in the same folder."""
ASK = '''\
import os

from dotenv import load_dotenv
from openai import OpenAI

load_dotenv(".env", override=True)
os.environ.setdefault("NO_PROXY", "localhost,127.0.0.1")  # For a local server.
client = OpenAI()


def ask(request):
    """Send a list of messages to the model, and return its reply."""
    model = os.getenv("MODEL", "gpt-5.4-mini")
    completion = client.chat.completions.create(model=model, messages=request)
    return completion.choices[0].message.content.strip()'''
LOOP = """\
print("Type a message, or exit to stop.")
try:
    while (typed := input("You: ").strip()) not in ("exit", "quit"):
        if typed:
            print("Assistant:", chat(typed))
except (EOFError, KeyboardInterrupt):
    print()"""


def as_python(cells: Sequence[Cell]) -> str:
    """If the cells define `chat`, the program goes straight to letting you talk to it."""
    cells = [cell for cell in cells if cell.text.strip()]
    sources = [cell.text for cell in cells if cell.is_python]
    is_a_chat = any(re.search(r"(?m)^def chat\(", source) for source in sources)
    python = iter(examples.switched_off(sources) if is_a_chat else sources)

    parts = [_comment(HOW), ASK, *([examples.SWITCH] if is_a_chat else [])]
    parts += [next(python) if cell.is_python else _comment(cell.text) for cell in cells]
    if is_a_chat:
        parts.append(LOOP)
    return "\n\n\n".join(part.strip("\n") for part in parts) + "\n"


def as_jupyter(cells: Sequence[Cell]) -> str:
    parts = [("code", f"{_comment(HOW)}\n{ASK}")]
    for cell in cells:
        parts.append(
            ("code", cell.text) if cell.is_python else ("markdown", as_text(cell.text))
        )
    return as_notebook(parts)


def _comment(text: str) -> str:
    lines = (line.lstrip("# ") for line in text.replace("\0", "").splitlines())
    return "\n".join(f"# {line}".rstrip() for line in lines)
