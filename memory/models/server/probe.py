"""What a server will say of itself: its models, and how much each can read."""

from dataclasses import dataclass
from typing import Any

import openai

# Where vLLM, OpenRouter and Groq say the limit, and where llama.cpp does.
_IN_THE_LIST = ("max_model_len", "context_length", "context_window")
_LLAMA = "default_generation_settings"


@dataclass(frozen=True)
class About:
    models: tuple[str, ...] = ()
    context_limit: int = 0  # Zero if it does not tell.
    # llama.cpp and LM Studio enforce a schema only through Chat Completions.
    needs_chat_for_schemas: bool = False
    # Ollama and LM Studio know the limit only once the model is loaded.
    may_tell_later: bool = False


def probe(client: openai.OpenAI, model: str) -> About:
    """It asks only the server itself, and gives up after two seconds of silence."""
    root = str(client.base_url).rstrip("/").removesuffix("/v1")

    def get(url: str) -> dict[str, Any]:
        try:
            answer = client.with_options(timeout=2).get(url, cast_to=object)
        except (openai.APIStatusError, ValueError):
            return {}
        return answer if isinstance(answer, dict) else {}

    try:
        listed = _entries(get("models"), "data")
        # Azure lists its catalogue, but a request must name one of your deployments.
        is_catalogue = any("lifecycle_status" in each for each in listed)
        if is_catalogue or client.base_url.host.endswith(".azure.com"):
            return About()
        names = tuple(sorted({str(each["id"]) for each in listed if "id" in each}))
        told = _limit(listed, model, *_IN_THE_LIST)
        if told or client.base_url.host == "api.openai.com":
            return About(names, told)
        if isinstance(llama := get(f"{root}/props").get(_LLAMA), dict):
            told = _number(llama.get("n_ctx"))
            return About(names, told, needs_chat_for_schemas=True)
        if "models" in (ollama := get(f"{root}/api/ps")):
            told = _limit(_entries(ollama, "models"), model, "context_length")
            return About(names, told, may_tell_later=True)
        if studio := _entries(get(f"{root}/api/v0/models"), "data"):
            told = _limit(studio, model, "loaded_context_length")
            return About(names, told, needs_chat_for_schemas=True, may_tell_later=True)
    except openai.APIConnectionError:
        return About(may_tell_later=True)
    return About(names)


def _entries(answer: dict[str, Any], name: str) -> list[dict[str, Any]]:
    entries = answer.get(name)
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict)]


def _limit(entries: list[dict[str, Any]], model: str, *fields: str) -> int:
    for entry in entries:
        if entry.get("id", entry.get("name")) in (model, f"{model}:latest"):
            return max(_number(entry.get(field)) for field in fields)
    return 0


def _number(value: object) -> int:
    return value if isinstance(value, int) and value >= 64 else 0
