"""OpenAI's input items (messages, tool calls, their results, reasoning), as turns."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from memory.imported import ImportedMessage
from memory.transcript import Role

Item = Mapping[str, Any]


def group_turns(items: Sequence[Item]) -> list[list[Item]]:
    """A user message starts a turn, unless it falls between a tool call and its result.

    >>> user, call = {"role": "user"}, {"call_id": "1"}
    >>> [len(turn) for turn in group_turns([user, call, user, call, user])]
    [4, 1]
    """
    starts: list[int] = []
    called_at: dict[str, int] = {}
    for i, item in enumerate(items):
        if item.get("role") == "user":
            # Whatever comes before the first message goes with it.
            starts.append(i if starts else 0)
        elif id := item.get("call_id"):
            # Some servers use an id again in a later turn, so a call pairs only with
            # the next result.
            if str(item.get("type")).endswith("_call") or id not in called_at:
                called_at[id] = i
            else:
                opened = called_at.pop(id)
                while starts and starts[-1] > opened:
                    starts.pop()
    bounds = [*(starts or [0]), len(items)] if items else []
    return [list(items[start:end]) for start, end in pairwise(bounds)]


def readable(item: Item) -> ImportedMessage:
    """The item in words, for counting and summarizing."""
    kind, id = str(item.get("type", "item")), str(item.get("call_id") or "")
    if "role" in item:
        role: Role = "user" if item["role"] == "user" else "assistant"
        return ImportedMessage(role, text_of(item.get("content")))
    if "output" in item:
        words = f"(Tool result: {text_of(item['output'])})"
        return ImportedMessage("assistant", words, tool="result", call_id=id)
    if "arguments" in item:
        words = f"(Called {item.get('name', 'a tool')} with {item['arguments']})"
        return ImportedMessage("assistant", words, tool="call", call_id=id)
    return ImportedMessage(
        "assistant", f"({kind})", tool="call" if id else "", call_id=id
    )


def text_of(content: Any) -> str:
    """Content is a string, or a list of parts of which some are text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, Mapping):
        return text_of(content.get("text") or content.get("refusal"))
    return "" if content is None else str(content)
