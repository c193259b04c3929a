"""A chat with long-term memory only: it keeps facts in memory.json, and sends no past
turns at all.

pip install openai python-dotenv
In a .env file, put the two lines from My program in Memory Lab, or your own
OPENAI_API_KEY. Type "exit" to stop.
Try "My name is Sam", stop the program, start it again, and ask for your name.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from dotenv import load_dotenv
from openai import OpenAI, OpenAIError

FILE = Path("memory.json")
RULES = {
    "name": r"my name is (?!not\b)(\w+)",
    "diet": r"i(?: am|['’]m) (?:a )?(vegetarian|vegan)",
    "style": r"i (?:like|prefer) (concise|detailed)",
}


def load() -> dict[str, str]:
    if not FILE.exists():
        return {}
    try:
        return dict(json.loads(FILE.read_bytes().strip() or "{}"))
    except (ValueError, TypeError) as error:  # Carrying on would overwrite the file.
        problem = f"{FILE} is not a JSON object, so it was left as it is: {error}"
        raise SystemExit(problem) from None


def learn(text: str) -> dict[str, str]:
    """A rule must match at the start, so "Do you think I am vegan?" teaches nothing."""
    facts = {}
    for key, pattern in RULES.items():
        if match := re.match(pattern, text.strip(), re.IGNORECASE):
            facts[key] = match[1]
    return facts


def main() -> None:
    load_dotenv()
    os.environ.setdefault("NO_PROXY", "localhost,127.0.0.1")  # For a local server.
    client = OpenAI(api_key=os.getenv("OPENAI_API_KEY") or "none", timeout=60)
    model = os.getenv("MODEL", "gpt-5.4-mini")

    while (question := input("You: ")) != "exit":
        # Read it each time, so that you can edit the file as you chat.
        facts = load() | learn(question)
        as_json = json.dumps(facts, indent=2, ensure_ascii=False)
        system = f"Be helpful. Facts about the user:\n{as_json}"
        request: Any = [
            {"type": "message", "role": "system", "content": system},
            {"type": "message", "role": "user", "content": question},
        ]
        try:
            response = client.responses.create(model=model, input=request, store=False)
        except OpenAIError as error:
            cause = type(error).__name__
            print(f"No reply ({cause}), so nothing was stored. Check your .env file.")
        else:
            print(f"Assistant: {response.output_text}")
            FILE.write_text(as_json, encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
