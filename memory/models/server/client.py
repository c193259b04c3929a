"""The SDK's client for the settings, with their usual mistakes explained."""

import ipaddress
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from memory.config import Config
from memory.errors import LabError

OPENAI = "https://api.openai.com/v1"
AZURE = (".openai.azure.com", ".cognitiveservices.azure.com")


def client_for(config: Config, timeout_seconds: float) -> openai.OpenAI:
    options = connection(config)
    try:
        # With a transport of its own, it takes no proxy from the environment.
        direct = {"transport": httpx2.HTTPTransport()}
        http: Any = direct if is_nearby(options["base_url"]) else {}
        return openai.OpenAI(
            **options,
            timeout=openai.Timeout(timeout_seconds, connect=5),
            max_retries=1,
            http_client=openai.DefaultHttpxClient(**http),
        )
    except httpx2.InvalidURL as error:
        raise LabError(f"OPENAI_BASE_URL is not a valid address ({error}).") from None
    except (ValueError, ImportError):
        raise LabError(
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an address that starts with "
            "http://, https:// or socks5://"
        ) from None


def connection(config: Config) -> dict[str, Any]:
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
    # The SDK wants a key even where the server does not.
    key = config.api_key or "no-key-needed"
    return {"api_key": key, **address(config.base_url or OPENAI)}


def address(url: str) -> dict[str, Any]:
    """The SDK adds a route to the address, so it must end before the route.

    Azure's portal shows several addresses for one resource. Only /openai/v1 speaks the
    same API as OpenAI, and it takes no date as its version.

    >>> address("https://a.openai.azure.com/openai/deployments/b?api-version=2025-01-01")
    {'base_url': 'https://a.openai.azure.com/openai/v1', 'default_query': {}}
    """
    parts = re.fullmatch(r"(https?://[^\s/?]+)([^\s?]*)\??(\S*)", url)
    if not parts:
        raise LabError(
            "OPENAI_BASE_URL must be a whole address, such as http://127.0.0.1:11434/v1"
        )
    server, query = parts[1], dict(parse_qsl(parts[3]))
    path = re.sub(r"/(chat/completions|responses)/?$", "", parts[2])
    is_dated = query.pop("api-version", None) and not path.rstrip("/").endswith("/v1")
    if is_dated or server.endswith(AZURE):
        path = path.partition("/openai")[0].rstrip("/") + "/openai/v1"
    return {"base_url": server + path, "default_query": query}


def is_nearby(url: str) -> bool:
    """On this computer or its own network, which a school's proxy cannot reach.

    >>> [is_nearby(f"http://{host}/v1") for host in ("[::1]", "lab-pc", "example.org")]
    [True, True, False]
    """
    host = httpx2.URL(url).host
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return "." not in host or host.endswith((".local", ".localhost", ".internal"))
