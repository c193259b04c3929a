"""From the name of a provider to a responder."""

from functools import cache

from memory.config import Config, load_config
from memory.models.local import LocalResponder
from memory.models.local.sizes import CONTEXT_LIMIT
from memory.models.quote import QuoteResponder
from memory.models.responder import Responder

# The longest silence we wait through. A server may be loading its model, or a class
# may be queueing for it. The page shows the wait, and Stop ends it.
TIMEOUT_SECONDS = 600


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
        # Beside a server, the local model is the fallback, and the limit is not for it.
        if config.has_server and (config.context_limit or 0) > CONTEXT_LIMIT:
            limit = {}
        return LocalResponder(model=config.local_model, **limit)

    # These take half a second, which a class with no key never has to spend.
    from memory.models.openai_responder import OpenAIResponder
    from memory.models.server.client import client_for

    return OpenAIResponder(client_for(config, TIMEOUT_SECONDS), config)
