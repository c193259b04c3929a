"""From the name of a provider to a responder."""

import re
from functools import cache

from memory.config import Config, load_config
from memory.errors import LabError
from memory.models.local import LocalResponder
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder

# The longest silence we wait through. A long answer that keeps streaming is fine.
TIMEOUT_SECONDS = 60


def load_responder(provider: str = "") -> Responder:
    """By name, or else as the environment and .env say."""
    return responder_for(load_config({"PROVIDER": provider}))


@cache
def responder_for(config: Config) -> Responder:
    """Responders hold no conversation, so one of each is shared by everyone."""
    limit = {"context_limit": config.context_limit} if config.context_limit else {}
    if config.provider == "quote":
        return QuoteResponder(**limit)
    if config.provider == "local":
        return LocalResponder(model=config.local_model, **limit)
    if not config.has_server:
        raise LabError(
            "The openai responder needs OPENAI_API_KEY or OPENAI_BASE_URL in your "
            ".env file."
        )
    if not re.fullmatch(r"[!-~]*", config.api_key):
        raise LabError(
            "OPENAI_API_KEY holds a space or a curly quote. Paste the key again, by "
            "itself."
        )
    if config.base_url and not re.fullmatch(
        r"https?://[^\s/]+(/\S*)?", config.base_url
    ):
        raise LabError(
            "OPENAI_BASE_URL must be a whole address, such as http://127.0.0.1:11434/v1"
        )

    import httpx2
    import openai  # Half a second that a class with no key never has to spend.

    from memory.models.openai_responder import OpenAIResponder

    try:
        client = openai.OpenAI(
            # The SDK wants one even where the server does not.
            api_key=config.api_key or "no-key-needed",
            base_url=config.base_url or "https://api.openai.com/v1",
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=5),
            max_retries=1,
        )
    except httpx2.InvalidURL as error:
        raise LabError(f"OPENAI_BASE_URL is not a valid address ({error}).") from None
    return OpenAIResponder(
        client, config.model, config.summary_model or config.model, **limit
    )
