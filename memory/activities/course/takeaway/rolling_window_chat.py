"""A chat with short-term memory: it sends the last few turns, and forgets the rest.

pip install openai python-dotenv
In a .env file, put the two lines from My program in Memory Lab, or your own
OPENAI_API_KEY. Type "exit" to stop.
"""

import os
from typing import Any

from dotenv import load_dotenv
from openai import OpenAI, OpenAIError

MAX_TURNS = 3


def message(role: str, text: str) -> Any:
    return {"type": "message", "role": role, "content": text}


def main() -> None:
    load_dotenv()
    os.environ.setdefault("NO_PROXY", "localhost,127.0.0.1")  # For a local server.
    client = OpenAI(api_key=os.getenv("OPENAI_API_KEY") or "none", timeout=60)
    model = os.getenv("MODEL", "gpt-5.4-mini")
    turns: list[tuple[str, str]] = []  # Every question and its reply, oldest first.

    while (question := input("You: ")) != "exit":
        # The model sees this list and nothing else.
        request = [message("system", "You are a helpful assistant.")]
        for asked, answered in turns[max(0, len(turns) - MAX_TURNS) :]:
            request += [message("user", asked), message("assistant", answered)]
        request.append(message("user", question))

        try:
            response = client.responses.create(model=model, input=request, store=False)
        except OpenAIError as error:
            cause = type(error).__name__
            print(f"No reply ({cause}). Check your .env file, and try again.")
            continue
        print(f"Assistant: {response.output_text}")
        # Only now, so that a failure leaves no half turn.
        turns.append((question, response.output_text))


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print()
