"""My program as files that need only `openai` and `python-dotenv`."""

import re
from collections.abc import Sequence

from memory.activities.course.jupyter import as_notebook, as_text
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
# Now it is your turn. Type exit to stop.
try:
    while (typed := input("You: ")) != "exit":
        print("Assistant:", chat(typed))
except (EOFError, KeyboardInterrupt):
    print()"""


def as_python(cells: Sequence[Cell]) -> str:
    """If the cells define `chat`, the program ends by letting you talk to it."""
    parts = [_comment(HOW), ASK]
    parts += [
        x.text if x.is_python else _comment(x.text) for x in cells if x.text.strip()
    ]
    if any(x.is_python and re.search(r"(?m)^def chat\(", x.text) for x in cells):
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
