"""Most logs are a list of messages under other names. These are the names."""

import re
from typing import Any

from memory.errors import LabError

Fields = dict[str, Any]

# The field of a conversation that holds its messages.
LISTS = (
    "messages",  # OpenAI, Anthropic, Open WebUI
    "input",  # OpenAI's Responses
    "chat_messages",  # Claude.ai
    "conversations",  # ShareGPT
    "contents",  # Gemini
    "conversation",
    "history",
)
# A field that wraps a whole conversation, and one that wraps a single message.
AROUND_A_CHAT = ("request", "body", "chat")
AROUND_A_MESSAGE = ("message", "data", "kwargs")  # Claude Code, and LangChain twice.

WHO = ("role", "sender", "from", "author", "type")
ROLES: dict[str, str] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "gpt", "chatgpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
}
WORDS = ("content", "parts", "text", "value", "mes", "refusal", "message")
WHEN = ("time", "timestamp", "created_at", "create_time", "date", "send_date")
SETUP = ("system", "instructions", "systeminstruction", "system_instruction")

# In a tree: a message's id, its parent's, and the id of the last message on screen.
ID = ("uuid", "messageid", "message_id", "id")
PARENT = (
    *("parent_message_uuid", "parentuuid", "logicalparentuuid"),
    *("parentid", "parent_id", "parentmessageid", "parent_message_id", "parent"),
)
LEAF = ("current_leaf_message_uuid", "currentid", "current_node")

# Within a message: where a tool's call and its result keep their parts.
ARGUMENTS = ("arguments", "input", "args", "action")
RESULT = ("output", "content", "response")
CALLERS = ("function_call", "tool_call")  # ShareGPT has these as speakers.
CALL_ID = ("call_id", "tool_call_id", "tool_use_id", "id")
REASONING = ("thinking", "redacted_thinking", "reasoning")
# Lines that a tool writes into its log for itself.
NOT_THE_CHAT = ("issidechain", "ismeta", "is_system")
# Claude Code also writes such lines as the user's, between tags.
PROGRAMS_OWN = re.compile(
    r"<((?:local-)?command-\w+|bash-\w+|ide_\w+|system-reminder|task-notification|"
    r"user-prompt-submit-hook)>.*?(?:</\1>|\Z)",
    re.DOTALL,
)


def fields_of(value: Any, place: str) -> Fields:
    """An object's fields, whatever the letter case of their names."""
    if not isinstance(value, dict):
        wanted = "an object with named fields"
        raise LabError(f"{place} should be {wanted}, and it is {str(value)[:40]!r}.")
    return {str(name).strip().lower(): item for name, item in value.items()}


def list_of(value: Any, place: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise LabError(f"{place} should be a list.")
    return value or []


def one_or_many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def first_of(item: Fields, names: tuple[str, ...]) -> Any:
    return next((item[n] for n in names if item.get(n) not in (None, "", [])), None)


def unwrapped(item: Fields) -> Fields:
    for name in AROUND_A_MESSAGE:
        if isinstance(item.get(name), dict):
            outer = {key: value for key, value in item.items() if key != name}
            return outer | fields_of(item[name], name)
    return item


def role_of(item: Fields) -> str:
    if isinstance(item.get("is_user"), bool):  # SillyTavern
        return "user" if item["is_user"] else "assistant"
    names = (str(item.get(field) or "").strip().lower() for field in WHO)
    return next(filter(None, map(ROLES.get, names)), "")


def is_a_message(item: Fields) -> bool:
    return bool(role_of(unwrapped(item)) or item.keys() & {"role", "call_id"})
