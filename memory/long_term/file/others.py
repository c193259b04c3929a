"""Memories as other products save them, turned into our records."""

from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]
LISTS = ("results", "memories", "entities", "relations")
OWN = (*LISTS, "count", "next", "previous")
_FROM, _TO = ("from", "source"), ("to", "target", "destination")  # The ends of a link.
_SPEAKERS = ("user", "assistant", "human", "gpt", "model")
# Letta, ChatGPT, LoCoMo and DeepSeek.
_OF_CHATS = ("llm_config", "current_node", "speaker_a", "fragments")


def listed(fields: Record) -> list[Any] | None:
    """The items of Mem0's export, or of the MCP memory server's whole graph."""
    lists = [fields[name] for name in LISTS if isinstance(fields.get(name), list)]
    items = [item for each in lists for item in each]
    if not items:
        return items if lists and len(lists) == len(fields) else None
    # One is enough, so that a damaged item is refused by its line.
    return items if any(map(is_foreign, items)) else None


def holds_a_chat(value: Any) -> bool:
    """Whether it is a chat's export or an agent's file, which keep messages."""
    if isinstance(value, list):
        return any(map(holds_a_chat, value))
    if not isinstance(value, dict):
        return False
    is_said = any(value.get(name) in _SPEAKERS for name in ("role", "from", "sender"))
    if is_said and value.keys() & {"content", "parts", "blocks", "text", "value"}:
        return True
    return bool(value.keys() & _OF_CHATS) or holds_a_chat([*value.values()])


def is_foreign(item: Any) -> bool:
    if not isinstance(item, dict) or "key" in item:
        return False
    is_mem0 = isinstance(item.get("memory"), str)
    is_mcp = isinstance(item.get("observations"), list) or "relationType" in item
    is_link = {"source", "relationship"} <= item.keys()
    return is_mem0 or is_mcp or is_link


def records(item: Record) -> Iterator[Record]:
    if isinstance(item.get("memory"), str):
        yield _of_mem0(item)
    elif isinstance(item.get("observations"), list):
        name, kind = item.get("name") or "Unnamed", item.get("entityType", "entity")
        if name == "default_user":  # As the server's own prompt calls whoever talks.
            kind = f"{kind}, the user in this chat"
        entity = f"{name} ({kind})"
        said = [f"{entity}: {each}" for each in item["observations"]]
        for value in said or [entity]:
            yield {"key": "memory", "value": value, "source": "mcp"}
    else:
        parts = (*_FROM, "relationType", "relationship", *_TO)
        link = " ".join(str(item[name]) for name in parts if name in item)
        yield {"key": "memory", "value": link.replace("_", " "), "source": "graph"}


def _of_mem0(item: Record) -> Record:
    """Its other fields are left out, or they would all be sent to the model."""
    return {
        "id": item.get("id"),
        "key": "memory",
        "value": item["memory"],
        "source": "mem0",
        "timestamp": item.get("updated_at") or item.get("created_at"),
        "expires": item.get("expiration_date"),
    }
