"""One more try after a passing fault, with the wait shown and open to a stop."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import openai

from memory.models.openai_errors import is_out_of_quota
from memory.models.responder import OnText, on_wait

MAX_WAIT_SECONDS = 300
T = TypeVar("T")


def with_one_retry(attempt: Callable[[], T], on_text: OnText) -> T:
    try:
        return attempt()
    except openai.APIStatusError as error:
        is_passing = error.status_code in (408, 409, 429, 500, 502, 503, 504)
        seconds = _asked_wait(error)
        if not is_passing or is_out_of_quota(str(error)) or seconds > MAX_WAIT_SECONDS:
            raise
    except openai.APITimeoutError:
        raise
    except openai.APIConnectionError:
        seconds = 0.5
    until = time.monotonic() + seconds
    if seconds >= 1:
        on_wait.get()(f"The server is busy. Trying again in {math.ceil(seconds)} s")
    while time.monotonic() < until:
        on_text("")
        time.sleep(min(0.1, seconds))
    on_wait.get()("")
    return attempt()


def _asked_wait(error: openai.APIStatusError) -> float:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(error.response.headers[header]) / per_second)
    return 1
