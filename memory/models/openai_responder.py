"""OpenAI, or any server that speaks its Responses API or its Chat Completions."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any

import openai

from memory.config import Config
from memory.context import Context
from memory.errors import Billed, LabError
from memory.extras import ANY_OBJECT, extras_of
from memory.models.caller import ANYONE, Caller
from memory.models.estimate import ESTIMATE
from memory.models.openai_errors import (
    explain_exception,
    lacks_the_route,
    name_models,
    refuses_the_model,
)
from memory.models.responder import Answer, OnText, Responder, Usage, raw_request
from memory.models.server import streams
from memory.models.server.probe import About, probe

USUAL_LIMIT = 128_000
# Free services count the whole cap against their limits, and a judge's answer is short.
JUDGE_TOKENS = 300
# The last three are how the SDK meets a body that is not what it expects.
_FAULTS = (LabError, openai.OpenAIError, ValueError, TypeError, AttributeError)


class OpenAIResponder(Responder):
    can_extract = can_judge = calls_tools = is_large = True
    counter = ESTIMATE

    def __init__(self, client: openai.OpenAI, config: Config) -> None:
        self._client, self._config = client, config
        self._api = config.api  # "auto" becomes "chat" if the server has only that.
        self._refused_formats: set[str] = set()
        self._takes_temperature = True  # Until it refuses, as reasoning models do.
        self._judge_needs_room = False  # A model that reasons first uses up its cap.
        self.name = f"{config.model}, at {client.base_url.host}"

    @cached_property
    def about(self) -> About:
        return probe(self._client, self._config.model)

    @property
    def context_limit(self) -> int:  # type: ignore[override]
        """If none is set, the server is asked for it."""
        return self._config.context_limit or self.about.context_limit or USUAL_LIMIT

    @property
    def reply_tokens(self) -> int:  # type: ignore[override]
        return min(1024, self.context_limit // 4)

    @property
    def can_compact(self) -> bool:
        return self._api != "chat"

    def options(self, context: Context) -> dict[str, Any]:
        model = self._config.model
        if context.purpose == "summary":
            model = self._config.summary_model or model
        if context.purpose == "compaction":
            return {"model": model}
        options: dict[str, Any] = {"model": model}
        if context.purpose == "extraction" and self._takes_temperature:
            options["temperature"] = 0  # The same message should give the same facts.
        if self._uses_chat(context):
            return options | self._for_chat(context)
        return options | self._for_responses(context)

    def answer(
        self, context: Context, on_text: OnText, caller: Caller = ANYONE
    ) -> Answer:
        try:
            if context.purpose == "compaction":
                return self._compact(context)
            answer = self._with_enough_room(context, on_text)
        except Billed as failure:
            failure.args = (self._without_key(str(failure)),)
            raise
        except _FAULTS as error:
            message = explain_exception(error, self.options(context)["model"])
            if refuses_the_model(error):
                message += name_models(self.about.models)
            raise LabError(self._without_key(message)) from None
        if self.about.may_tell_later and not self.about.context_limit:
            self.about = probe(self._client, self._config.model)
        return replace(answer, warning=_cut_warning(context, answer.usage))

    def _for_responses(self, context: Context) -> dict[str, Any]:
        options: dict[str, Any] = {"store": False, "stream": True}
        options["max_output_tokens"] = self._cap(context)
        if form := self._json_format(context):
            schema = _schema(context) if form == "json_schema" else {}
            options["text"] = {"format": {"type": form, **schema}}
        if extras_of(context).tools:
            tools = json.loads(extras_of(context).tools)
            options["tools"] = [{"type": "function", **tool} for tool in tools]
        return options

    def _for_chat(self, context: Context) -> dict[str, Any]:
        """It has no `store`: here that is off unless asked for, and some refuse it."""
        options: dict[str, Any] = {"stream": True}
        options["stream_options"] = {"include_usage": True}
        # OpenAI's reasoning models take only the new name, and Ollama only the old.
        is_openai = self._client.base_url.host.endswith(("openai.com", "azure.com"))
        cap_name = "max_completion_tokens" if is_openai else "max_tokens"
        options[cap_name] = self._cap(context)
        if form := self._json_format(context):
            schema = {form: _schema(context)} if form == "json_schema" else {}
            options["response_format"] = {"type": form, **schema}
        if extras_of(context).tools:
            tools = json.loads(extras_of(context).tools)
            options["tools"] = [{"type": "function", "function": t} for t in tools]
        return options | {"messages": None}

    def _json_format(self, context: Context) -> str:
        """The strictest way to ask for JSON that the server has not refused, if any."""
        if not extras_of(context).schema:
            return ""
        ways = ["json_schema", "json_object"]
        if extras_of(context).schema == ANY_OBJECT:
            ways = ["json_object"]
        return next((way for way in ways if way not in self._refused_formats), "")

    def _cap(self, context: Context) -> int:
        # Reasoning counts against the cap, so it is all the room that is left. Our
        # count may be a fifth short, and vLLM refuses a cap that does not fit.
        left = max(self.reply_tokens, self.context_limit - context.tokens * 5 // 4)
        if self._has_small_cap(context):  # It may copy a good part of the message.
            left = min(left, JUDGE_TOKENS + ESTIMATE.text(context.question))
        return min(self._config.max_output_tokens, left)

    def _has_small_cap(self, context: Context) -> bool:
        is_judge = context.purpose == "extraction" and bool(extras_of(context).schema)
        return is_judge and not self._judge_needs_room

    def _with_enough_room(self, context: Context, on_text: OnText) -> Answer:
        has_small_cap = self._has_small_cap(context)
        try:
            return self._in_any_format(context, on_text)
        except streams.OutOfRoom as first:
            if not has_small_cap:
                raise
            spent = Usage(first.input_tokens, first.output_tokens)

        self._judge_needs_room = True
        answer = self._in_any_format(context, on_text)
        if not (usage := answer.usage):
            return answer
        read = usage.input_tokens + spent.input_tokens
        written = usage.output_tokens + spent.output_tokens
        return replace(answer, usage=Usage(read, written, usage.cached_tokens))

    def _uses_chat(self, context: Context) -> bool:
        if self._api != "auto":
            return self._api == "chat"
        return bool(extras_of(context).schema) and self.about.needs_chat_for_schemas

    def _in_any_format(self, context: Context, on_text: OnText) -> Answer:
        """Many models refuse a temperature, or a JSON schema that the prompt repeats."""
        form = self._json_format(context)
        has_temperature = "temperature" in self.options(context)
        try:
            return self._stream(context, on_text)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as refusal:
            if has_temperature and "temperature" in str(refusal).lower():
                self._takes_temperature = False
                return self._in_any_format(context, on_text)
            if not form:
                raise
        self._refused_formats.add(form)
        try:
            return self._in_any_format(context, on_text)
        except openai.BadRequestError:  # So the format was not the cause.
            self._refused_formats.discard(form)
            raise

    def _stream(self, context: Context, on_text: OnText) -> Answer:
        request = raw_request(context, self.options(context))
        received = streams.Received(on_text, request["model"])
        is_chat = "messages" in request
        if is_chat and extras_of(context).sealed:
            raise LabError(
                "This server cannot take the compacted item. Send the message again, "
                "and the turns themselves will go in its place."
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
        # Ollama says that an answer is complete even when it stopped at the cap.
        written = received.usage.output_tokens if received.usage else 0
        if not is_chat and written >= request["max_output_tokens"]:
            raise received.stop("max_output_tokens")
        return received.answer(of_tools=bool(extras_of(context).tools))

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


def _schema(context: Context) -> dict[str, Any]:
    schema = json.loads(extras_of(context).schema)
    return {"name": context.purpose, "strict": _is_closed(schema), "schema": schema}


def _is_closed(schema: dict[str, Any]) -> bool:
    """OpenAI's strict mode refuses an object whose keys are the model's to choose."""
    inner = schema.get("properties", {}).values()
    return not schema.get("additionalProperties") and all(map(_is_closed, inner))


def _cut_warning(context: Context, usage: Usage | None) -> str:
    sent = context.tokens
    if usage and usage.input_tokens < 0.6 * sent and sent - usage.input_tokens > 300:
        return (
            f"About {sent:,} tokens were sent, but the server read only "
            f"{usage.input_tokens:,}. It may have cut the request, as Ollama does. "
            "Set CONTEXT_LIMIT to the server's own limit."
        )
    return ""
