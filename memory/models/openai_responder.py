"""OpenAI, or any server that speaks its Responses API or its Chat Completions."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any

import openai

from memory.context import Context
from memory.errors import Billed, LabError
from memory.models.estimate import ESTIMATE
from memory.models.openai_errors import explain_exception, lacks_the_route
from memory.models.responder import Answer, OnText, Responder, Usage, raw_request
from memory.models.server import bodies, streams
from memory.models.server.probe import About, probe
from memory.parts import TokenCounter

USUAL_LIMIT = 128_000
# The last three are how the SDK meets a body that is not what it expects.
_FAULTS = (LabError, openai.OpenAIError, ValueError, TypeError, AttributeError)


class OpenAIResponder(Responder):
    can_extract = can_judge = calls_tools = can_compact = is_large = True

    def __init__(
        self,
        client: openai.OpenAI,
        model: str,
        summary_model: str,
        context_limit: int | None = None,
        api: str = "auto",
        max_output_tokens: int = 4000,
    ) -> None:
        """With no `context_limit`, the server is asked for it."""
        self._client, self._model, self._summary_model = client, model, summary_model
        self._given_limit, self._api = context_limit, api
        self._max_output_tokens = max_output_tokens
        self.name = f"{model}, at {client.base_url.host}"

    @cached_property
    def about(self) -> About:
        return probe(self._client, self._model)

    @property
    def context_limit(self) -> int:
        return self._given_limit or self.about.context_limit or USUAL_LIMIT

    @context_limit.setter
    def context_limit(self, limit: int) -> None:
        self._given_limit = limit

    @property
    def reply_tokens(self) -> int:  # type: ignore[override]
        return min(1024, self.context_limit // 4)

    @property
    def counter(self) -> TokenCounter:
        return ESTIMATE

    def options(self, context: Context) -> dict[str, Any]:
        model = self._summary_model if context.purpose == "summary" else self._model
        if context.purpose == "compaction":
            return {"model": model}
        cap = self._cap(context)
        if self._uses_chat(context):
            return bodies.for_chat(context, model, cap, self._client.base_url.host)
        return bodies.for_responses(context, model, cap)

    def answer(self, context: Context, on_text: OnText) -> Answer:
        try:
            if context.purpose == "compaction":
                return self._compact(context)
            answer = self._stream(context, on_text)
        except Billed as failure:
            failure.args = (self._without_key(str(failure)),)
            raise
        except _FAULTS as error:
            message = explain_exception(error, self.options(context)["model"])
            raise LabError(self._without_key(message)) from None
        if self.about.may_tell_later and not self.about.context_limit:
            self.about = probe(self._client, self._model)
        # Some servers say that an answer is complete even when it stopped at the cap.
        written = answer.usage.output_tokens if answer.usage else 0
        warning = _cut_warning(context, answer.usage)
        return replace(
            answer, warning=warning, is_cut_off=written >= self._cap(context)
        )

    def _cap(self, context: Context) -> int:
        # Reasoning counts against the cap, so it is all the room that is left. Our
        # count may be a fifth short, and vLLM refuses a cap that does not fit.
        left = max(self.reply_tokens, self.context_limit - context.tokens * 5 // 4)
        return min(self._max_output_tokens, left)

    def _uses_chat(self, context: Context) -> bool:
        if self._api != "auto":
            return self._api == "chat"
        return bool(context.extras.schema) and self.about.needs_chat_for_schemas

    def _stream(self, context: Context, on_text: OnText) -> Answer:
        request = raw_request(context, self.options(context))
        received, is_chat = (
            streams.Received(on_text, request["model"]),
            "messages" in request,
        )
        client = self._client
        route: Any = client.chat.completions if is_chat else client.responses
        try:
            events = route.create(**request)
        except openai.APIStatusError as error:
            if is_chat or self._api != "auto" or not lacks_the_route(error):
                raise
            return self._fall_back(context, on_text)
        read = streams.read_chat if is_chat else streams.read_responses
        with events:
            read(events, received)
        return received.answer(of_tools=bool(context.extras.tools))

    def _fall_back(self, context: Context, on_text: OnText) -> Answer:
        self._api = "chat"
        try:
            return self._stream(context, on_text)
        except openai.APIStatusError as error:
            # With neither route, the server may only have been starting.
            self._api = "auto" if lacks_the_route(error) else "chat"
            raise

    def _compact(self, context: Context) -> Answer:
        request = raw_request(context, self.options(context))
        try:
            done = self._client.responses.compact(**request)
        except openai.APIStatusError as error:
            if lacks_the_route(error):
                raise LabError(
                    "This server has no hosted compaction (/responses/compact). "
                    "Summarize does the same job on any server."
                ) from None
            raise
        items = [item.to_dict(mode="json", warnings=False) for item in done.output]
        used = done.usage
        usage = Usage(used.input_tokens, used.output_tokens) if used else None
        return Answer(json.dumps(items, ensure_ascii=False), usage)

    def _without_key(self, message: str) -> str:
        """A dummy key such as "x" is no secret, and hiding it would garble the words."""
        key = self._client.api_key
        return message.replace(key, "[key]") if len(key) >= 16 else message


def _cut_warning(context: Context, usage: Usage | None) -> str:
    sent = context.tokens
    if usage and usage.input_tokens < 0.6 * sent and sent - usage.input_tokens > 300:
        return (
            f"About {sent:,} tokens were sent, but the server read only "
            f"{usage.input_tokens:,}. It may have cut the request, as Ollama does. "
            "Set CONTEXT_LIMIT to the server's own limit."
        )
    return ""
