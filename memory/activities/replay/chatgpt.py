"""A ChatGPT export.

A conversation there is a tree, because each edit or retry starts a branch.
"""

import re
from typing import Any

from memory.activities.replay.recording import Builder, Recording, fields_of, list_of
from memory.errors import LabError


def read_chatgpt(title: str, conversation: dict[str, Any]) -> Recording:
    builder, mapping = Builder(title), conversation["mapping"]
    if not isinstance(mapping, dict):
        raise LabError('"mapping" should be an object with named fields.')
    nodes = {id: fields_of(node, f"The node “{id}”") for id, node in mapping.items()}
    path = _path(nodes, conversation.get("current_node"))
    builder.skipped["messages on other branches"] = sum(
        bool(n.get("message")) for id, n in nodes.items() if id not in path
    )
    for id in reversed(path):
        if raw := nodes[id].get("message"):
            _add(builder, f"The message “{id}”", raw)
    return builder.finish()


def _path(nodes: dict[str, dict[str, Any]], id: Any) -> dict[str, None]:
    """The branch that was on screen, from its end back to its start."""
    if not id:
        raise LabError(
            'It has no "current_node", so there is no telling which branch was kept.'
        )
    path: dict[str, None] = {}
    while id:
        if (id := str(id)) not in nodes or id in path:
            problem = "is its own ancestor" if id in path else 'is not in "mapping"'
            raise LabError(f"The node “{id[:60]}” {problem}.")
        path[id] = None
        id = nodes[id].get("parent")
    return path


def _add(builder: Builder, place: str, raw: Any) -> None:
    message = fields_of(raw, place)
    author, content, details = (
        fields_of(message.get(key) or {}, f"{place}: {key}")
        for key in ("author", "content", "metadata")
    )
    role = str(author.get("role")).strip().lower()
    kind = str(content.get("content_type") or "text").lower()
    for_a_tool = message.get("recipient") not in (None, "all")
    if (
        role not in ("user", "assistant")
        or for_a_tool
        or details.get("is_visually_hidden_from_conversation")
    ):
        builder.skipped["hidden messages"] += 1
        return
    parts = (
        list_of(content.get("parts"), f"{place}: parts")
        if kind in ("text", "multimodal_text")
        else [None]
    )
    # What was spoken aloud comes as a part with its own text.
    texts = [
        t
        for part in parts
        if isinstance(t := part.get("text") if isinstance(part, dict) else part, str)
    ]
    builder.skipped["parts that are not text"] += len(parts) - len(texts)
    builder.skipped["attachments"] += len(
        list_of(details.get("attachments"), f"{place}: attachments")
    )
    text = re.sub(
        "\ue200[^\ue201]{0,500}\ue201", "", "\n".join(texts)
    )  # The marks that became links to sources.
    if role == "user" and parts and not text.strip():
        text = "(An attachment.)"  # It still starts a turn.
    if text or not parts or texts:
        builder.add(
            place,
            "user" if role == "user" else "assistant",
            text,
            "",
            message.get("create_time"),
        )
