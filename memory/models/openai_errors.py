"""What went wrong at the server, in plain words, with what to do about it."""

import re
from collections.abc import Sequence
from typing import Any

import openai

from memory.errors import LabError

NOT_A_STREAM = (
    "The server's answer is not a Responses API stream, or one of Chat Completions. "
    "Check OPENAI_BASE_URL (it usually ends in /v1), and that no sign-in page is in "
    "the way."
)
_NO_MODEL = (
    r"model_not_found|model_decommissioned|"
    r"^40[04] .*models?\b.*(?:not found|not exist|not a valid|no longer)|"
    r"^404 .*no (?:allowed providers|endpoints)"
)
_NOT_IN_THE_PLAN = r"^429 .*\blimit: 0\b"
MODELS_NAMED = 30
_FILTERED = "The server's content filter stopped this. Reword the message."
# By a pattern in "status code message". The first that matches is the advice.
_ADVICE = {
    r"^401 |invalid_api_key|^400 .*api[ _]key": (
        "The server did not accept the API key. Check OPENAI_API_KEY in your .env file."
    ),
    r"^402 .*(?:afford|max_tokens)": (
        "The account has too little credit for the longest answer that is allowed. "
        "Lower MAX_OUTPUT_TOKENS, or add credit."
    ),
    _NOT_IN_THE_PLAN: (
        "Your plan does not include the model “{model}”, so waiting will not help. Set "
        "MODEL to one that it includes, or change the plan."
    ),
    r"^402 |insufficient[_ ](?:quota|credits)|credit_balance|billing_not_active|"
    r"spend_limit": (
        "The account is out of quota. Add credit to it, or switch to the local "
        "responder."
    ),
    r"^413 |request too large": (
        "The request is too large for this account, and waiting will not help. The "
        "server also counts the room that is kept for the answer. Set a lower "
        "MAX_OUTPUT_TOKENS in .env, such as 500, or send a shorter message or fewer "
        "turns."
    ),
    r"^429 |rate_limit": (
        "The server's rate limit was reached. Wait, and then try again."
    ),
    r"content_filter|responsibleaipolicy": _FILTERED,
    r"context[_ ](?:length|size|window)|max_model_len|maximum model length|"
    r"prompt is too long": (
        "The request is too long for {model}. Shrink the window, and lower "
        "CONTEXT_LIMIT to match."
    ),
    r"^400 .*max_(?:output_|completion_)?tokens": (
        "The server refused the cap on the answer. Lower MAX_OUTPUT_TOKENS."
    ),
    r"deploymentnotfound": (
        "Azure has no deployment “{model}”. Set MODEL to the name of your deployment, "
        "which may differ from the model's."
    ),
    _NO_MODEL: (
        "The server does not know the model “{model}”, or cannot use it for this "
        "request. Check MODEL and SUMMARY_MODEL against the server's list of models."
    ),
    r"^(?:404|405|501) ": (
        "The server has no Responses API at that address, or no Chat Completions. "
        "Check OPENAI_BASE_URL (it usually ends in /v1, and on Azure in /openai/v1) "
        "and OPENAI_API."
    ),
    r"^403 ": "The server rejected the request (HTTP 403). Check the key's permissions.",
    r"^4": "The server rejected the request (HTTP {status}). Check MODEL.",
    r"^5": "The server had a fault of its own (HTTP {status}). Try again in a moment.",
    r"": "The server failed part-way through its answer. Try again.",
}


def explain_exception(error: Exception, model: str) -> str:
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, openai.APITimeoutError):
        advice = "Try again, or choose another responder."
        return f"The server took too long to answer. {advice}"
    if isinstance(error, openai.APIConnectionError):
        return (
            f"Could not reach {error.request.url.host}, or the connection broke. "
            "Check the network and OPENAI_BASE_URL, and that the server is running."
        )
    if isinstance(error, openai.APIError):
        return explain(getattr(error, "status_code", None), *_told(error), model)
    return NOT_A_STREAM


def explain(status: int | None, code: str, detail: str, model: str) -> str:
    """An error inside a stream has no status, so its code and its words count too."""
    clues = _clues(status, code, detail)
    advice = next(words for clue, words in _ADVICE.items() if re.search(clue, clues))
    # A server may echo part of a key in its message.
    words = re.sub(r"\bsk-\S+", "[key]", " ".join(detail[:2000].split()))[:400]
    said = f" It said: {words}" if words else ""
    return advice.format(model=model, status=status) + said


def explain_stop(reason: str) -> str:
    if reason == "content_filter":
        return _FILTERED
    return (
        f"The model stopped before it finished ({reason or 'no reason given'}), so "
        "its answer was not kept. Raise MAX_OUTPUT_TOKENS in .env, and try again."
    )


def refuses_the_model(error: Exception) -> bool:
    if not isinstance(error, openai.APIStatusError):
        return False
    clues = _clues(error.status_code, *_told(error))
    return bool(re.search(rf"{_NO_MODEL}|{_NOT_IN_THE_PLAN}", clues))


def name_models(models: Sequence[str]) -> str:
    """
    >>> name_models(["a", "b"])
    ' The server lists: a, b.'
    """
    more = f", and {len(models) - MODELS_NAMED} more" if models[MODELS_NAMED:] else ""
    names = ", ".join(name[:80] for name in models[:MODELS_NAMED])
    return f" The server lists: {names}{more}." if models else ""


def lacks_the_route(error: openai.APIStatusError) -> bool:
    clues = _clues(error.status_code, *_told(error))
    if re.search(f"deploymentnotfound|{_NO_MODEL}", clues):
        return False
    unsupported = r"^400 .*(?:not support|unsupported|unknown).*(?:responses|endpoint)"
    return bool(re.search(rf"^(?:404|405|501) |{unsupported}", clues))


def _told(error: openai.APIError) -> tuple[str, str]:
    """Its code and its words. The body may be a page, objects, or Gemini's list."""
    body: Any = error.body
    while body and isinstance(body, dict | list):
        if isinstance(body, list):
            body = body[0]
        else:
            found = map(body.get, ("message", "detail", "error", "msg"))
            body = next(filter(None, found), "")
    detail = str(body or "").strip()
    return f"{error.type} {error.code}", "" if detail.startswith("<") else detail


def _clues(status: int | None, code: str, detail: str) -> str:
    return " ".join(f"{status} {code} {detail[:2000]}".lower().split())
