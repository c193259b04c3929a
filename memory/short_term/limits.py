"""What is too big is refused, with its size and the ways out, and is never cut."""

from memory.context import Context
from memory.errors import LabError
from memory.models.responder import Responder
from memory.settings import Settings

MAX_CHARACTERS = 100_000
MAX_TRANSCRIPT_TURNS = 50_000
MAX_CODE_CHARACTERS = 20_000


class TooLarge(LabError):
    """The request does not fit the model or the budget."""


def check_message(text: str) -> None:
    if not text.strip():
        raise LabError("The message is empty.")
    if len(text) > MAX_CHARACTERS:
        limit = f"the limit is {MAX_CHARACTERS:,}"
        raise LabError(f"The message has {len(text):,} characters, and {limit}.")
    if text.encode("utf-8", "ignore").decode() != text:
        raise LabError(
            "The message has characters that are not valid text. Send it as UTF-8."
        )


def check_length(turns_so_far: int) -> None:
    if turns_so_far >= MAX_TRANSCRIPT_TURNS:
        limit = f"the limit of {MAX_TRANSCRIPT_TURNS:,} turns"
        raise LabError(f"The conversation is at {limit}. Clear the chat.")


def max_request_tokens(settings: Settings, responder: Responder) -> int:
    return min(settings.max_tokens or responder.room, responder.room)


def needs_room(context: Context, settings: Settings, responder: Responder) -> bool:
    """Whether the request is too big, and summarizing early could make it fit."""
    limit = max_request_tokens(settings, responder)
    if not context.turns_from("waiting") or context.tokens <= limit:
        return False
    return context.without_past().tokens <= limit


def check_size(context: Context, settings: Settings, responder: Responder) -> None:
    tokens, limit = context.tokens, max_request_tokens(settings, responder)
    if tokens <= limit:
        return
    sources = context.tokens_by_source()
    ways = ["shorten the message"]
    if "window" in sources and settings.strategy == "full":
        ways.append("switch to trim or summarize")
    elif "window" in sources:
        ways.append("shrink the window")
    if "waiting" in sources:
        ways.append("switch to trim")
    if sources.keys() & {"chosen", "notes"}:
        ways.append("return less from your strategy")
    if "facts" in sources:
        ways.append("send fewer facts")
    if limit < responder.room:
        cause, last_way = f"the budget is {limit:,}", "raise the budget"
    else:
        cause, last_way = f"the model takes {limit:,}", "raise CONTEXT_LIMIT"
        if kept := responder.reply_tokens:
            cause += f" ({responder.context_limit:,}, less {kept:,} for the reply)"
    raise TooLarge(
        f"Not sent: the request is {tokens:,} tokens ({context.counter.accuracy}) and "
        f"{cause}. You can {', '.join(ways)}, or {last_way}."
    )
