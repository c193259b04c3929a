"""Reading the bodies that programs send to OpenAI's two routes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from memory.activities.program import given
from memory.activities.program.given import Messages
from memory.errors import LabError
from memory.transcript import Message

Route = Literal["responses", "chat/completions"]
_CAPS = ("max_output_tokens", "max_completion_tokens", "max_tokens")
_READ = {
    "model",
    "stream",
    "stream_options",
    "input",
    "instructions",
    "messages",
    *_CAPS,
}
# These only change how the words are chosen, so a program still works without them.
_SAMPLING = {
    *("temperature", "top_p", "seed", "frequency_penalty", "presence_penalty"),
    *("reasoning", "reasoning_effort", "verbosity"),
}
_BOOKKEEPING = {
    *("store", "user", "metadata", "service_tier", "safety_identifier", "include"),
    *("prompt_cache_key", "prompt_cache_retention", "parallel_tool_calls"),
}
# Each of these is taken only with a value that asks for nothing special.
_PLAIN: dict[str, tuple[Any, ...]] = {
    "n": (1,),
    "tool_choice": ("auto", "none"),
    "truncation": ("disabled",),
    "response_format": ({"type": "text"},),
    "modalities": (["text"],),
}
_TEXT_PARTS = ("input_text", "output_text", "text")
_WHY_NOT = dict.fromkeys(
    ("previous_response_id", "conversation"),
    " This server remembers nothing, so send the earlier messages yourself.",
)


class Unsupported(LabError):
    def __init__(self, what: str, parameter: str) -> None:
        super().__init__(
            f"Memory Lab does not support {what}.{_WHY_NOT.get(parameter, '')}"
        )
        self.parameter = parameter


@dataclass
class Wanted:
    route: Route
    messages: Messages = ()
    is_streamed: bool = False
    wants_usage: bool = False  # At the end of a stream of Chat Completions.
    max_tokens: int | None = None
    remarks: list[str] = field(default_factory=list)


def read(route: Route, body: object) -> Wanted:
    if not isinstance(body, dict):
        raise LabError("The body must be a JSON object.")
    fields = {
        name: value for name, value in body.items() if value not in (None, [], {})
    }
    wanted = Wanted(route, is_streamed=fields.get("stream") is True)
    _check_options(fields, wanted)

    name = "input" if route == "responses" else "messages"
    items = fields.get(name, [])
    if isinstance(items, str) and route == "responses":
        items = [{"role": "user", "content": items}]
    if not isinstance(items, list):
        raise LabError(f"“{name}” must be a list of messages.")
    messages = [_message(x, f"{name}[{n}]", wanted) for n, x in enumerate(items)]
    if instructions := fields.get("instructions"):
        messages.insert(0, Message("system", _text(instructions, "instructions")))
    wanted.messages = given.checked(messages)
    return wanted


def _check_options(fields: dict[str, Any], wanted: Wanted) -> None:
    for name, value in fields.items():
        is_known = name in _READ | _SAMPLING | _BOOKKEEPING
        is_plain = value is False or value in _PLAIN.get(name, ())
        if name == "text" and isinstance(value, dict):
            is_plain = value.get("format") in (None, {"type": "text"})
        if not (is_known or is_plain):
            raise Unsupported(f"“{name[:40]}” here", name[:40])

    for name in (name for name in _CAPS if name in fields):
        if type(cap := fields[name]) is not int or cap < 1:
            raise LabError(f"“{name}” must be a whole number above zero.")
        wanted.max_tokens = cap
    options = fields.get("stream_options")
    wanted.wants_usage = isinstance(options, dict) and bool(
        options.get("include_usage")
    )
    if unused := sorted(fields.keys() & _SAMPLING):
        wanted.remarks.append(f"This server does not use {', '.join(unused)}.")
    if "model" not in fields:
        wanted.remarks.append("OpenAI would refuse this request: it names no model.")


def _message(item: object, where: str, wanted: Wanted) -> Message:
    if not isinstance(item, dict):
        raise LabError(f'{where} must be an object with "role" and "content".')
    if (kind := item.get("type", "message")) != "message":
        raise Unsupported(f"an item of type “{str(kind)[:40]}”", where)
    if item.get("role") in ("tool", "function") or item.get("tool_calls"):
        raise Unsupported("tool calls", where)
    role, content = given.role_of(item.get("role"), where), item.get("content")
    if not isinstance(content, list):
        return Message(role, _text(content, f"The content of {where}"))

    right = "output_text" if role == "assistant" else "input_text"
    right = right if wanted.route == "responses" else "text"
    texts = []
    for part in content:
        kind = part.get("type") if isinstance(part, dict) else type(part).__name__
        if kind not in _TEXT_PARTS:
            raise Unsupported(f"content of type “{str(kind)[:40]}”", where)
        texts.append(_text(part.get("text"), f"The text of {where}"))
        refusal = (
            f"OpenAI would refuse this request. There, a part from the {role} must "
            f"have the type {right}, and not {kind}. A plain string works everywhere."
        )
        if kind != right and refusal not in wanted.remarks:
            wanted.remarks.append(refusal)
    return Message(role, "\n".join(texts))


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise LabError(f"{what} must be text.")
    return value
