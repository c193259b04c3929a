"""What went wrong at the server, in plain words, with what to do about it."""

import re

import openai

from memory.errors import LabError


def explain_exception(error: Exception, model: str) -> str:
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, openai.APITimeoutError):
        return (
            "The server took too long to answer. Try again, or choose another "
            "responder."
        )
    if isinstance(error, openai.APIConnectionError):
        return (
            f"Could not reach {error.request.url.host}, or the connection broke. "
            "Check the network and OPENAI_BASE_URL, and that the server is running."
        )
    if isinstance(error, openai.APIError):
        detail = error.body.get("message", "") if isinstance(error.body, dict) else ""
        return explain(
            getattr(error, "status_code", None),
            f"{error.type} {error.code}",
            str(detail),
            model,
        )
    return (
        "The server's answer is not a Responses API stream. Check OPENAI_BASE_URL (it "
        "usually ends in /v1), and that no sign-in page is in the way."
    )


def explain(status: int | None, code: str, detail: str, model: str) -> str:
    """Errors come as HTTP statuses or from inside a stream, so the code and the words
    count as well.
    """
    clues = f"{code} {detail}".lower()
    if status == 401 or "invalid_api_key" in clues:
        return (
            "The server did not accept the API key. Check OPENAI_API_KEY in your .env "
            "file."
        )
    if re.search(
        "insufficient_quota|credit_balance|billing_not_active|spend_limit", clues
    ):
        return (
            "The account is out of quota. Add credit to it, or switch to the local "
            "responder."
        )
    if status == 429 or "rate_limit" in clues:
        return "The server's rate limit was reached. Wait a moment, then try again."
    # A server may echo part of a key in its message.
    said = f" It said: {re.sub(r'sk-[^ ]+', '[key]', detail)[:300]}" if detail else ""
    if re.search("context[_ ](length|size|window)", clues):
        return (
            f"The request is too long for {model}. Shrink the window, and lower "
            f"CONTEXT_LIMIT to match.{said}"
        )
    if "model_not_found" in clues or (status == 404 and "model" in clues):
        return (
            f"The server does not know the model “{model}”. Check MODEL and "
            "SUMMARY_MODEL."
        )
    if status == 404:
        return (
            "The server has no Responses API at that address. Check OPENAI_BASE_URL "
            "(it usually ends in /v1)."
        )
    if status and status < 500:
        return (
            f"The server rejected the request (HTTP {status}). Check MODEL and the "
            f"key's permissions.{said}"
        )
    if status:
        return (
            f"The server had a fault of its own (HTTP {status}). Try again in a "
            f"moment.{said}"
        )
    return f"The server failed part-way through its answer. Try again.{said}"
