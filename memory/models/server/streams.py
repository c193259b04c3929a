"""Reading an answer as it comes, from either API.

The SDK raises nothing when a stream fails or stops short, so we watch for its end.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from memory.errors import Billed, LabError
from memory.models.openai_errors import NOT_A_STREAM, explain, explain_stop
from memory.models.responder import Answer, OnText, Usage
from memory.text.thinking import may_be_thinking, without_thinking

CUT_OFF = (
    "The answer was cut off before it finished. Check the connection and try again."
)

_REASONING = ("response.reasoning_text.delta", "response.reasoning_summary_text.delta")


class OutOfRoom(Billed):
    """The answer stopped at its cap."""


@dataclass
class Received:
    """What has come so far. Only the reply itself goes on to `on_text`."""

    on_text: OnText
    model: str
    text: str = ""
    aside: str = ""  # Reasoning and commentary.
    refusal: str = ""
    calls: list[dict[str, str]] = field(default_factory=list)
    last_call_at: dict[int | None, dict[str, str]] = field(default_factory=dict)
    usage: Usage | None = None
    _is_showing: bool = False

    def add(self, piece: str) -> None:
        self.text += piece
        if not self._is_showing:
            self._is_showing = not may_be_thinking(self.text)
            piece = without_thinking(self.text)[0] if self._is_showing else ""
        self.on_text(piece)

    def failure(self, message: str) -> LabError:
        if usage := self.usage:
            return Billed(message, usage.input_tokens, usage.output_tokens)
        return LabError(message)

    def stop(self, reason: str) -> LabError:
        if reason not in ("length", "max_output_tokens"):
            return self.failure(explain_stop(reason))
        usage = self.usage or Usage(0, 0)
        return OutOfRoom(explain_stop(reason), usage.input_tokens, usage.output_tokens)

    def answer(self, *, of_tools: bool) -> Answer:
        """With tools on offer, the answer is the calls that were made, as JSON."""
        if self.refusal:
            message = f"The model refused: “{self.refusal}” Reword the message."
            raise self.failure(message)
        text, thinking = without_thinking(self.text)
        aside = [self.aside, thinking]
        if of_tools:
            calls = list(map(_parsed, self.calls))
            aside.append(text)
            text = json.dumps({"calls": calls}, ensure_ascii=False)
        reasoning = "\n".join(filter(None, aside))
        return Answer(_valid(text), self.usage, reasoning=_valid(reasoning))


def read_responses(events: Iterable[Any], received: Received) -> None:
    commentary, started = set[int](), False
    for event in events:
        started = True
        received.on_text("")  # A chance to stop, even while it only reasons.
        match event.type:
            case "response.output_item.added" if _is_commentary(event.item):
                commentary.add(event.output_index)
            case "response.output_text.delta":
                if getattr(event, "output_index", None) not in commentary:
                    received.add(event.delta)
            case kind if kind in _REASONING:
                received.aside += event.delta
            case "response.refusal.delta":
                received.refusal += event.delta
            case "error":
                code, message = event.code or "", event.message or ""
                raise LabError(explain(None, code, message, received.model))
            case "response.completed" | "response.incomplete" | "response.failed":
                _end(event.type, event.response, received)
                return
    raise LabError(CUT_OFF if started else NOT_A_STREAM)


def read_chat(chunks: Iterable[Any], received: Received) -> None:
    reason, started = None, False
    for chunk in chunks:
        started = True
        if usage := chunk.usage:
            details = usage.prompt_tokens_details
            # Gemini counts its thinking in the total alone.
            rest = (usage.total_tokens or 0) - (usage.prompt_tokens or 0)
            written = max(usage.completion_tokens or 0, rest)
            received.usage = reported(usage.prompt_tokens, written, details)
        for choice in (chunk.choices or [])[:1]:
            reason = choice.finish_reason or reason
            if choice.delta:
                _take_delta(choice.delta, received)
    if not reason:
        raise received.failure(CUT_OFF if started else NOT_A_STREAM)
    if reason in ("length", "content_filter", "error"):
        raise received.stop(reason)


def reported(input_tokens: int, output_tokens: int, details: Any) -> Usage | None:
    cached = getattr(details, "cached_tokens", None)
    return Usage(input_tokens, output_tokens or 0, cached) if input_tokens else None


def _take_delta(delta: Any, received: Received) -> None:
    received.add(delta.content or "")
    received.refusal += delta.refusal or ""
    reasoning = getattr(delta, "reasoning_content", "")  # Some servers send both.
    received.aside += reasoning or getattr(delta, "reasoning", "") or ""
    for part in delta.tool_calls or ():
        # A name starts a call. The index cannot, because Gemini gives all the same one.
        if name := getattr(part.function, "name", ""):
            received.calls.append({"name": name, "arguments": ""})
            received.last_call_at[part.index] = received.calls[-1]
        if call := received.last_call_at.get(part.index):
            call["arguments"] += getattr(part.function, "arguments", "") or ""


def _end(kind: str, response: Any, received: Received) -> None:
    if usage := response.usage:
        details = usage.input_tokens_details
        received.usage = reported(usage.input_tokens, usage.output_tokens, details)
    if kind == "response.failed":
        code, message = (getattr(response.error, x, "") for x in ("code", "message"))
        raise received.failure(explain(None, code, message, received.model))
    if kind == "response.incomplete" or response.status == "incomplete":
        reason = getattr(response.incomplete_details, "reason", "")
        raise received.stop(reason)
    final = ""
    for item in response.output or []:
        if item.type == "function_call":
            received.calls.append({"name": item.name, "arguments": item.arguments})
        parts = item.content if item.type == "message" else None
        for part in parts or []:
            if part.type == "refusal":
                received.refusal = part.refusal
            elif _is_commentary(item):
                received.aside += part.text
            else:
                final += part.text
    if not received.text:  # Some servers send the text only at the end.
        received.add(final)
    # And some say only then which part was commentary.
    received.text = final or received.text


def _is_commentary(item: Any) -> bool:
    return getattr(item, "phase", None) == "commentary"


def _parsed(call: dict[str, str]) -> dict[str, Any]:
    try:
        return call | {"arguments": json.loads(call["arguments"] or "{}")}
    except ValueError:
        return call


def _valid(text: str) -> str:
    return text.encode("utf-8", "replace").decode()
