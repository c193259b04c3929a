"""A list of messages, in OpenAI's shapes or in any of those in `dialects.py`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from memory.errors import LabError
from memory.imported import ImportedMessage
from memory.labs.replay import dialects, recording
from memory.labs.replay.dialects import Fields, fields_of, first_of, list_of
from memory.labs.replay.recording import NOT_TEXT, Builder, Recording
from memory.labs.replay.trees import Node, Tree, live_branch, other_branches
from memory.models.items import readable, text_of

OWN_LINES = "lines of a sub-agent, or of the tool itself"


@dataclass(frozen=True, slots=True)
class _Said:
    place: str
    message: ImportedMessage
    when: Any
    id: str
    reply: str  # The id of the model's reply, where a log has a line for each part.


def read_messages(
    title: str,
    placed: Iterable[tuple[str, Any]],
    questions: Any = None,
    last: object = None,
) -> Recording:
    """`placed` pairs each message with where it is, as in "Line 3".

    If they are a tree, `last` may be the id of the last one on screen.
    """
    builder, said, tree = Builder(title), list[_Said](), Tree()
    for place, raw in placed:
        item = dialects.unwrapped(fields_of(raw, place))
        when, id = first_of(item, dialects.WHEN), ""
        if item.keys() & dialects.PARENT and item.get("issidechain") is not True:
            id = str(first_of(item, dialects.ID))
            tree[id] = Node(str(first_of(item, dialects.PARENT)), when)
        reply = str(item.get("id") or "") if "uuid" in item else ""
        messages = _messages(place, item, builder)
        said += [_Said(place, message, when, id, reply) for message in messages]
    if any(node.parent in tree for node in tree.values()):
        live = _on_the_branch(said, _mended(tree), last)
        builder.skipped[other_branches(tree, last)] = len(said) - len(live)
        said = live
    results = (i for i, each in enumerate(said) if each.message.tool == "result")
    answered_at = {said[i].message.call_id: i for i in results}
    open_until = -1  # A turn cannot end between a tool call and its result.
    for i, each in enumerate(said):
        builder.add(each.place, each.message, each.when, joins=i < open_until)
        if each.message.tool == "call" and each.message.call_id:
            open_until = max(open_until, answered_at.get(each.message.call_id, -1))
    asked = enumerate(list_of(questions, '"questions"'), 1)
    return builder.finish(recording.read_question(number, raw) for number, raw in asked)


def _mended(tree: Tree) -> Tree:
    """A message whose parent was deleted follows the one before it.

    The first message's parent is missing too, and its edits share that.
    """
    root = next(x.parent for x in (*tree.values(), Node("")) if x.parent not in tree)
    return tree | {
        id: Node(before, tree[id].made)
        for before, id in pairwise(tree)
        if tree[id].parent != root and tree[id].parent not in tree
    }


def _on_the_branch(said: list[_Said], tree: Tree, last: object) -> list[_Said]:
    depths = {id: depth for depth, id in enumerate(live_branch(tree, last))}
    replies = {x.reply: depths[x.id] for x in said if x.reply and x.id in depths}
    kept, depth = [], -1
    for each in said:
        # Parallel calls and their results hang side by side, and all were sent.
        if each.id and each.id not in depths:
            parent = tree[each.id].parent
            if each.reply in replies:
                depths[each.id] = replies[each.reply]
            elif each.message.tool == "result" and parent in depths:
                depths[each.id] = depths[parent]
        if not each.id or each.id in depths:
            depth = depths.get(each.id, depth)
            kept.append((depth, each))
    return [each for _, each in sorted(kept, key=lambda pair: pair[0])]


def _messages(place: str, item: Fields, builder: Builder) -> Iterator[ImportedMessage]:
    role, kind = dialects.role_of(item), str(item.get("type") or "").lower()
    if role == "system":
        builder.skipped[recording.SETUP] += 1
    elif any(item.get(name) is True for name in dialects.NOT_THE_CHAT):
        builder.skipped[OWN_LINES] += 1
    elif role == "tool":
        yield _result(item, builder)
    elif role and not first_of(item, dialects.WORDS) and _has_output(item):
        for part in item["output"]:
            yield from _messages(place, fields_of(part, place), builder)
    elif role:
        yield from _spoken(place, item, role, builder)
    elif first_of(item, dialects.WHO[:-1]) in dialects.CALLERS:
        yield from _written_calls(first_of(item, dialects.WORDS))
    elif named := first_of(item, dialects.WHO[:-1]):
        roles = "It should be user, assistant, system or tool."
        raise LabError(f"{place} has the role “{str(named)[:40]}”. {roles}")
    elif tools := list(_tools(item, builder)):
        yield from tools
    elif kind in ("", "message") and item.keys() & dialects.WORDS:
        raise LabError(f'{place} has no "role".')
    else:
        builder.skipped[f"{kind[:40]} items" if kind else "lines with no message"] += 1


def _has_output(item: Fields) -> bool:
    """Open WebUI keeps a reply as the items of OpenAI's Responses API."""
    return isinstance(item.get("output"), list) and bool(item["output"])


def _spoken(
    place: str, item: Fields, role: str, builder: Builder
) -> Iterator[ImportedMessage]:
    """Its words, and any calls and results that are among its parts or beside them."""
    calls = [*list_of(item.get("tool_calls"), f"{place}: tool_calls")]
    calls += filter(None, [item.get("function_call")])
    if not (calls or item.keys() & dialects.WORDS):
        raise LabError(f'{place} has no "content".')
    parts = [*dialects.one_or_many(first_of(item, dialects.WORDS)), *_attached(item)]
    texts, tools, unread = list[str](), list[ImportedMessage](), 0
    for part in parts:
        fields = fields_of(part, place) if isinstance(part, dict) else {"text": part}
        if fields.get("type") in dialects.REASONING or fields.get("thought") is True:
            builder.skipped["pieces of reasoning"] += 1
        elif found := list(_tools(fields, builder)):
            tools += found
        elif fields.keys() & {"text", "refusal"}:
            texts.append(text_of(fields))
        else:
            unread += 1
    tools += [_call(fields_of(call, f"{place}: a tool call")) for call in calls]
    builder.skipped[NOT_TEXT] += unread
    text = "\n".join(filter(None, texts))
    if role == "user" and "uuid" in item and "sessionid" in item:
        text, count = dialects.PROGRAMS_OWN.subn("", text)
        builder.skipped[OWN_LINES] += count
        if count and not (text.strip() or tools):
            return
    if role == "user" and unread and not text.strip():
        text = recording.ATTACHMENT
    yield from (each for each in tools if role == "user")  # Results come before words.
    if text or not (tools or unread or len(texts) < len(parts)):
        name = str(item.get("name") or "")
        yield ImportedMessage("user" if role == "user" else "assistant", text, name)
    yield from (each for each in tools if role != "user")


def _attached(item: Fields) -> Iterator[Any]:
    """Claude.ai keeps long pasted text as an attachment."""
    for name in ("attachments", "files"):
        for each in item[name] if isinstance(item.get(name), list) else ():
            text = each.get("extracted_content") if isinstance(each, dict) else None
            yield text or {}


def _tools(item: Fields, builder: Builder) -> Iterator[ImportedMessage]:
    """An item or a part may be a call, a result, or a call with its own result."""
    kind = str(item.get("type") or "").lower()
    if call := first_of(item, ("functioncall", "function_call")):
        yield _call(fields_of(call, "A tool call"))
    elif result := first_of(item, ("functionresponse", "function_response")):
        yield _result(fields_of(result, "A tool's result"), builder)
    elif kind.endswith(("_output", "tool_result")):
        yield _result(item, builder)
    elif kind.endswith(("_call", "tool_use")):
        yield _call(item)
        if item.get("output") is not None:
            yield _result(item, builder)


def _written_calls(written: Any) -> Iterator[ImportedMessage]:
    """One call or a list of them, usually as JSON inside a string."""
    with suppress(ValueError, TypeError):
        written = json.loads(written)
    for call in dialects.one_or_many(written):
        is_named = isinstance(call, dict)
        yield _call(fields_of(call, "A tool call") if is_named else {"arguments": call})


def _call(call: Fields) -> ImportedMessage:
    what = fields_of(call.get("function") or call, "A tool call")
    arguments = first_of(what, dialects.ARGUMENTS) or ""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    name = what.get("name") or what.get("type") or "a tool"
    return readable({"name": name, "arguments": arguments, "call_id": _id(call)})


def _result(item: Fields, builder: Builder) -> ImportedMessage:
    output = first_of(item, (*dialects.RESULT, *dialects.WORDS))
    if isinstance(output, list):
        is_text = [not isinstance(part, dict) or "text" in part for part in output]
        builder.skipped[NOT_TEXT] += is_text.count(False)
    elif isinstance(output, dict):
        output = json.dumps(output, ensure_ascii=False)
    text = readable({"output": output}).text
    return ImportedMessage("assistant", text, "Tool", tool="result", call_id=_id(item))


def _id(item: Fields) -> str:
    return str(first_of(item, dialects.CALL_ID) or "")
