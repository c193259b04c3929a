"""A reply in the shapes of OpenAI's two routes, whole or as a stream of events."""

import itertools
import json
import time
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Protocol

from memory.activities.program.reading import Wanted
from memory.models.responder import Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    is_cut_off: bool = False


class Writer(Protocol):
    """The last four methods give the text of server-sent events."""

    def whole(self, reply: Reply) -> Json: ...
    def start(self) -> str: ...
    def piece(self, text: str) -> str: ...
    def end(self, reply: Reply) -> str: ...
    def failure(self, message: str) -> str: ...


def writer_for(wanted: Wanted, model: str) -> Writer:
    if wanted.route == "responses":
        return Responses(model)
    return ChatCompletions(model, wanted.wants_usage)


def error_body(message: str, code: str, parameter: str | None = None) -> Json:
    kind = "server_error" if code == "server_error" else "invalid_request_error"
    return {
        "error": {"message": message, "type": kind, "param": parameter, "code": code}
    }


@dataclass
class Responses:
    model: str
    id: str = field(default_factory=lambda: token_hex(12))
    created: int = field(default_factory=lambda: int(time.time()))
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def whole(self, reply: Reply) -> Json:
        read, written = reply.usage.input_tokens, reply.usage.output_tokens
        usage = {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": reply.usage.cached_tokens or 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        }
        response = self._response(_status_of(reply))
        if reply.is_cut_off:
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        return response | {"output": [self._item(reply)], "usage": usage}

    def start(self) -> str:
        response = self._response("in_progress")
        return (
            self._event("created", response=response)
            + self._event("in_progress", response=response)
            + self._event("output_item.added", output_index=0, item=self._item(None))
            + self._event("content_part.added", **self._place, part=_part(""))
        )

    def piece(self, text: str) -> str:
        return self._event("output_text.delta", **self._place, delta=text, logprobs=[])

    def end(self, reply: Reply) -> str:
        return (
            self._event("output_text.done", **self._place, text=reply.text, logprobs=[])
            + self._event("content_part.done", **self._place, part=_part(reply.text))
            + self._event("output_item.done", output_index=0, item=self._item(reply))
            + self._event(_status_of(reply), response=self.whole(reply))
        )

    def failure(self, message: str) -> str:
        error = {"error": {"code": "server_error", "message": message}}
        return self._event("failed", response=self._response("failed") | error)

    @property
    def _place(self) -> Json:
        return {"item_id": f"msg_{self.id}", "output_index": 0, "content_index": 0}

    def _response(self, status: str) -> Json:
        return {
            "id": f"resp_{self.id}",
            "object": "response",
            "created_at": self.created,
            "model": self.model,
            "status": status,
            "output": [],
            "tools": [],
            "tool_choice": "none",
            "parallel_tool_calls": False,
        }

    def _item(self, reply: Reply | None) -> Json:
        return {
            "id": f"msg_{self.id}",
            "type": "message",
            "role": "assistant",
            "status": _status_of(reply) if reply else "in_progress",
            "content": [_part(reply.text)] if reply else [],
        }

    def _event(self, name: str, **fields: Any) -> str:
        event = {"type": f"response.{name}", "sequence_number": next(self._numbers)}
        return f"event: response.{name}\n{_data(event | fields)}"


@dataclass
class ChatCompletions:
    model: str
    wants_usage: bool
    id: str = field(default_factory=lambda: f"chatcmpl-{token_hex(12)}")
    created: int = field(default_factory=lambda: int(time.time()))

    def whole(self, reply: Reply) -> Json:
        message = {"role": "assistant", "content": reply.text}
        choice = {"index": 0, "message": message, "finish_reason": _reason_of(reply)}
        return self._head("chat.completion") | {"choices": [choice]} | _usage_of(reply)

    def start(self) -> str:
        return self._chunk({"role": "assistant", "content": ""})

    def piece(self, text: str) -> str:
        return self._chunk({"content": text})

    def end(self, reply: Reply) -> str:
        last: Json = (
            self._head("chat.completion.chunk") | {"choices": []} | _usage_of(reply)
        )
        usage = _data(last) if self.wants_usage else ""
        return f"{self._chunk({}, _reason_of(reply))}{usage}data: [DONE]\n\n"

    def failure(self, message: str) -> str:
        return _data(error_body(message, "server_error"))

    def _chunk(self, delta: Json, reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return _data(self._head("chat.completion.chunk") | {"choices": [choice]})

    def _head(self, kind: str) -> Json:
        return {
            "id": self.id,
            "object": kind,
            "created": self.created,
            "model": self.model,
        }


def _part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _status_of(reply: Reply) -> str:
    return "incomplete" if reply.is_cut_off else "completed"


def _reason_of(reply: Reply) -> str:
    return "length" if reply.is_cut_off else "stop"


def _usage_of(reply: Reply) -> Json:
    read, written = reply.usage.input_tokens, reply.usage.output_tokens
    counts = {"prompt_tokens": read, "completion_tokens": written}
    return {"usage": counts | {"total_tokens": read + written}}


def _data(value: Json) -> str:
    return f"data: {json.dumps(value)}\n\n"
