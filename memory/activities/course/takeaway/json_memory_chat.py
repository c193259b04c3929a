"""A chat with long-term memory only: it keeps facts in memory.json, and sends no past
turns at all.

pip install openai python-dotenv
Put OPENAI_API_KEY, or OPENAI_BASE_URL and MODEL, in a .env file. Type "exit" to stop.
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
    try:
        return (
            dict(json.loads(FILE.read_bytes().strip() or "{}")) if FILE.exists() else {}
        )
    except (ValueError, TypeError) as error:  # Carrying on would overwrite the file.
        raise SystemExit(
            f"{FILE} is not a JSON object, so it was left as it is: {error}"
        ) from None


def learn(text: str) -> dict[str, str]:
    """A rule must match at the start, so "Do you think I am vegan?" teaches nothing."""
    matches = {
        key: re.match(pattern, text.strip(), re.IGNORECASE)
        for key, pattern in RULES.items()
    }
    return {key: match[1] for key, match in matches.items() if match}


def main() -> None:
    load_dotenv()
    os.environ.setdefault("NO_PROXY", "localhost,127.0.0.1")  # For a local server.
    client = OpenAI(api_key=os.getenv("OPENAI_API_KEY") or "none", timeout=60)

    while (question := input("You: ")) != "exit":
        # Read it each time, so that you can edit the file as you chat.
        facts = load() | learn(question)
        as_json = json.dumps(facts, indent=2, ensure_ascii=False)
        request: Any = [
            {
                "type": "message",
                "role": "system",
                "content": f"Be helpful. Facts about the user:\n{as_json}",
            },
            {"type": "message", "role": "user", "content": question},
        ]
        try:
            response = client.responses.create(
                model=os.getenv("MODEL", "gpt-5.4-mini"), input=request, store=False
            )
        except OpenAIError as error:
            print(
                f"No reply ({type(error).__name__}), so nothing was stored. Check "
                "your .env file."
            )
        else:
            print(f"Assistant: {response.output_text}")
            FILE.write_text(as_json, encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
