"""What goes with the messages, for each of the two APIs."""

import json
from typing import Any

from memory.context import Context
from memory.extras import ANY_OBJECT


def json_format(context: Context, refused: set[str]) -> str:
    """The strictest way to ask for JSON that the server has not refused, if any."""
    if not (schema := context.extras.schema):
        return ""
    ways = ["json_object"] if schema == ANY_OBJECT else ["json_schema", "json_object"]
    return next((way for way in ways if way not in refused), "")


def for_responses(
    context: Context, model: str, max_tokens: int, form: str
) -> dict[str, Any]:
    options = {"model": model, "store": False, "stream": True}
    options["max_output_tokens"] = max_tokens
    if form:
        schema = _schema(context) if form == "json_schema" else {}
        options["text"] = {"format": {"type": form, **schema}}
    if context.extras.tools:
        options["tools"] = [{"type": "function", **tool} for tool in _tools(context)]
    return options


def for_chat(
    context: Context, model: str, max_tokens: int, form: str, host: str
) -> dict[str, Any]:
    """It has no `store`, which is off here unless asked for, and which some refuse."""
    options = {
        "model": model,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    # OpenAI's reasoning models take only the new name, and Ollama only the old.
    is_openai = host.endswith(("openai.com", "azure.com"))
    options["max_completion_tokens" if is_openai else "max_tokens"] = max_tokens
    if form:
        schema = {form: _schema(context)} if form == "json_schema" else {}
        options["response_format"] = {"type": form, **schema}
    if context.extras.tools:
        options["tools"] = [
            {"type": "function", "function": t} for t in _tools(context)
        ]
    return options | {"messages": None}


def _schema(context: Context) -> dict[str, Any]:
    return {
        "name": context.purpose,
        "strict": True,
        "schema": json.loads(context.extras.schema),
    }


def _tools(context: Context) -> list[dict[str, Any]]:
    return list(json.loads(context.extras.tools))
