"""Homework: a chat with both kinds of memory. Fill in each TODO.

Check it with `pytest test_homework.py`, and talk to it with `python homework.py`.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dotenv import load_dotenv
from openai import OpenAI, OpenAIError

Turn = tuple[str, str]  # A question and its reply.
Memory = dict[str, str]
# Takes a request, and gives the model's reply.
Ask = Callable[[list[dict[str, str]]], str]

MAX_TURNS = 4
FOOD_WORDS = {"breakfast", "lunch", "dinner", "meal", "eat", "cook", "food", "recipe"}


def keep_recent(turns: list[Turn], max_turns: int) -> list[Turn]:
    """The last `max_turns` turns. Take care when that is zero."""
    raise NotImplementedError  # TODO


def learn(memory: Memory, text: str) -> None:
    """Store "diet" for "I am vegetarian" (or vegan), and "style" for "I like concise …"
    (or detailed).
    """
    raise NotImplementedError  # TODO


def forget(memory: Memory, text: str) -> bool:
    """If the text is "forget KEY", remove that key. Return whether it was."""
    raise NotImplementedError  # TODO


def relevant(memory: Memory, text: str) -> Memory:
    """The facts to send. The diet is sent only if the text has one of FOOD_WORDS."""
    raise NotImplementedError  # TODO


def save(memory: Memory, path: Path) -> None:
    """Write the memory to the file, as JSON."""
    raise NotImplementedError  # TODO


def compress(notes: str, leaving: list[Turn], ask: Ask) -> str:
    """Stretch: have the model fold the leaving turns into at most three lines of notes."""
    return notes  # TODO, if you like. As it is, old turns are simply dropped.


# Everything below here is finished.


def message(role: str, text: str) -> dict[str, str]:
    return {"type": "message", "role": role, "content": text}


class Chat:
    def __init__(self, ask: Ask, path: Path) -> None:
        self.ask, self.path, self.notes = ask, path, ""
        self.turns: list[Turn] = []

    def send(self, text: str) -> str:
        memory = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        if forget(memory, text):
            save(memory, self.path)
            return "(That is no longer in the file.)"
        learn(memory, text)

        window = keep_recent(self.turns, MAX_TURNS)
        if leaving := self.turns[: len(self.turns) - len(window)]:
            self.notes, self.turns = compress(self.notes, leaving, self.ask), window
        facts = json.dumps(relevant(memory, text))
        system = f"Be helpful.\nFacts about the user: {facts}\nEarlier: {self.notes}"
        request = [message("system", system)]
        for question, reply in window:
            request += [message("user", question), message("assistant", reply)]
        reply = self.ask([*request, message("user", text)])

        self.turns = [*window, (text, reply)]
        save(memory, self.path)
        return reply


def ask_openai(request: Any) -> str:
    client = OpenAI(api_key=os.getenv("OPENAI_API_KEY") or "none", timeout=60)
    model = os.getenv("MODEL", "gpt-5.4-mini")
    return client.responses.create(model=model, input=request, store=False).output_text


if __name__ == "__main__":
    load_dotenv()
    os.environ.setdefault("NO_PROXY", "localhost,127.0.0.1")  # For a local server.
    chat = Chat(ask_openai, Path("preferences.json"))
    while True:
        try:
            if (line := input("You: ").strip()) == "exit":
                break
            print("Assistant:", chat.send(line))
        except OpenAIError as error:
            print(f"No reply ({type(error).__name__}). Check your .env file.")
        except json.JSONDecodeError as error:
            print(f"{chat.path} is not valid JSON, so it was left as it is: {error}")
        except (EOFError, KeyboardInterrupt):
            break
