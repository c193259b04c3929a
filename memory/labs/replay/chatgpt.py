"""A ChatGPT export."""

import json
import re
from contextlib import suppress
from typing import Any

from memory.errors import LabError
from memory.imported import ImportedMessage
from memory.labs.replay.dialects import Fields, fields_of, list_of
from memory.labs.replay.recording import ATTACHMENT, NOT_TEXT, Builder, Recording
from memory.labs.replay.trees import Node, live_branch, other_branches

# What the app drew as a name, a link, a source or a widget, in its two notations.
_MARK = re.compile(
    "\ue200([^\ue200\ue201]*)\ue201|【[^【】†]{0,40}†[^【】]{0,200}】|[\ue200-\ue206]"
)


def is_from_chatgpt(conversation: Fields) -> bool:
    """Other apps have a "mapping" too, but its messages have no "author"."""
    if not isinstance(mapping := conversation.get("mapping"), dict):
        return "mapping" in conversation
    nodes = (fields_of(x, "A node") for x in mapping.values() if isinstance(x, dict))
    said = [x["message"] for x in nodes if isinstance(x.get("message"), dict)]
    return not said or any("author" in fields_of(each, "A message") for each in said)


def read_chatgpt(title: str, conversation: Fields) -> Recording:
    builder, mapping = Builder(title), conversation["mapping"]
    if not isinstance(mapping, dict):
        raise LabError('"mapping" should be an object with named fields.')
    nodes = {id: fields_of(node, f"The node “{id}”") for id, node in mapping.items()}
    last = conversation.get("current_node")
    tree = {id: Node(str(x.get("parent")), _made(x)) for id, x in nodes.items()}
    path = live_branch(tree, last)
    others = sum(bool(nodes[id].get("message")) for id in nodes.keys() - set(path))
    builder.skipped[other_branches(tree, last)] = others
    for id in path:
        if raw := nodes[id].get("message"):
            _add(builder, f"The message “{id}”", raw)
    return builder.finish()


def _made(node: Fields) -> Any:
    message = node.get("message")
    return message.get("create_time") if isinstance(message, dict) else None


def _add(builder: Builder, place: str, raw: Any) -> None:
    message = fields_of(raw, place)
    author = fields_of(message.get("author") or {}, f"{place}: author")
    content = fields_of(message.get("content") or {}, f"{place}: content")
    details = fields_of(message.get("metadata") or {}, f"{place}: metadata")
    role, when = str(author.get("role")).strip().lower(), message.get("create_time")
    if canvas := _canvas(message, content):
        builder.add(place, ImportedMessage("assistant", canvas), when)
        return
    for_a_tool = message.get("recipient") not in (None, "all")
    is_hidden = details.get("is_visually_hidden_from_conversation")
    if role not in ("user", "assistant") or for_a_tool or is_hidden:
        builder.skipped["hidden messages"] += 1
        return
    kind = str(content.get("content_type") or "text").lower()
    parts: list[Any] = [None]
    if kind in ("text", "multimodal_text"):
        parts = list_of(content.get("parts"), f"{place}: parts")
    # What was spoken aloud comes as a part with its own text.
    inner = [part.get("text") if isinstance(part, dict) else part for part in parts]
    texts = [each for each in inner if isinstance(each, str)]
    attachments = list_of(details.get("attachments"), f"{place}: attachments")
    builder.skipped[NOT_TEXT] += len(parts) - len(texts)
    builder.skipped["attachments"] += len(attachments)
    text = _MARK.sub(_shown, "\n".join(texts))
    if role == "user" and parts and not text.strip():
        text = ATTACHMENT
    if text or not parts or texts:
        said = ImportedMessage("user" if role == "user" else "assistant", text)
        builder.add(place, said, when)


def _shown(mark: re.Match[str]) -> str:
    """The words that a mark stood for in the sentence, if any."""
    kind, _, rest = str(mark[1] or "").partition("\ue202")
    first = rest.partition("\ue202")[0]
    if kind in ("url", "link_title", "video"):
        return first
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if kind.endswith("entity") or kind == "product":
            return str(json.loads(first)[1])
    return ""


def _canvas(message: Fields, content: Fields) -> str:
    """A canvas is written through a tool, but the user read it as part of the reply."""
    if not str(message.get("recipient")).startswith("canmore."):
        return ""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        call = json.loads(content.get("text") or content["parts"][0])
        changes = [each["replacement"] for each in call.get("updates", ())]
        return str(call.get("content") or "\n".join(changes))
    return ""
