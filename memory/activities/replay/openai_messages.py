"""Messages in the shapes of OpenAI's two APIs: Chat Completions and Responses."""

import json
from typing import Any

from memory.activities.replay.recording import (
    Builder,
    Question,
    Recording,
    fields_of,
    list_of,
    tidy,
)
from memory.errors import LabError
from memory.models.items import readable, text_of

_USER, _ASSISTANT = ("user", "human"), ("assistant", "ai", "model", "bot")
_RESULTS, _SETUP = ("tool", "function"), ("system", "developer")
_CONTENT = ("content", "text", "refusal")


def read_messages(
    title: str, placed: list[tuple[str, Any]], questions: Any = None
) -> Recording:
    """`placed` pairs each message with where it is, as in "Line 3"."""
    builder = Builder(title)
    items = [(place, fields_of(raw, place)) for place, raw in placed]
    answered_at = {
        _result_id(item): i for i, (_, item) in enumerate(items) if _result_id(item)
    }
    open_until = -1  # A turn cannot end between a tool call and its result.
    for i, (place, item) in enumerate(items):
        calls = _calls(place, item)
        _add_words(builder, place, item, has_calls=bool(calls), joins=i < open_until)
        for call in calls:
            what = fields_of(call.get("function") or call, f"{place}: a tool call")
            said = readable(
                {
                    "name": what.get("name", "a tool"),
                    "arguments": what.get("arguments", ""),
                }
            )
            builder.add(place, "assistant", said.text, "", _when(item))
            open_until = max(
                open_until,
                answered_at.get(str(call.get("call_id") or call.get("id")), -1),
            )
    return builder.finish(
        _question(n, raw) for n, raw in enumerate(list_of(questions, '"questions"'), 1)
    )


def _add_words(
    builder: Builder, place: str, item: dict[str, Any], *, has_calls: bool, joins: bool
) -> None:
    """All of an item but its tool calls."""
    role, kind = _role_and_kind(item)
    if role in _SETUP:
        builder.skipped["system messages, as the lab sends its own instructions"] += 1
    elif role in _RESULTS or (not role and kind.endswith("_output")):
        output = item.get("content", item.get("output"))
        result = (
            json.dumps(output, ensure_ascii=False)
            if isinstance(output, dict)
            else _text(output, builder)
        )
        builder.add(place, "assistant", f"(Tool result: {result})", "Tool", _when(item))
    elif role in (*_USER, *_ASSISTANT):
        if not (has_calls or item.keys() & _CONTENT):
            raise LabError(f'{place} has no "content".')
        content = next(
            (item[key] for key in _CONTENT if item.get(key) is not None), None
        )
        if (text := _text(content, builder)) or not has_calls:
            name = str(item.get("name") or "")
            builder.add(
                place,
                "user" if role in _USER else "assistant",
                text,
                name,
                _when(item),
                joins=joins,
            )
    elif role:
        raise LabError(
            f"{place} has the role “{role[:40]}”. It should be user, assistant, "
            "system or tool."
        )
    elif not has_calls:
        if kind in ("", "message"):
            raise LabError(f'{place} has no "role".')
        builder.skipped[f"{kind[:40]} items"] += 1


def _calls(place: str, item: dict[str, Any]) -> list[dict[str, Any]]:
    """In Responses a call is an item. In Chat Completions it is part of a message."""
    role, kind = _role_and_kind(item)
    if not role and kind.endswith("_call"):
        return [item]
    calls = [
        *list_of(item.get("tool_calls"), f"{place}: tool_calls"),
        *filter(None, [item.get("function_call")]),
    ]
    return [fields_of(call, f"{place}: a tool call") for call in calls]


def _role_and_kind(item: dict[str, Any]) -> tuple[str, str]:
    return str(item.get("role") or "").strip().lower(), str(
        item.get("type") or ""
    ).lower()


def _when(item: dict[str, Any]) -> Any:
    return next(
        filter(
            None,
            map(item.get, ("time", "timestamp", "created_at", "create_time", "date")),
        ),
        None,
    )


def _result_id(item: dict[str, Any]) -> str:
    return str(
        item.get("tool_call_id") or ("output" in item and item.get("call_id")) or ""
    )


def _text(content: Any, builder: Builder) -> str:
    parts = content if isinstance(content, list) else [content]
    parts = [fields_of(part, "") if isinstance(part, dict) else part for part in parts]
    textual = [
        p for p in parts if not isinstance(p, dict) or p.keys() & {"text", "refusal"}
    ]
    builder.skipped["parts that are not text"] += len(parts) - len(textual)
    return text_of(textual)


def _question(number: int, raw: Any) -> Question:
    fields = fields_of(
        {"question": raw} if isinstance(raw, str) else raw, f"Question {number}"
    )
    if not (text := tidy(fields.get("question"))):
        raise LabError(f'Question {number} has no "question".')
    given = fields.get("phrase", fields.get("evidence"))
    phrases = filter(None, map(tidy, given if isinstance(given, list) else [given]))
    return Question(text, tuple(phrases), tidy(fields.get("answer")))
