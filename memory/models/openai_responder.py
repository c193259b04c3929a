"""OpenAI, or any server that speaks its Responses API."""

import json
from dataclasses import replace
from typing import Any

import openai

from memory.context import Context, TokenCounter
from memory.errors import LabError
from memory.models.estimate import ESTIMATE
from memory.models.openai_errors import explain, explain_exception
from memory.models.responder import Answer, OnText, Responder, Usage, raw_request


class OpenAIResponder(Responder):
    can_extract = True
    is_large = True

    def __init__(
        self,
        client: openai.OpenAI,
        model: str,
        summary_model: str,
        context_limit: int = 128_000,
    ) -> None:
        self._client, self._model, self._summary_model = client, model, summary_model
        self.name = f"{model}, at {client.base_url.host}"
        self.context_limit = context_limit
        self.reply_tokens = min(1024, context_limit // 4)

    @property
    def counter(self) -> TokenCounter:
        return ESTIMATE

    def options(self, context: Context) -> dict[str, Any]:
        model = self._summary_model if context.purpose == "summary" else self._model
        options: dict[str, Any] = {"model": model, "store": False, "stream": True}
        if context.schema:
            schema = {
                "name": context.purpose,
                "strict": True,
                "schema": json.loads(context.schema),
            }
            options["text"] = {"format": {"type": "json_schema", **schema}}
        return options

    def answer(self, context: Context, on_text: OnText) -> Answer:
        request = raw_request(context, self.options(context))
        try:
            with self._client.responses.create(**request) as events:
                answer = _read(events, on_text, request["model"])
        except (
            LabError,
            openai.OpenAIError,
            ValueError,
            TypeError,
            AttributeError,
        ) as error:
            # The last three are how the SDK meets a body that is not what it expects.
            message = explain_exception(error, request["model"])
            raise LabError(message.replace(self._client.api_key, "[key]")) from None
        return replace(answer, warning=_cut_warning(context, answer.usage))


def _read(events: Any, on_text: OnText, model: str) -> Answer:
    """The SDK raises nothing when a stream fails or stops short, so we watch for its
    last event.
    """
    text, refusal, started = "", "", False
    for event in events:
        started = True
        match event.type:
            case "response.output_text.delta":
                text += event.delta
                on_text(event.delta)
            case "response.refusal.delta":
                refusal += event.delta
            case "error":
                raise LabError(
                    explain(None, event.code or "", event.message or "", model)
                )
            case "response.failed":
                error = event.response.error
                raise LabError(
                    explain(
                        None,
                        getattr(error, "code", ""),
                        getattr(error, "message", ""),
                        model,
                    )
                )
            case "response.incomplete":
                reason = getattr(
                    event.response.incomplete_details, "reason", "no reason given"
                )
                raise LabError(
                    f"The model stopped before it finished ({reason}). Ask for a "
                    "shorter answer."
                )
            case "response.completed":
                return _finished(event.response, text, refusal, on_text)
    if started:
        raise LabError(
            "The answer was cut off before it finished. Check the connection and try "
            "again."
        )
    raise LabError(explain_exception(ValueError("no events"), model))


def _finished(response: Any, text: str, refusal: str, on_text: OnText) -> Answer:
    parts = [
        part
        for item in response.output or []
        if item.type == "message"
        for part in item.content or []
    ]
    if refusal := refusal or "".join(
        part.refusal for part in parts if part.type == "refusal"
    ):
        raise LabError(f"The model refused: “{refusal}” Reword the message.")
    if not text:  # Some servers send the text only at the end.
        text = "".join(part.text for part in parts if part.type == "output_text")
        on_text(text)
    usage = response.usage
    reported = (
        Usage(usage.input_tokens, usage.output_tokens or 0)
        if usage and usage.input_tokens
        else None
    )
    return Answer(text.encode("utf-8", "replace").decode(), reported)


def _cut_warning(context: Context, usage: Usage | None) -> str:
    sent = context.tokens
    if usage and usage.input_tokens < 0.6 * sent and sent - usage.input_tokens > 300:
        return (
            f"About {sent:,} tokens were sent, but the server read only "
            f"{usage.input_tokens:,}. It may have cut the request, as Ollama does. "
            "Set CONTEXT_LIMIT to the server's own limit."
        )
    return ""
