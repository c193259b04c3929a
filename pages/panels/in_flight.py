"""A reply that is on its way, as markup: what it waits for, and its words so far."""

import time

from memory.conversation import Conversation
from memory.history import History
from memory.models.responder import Responder
from memory.runtime.jobs import Live
from memory.runtime.worker import Worker
from pages.panels.markup import chip, hint, remark, said, tag, text, turn_box


def in_flight(worker: Worker, drawn: History) -> str:
    live, chat = worker.live, worker.conversation
    if live is None or len(chat.history.transcript) != len(drawn.transcript):
        return ""
    words = _waiting_for(live, chat)
    status = (tag("hint working", text(words)) if words else "") + _reading(live, chat)
    following = _queue(
        [each.text for each in worker.messages if each is not live.message]
    )
    if not (live.question or live.again):
        return status + following
    again = remark(chip("Asking again", "question"))
    asked = said(live.question) if live.question else again
    reply = status or tag("reply working", text(live.reply))
    number = len(drawn.transcript) + (not live.again)
    return turn_box("question", number, asked, reply) + following


def in_the_queue(responder: Responder) -> str:
    place = responder.place_in_queue
    return (
        f"Waiting for the model: you are number {place} in the queue" if place else ""
    )


def _waiting_for(live: Live, chat: Conversation) -> str:
    if live.reply:
        return live.status
    words = in_the_queue(chat.responder) or live.status
    waited = time.monotonic() - live.started
    if not words and waited > 5 and (live.request or chat.asking):
        return f"Waiting for the first word: {waited:.0f} s. Stop ends the wait"
    return words


def _queue(messages: list[str]) -> str:
    more = f" (+{len(messages) - 1})" if messages[1:] else ""
    return hint(f"Next: {messages[0][:80]}{more}") if messages else ""


def _reading(live: Live, chat: Conversation) -> str:
    """A model reads the whole request before it writes, and a CPU takes a while."""
    context = live.request or chat.asking
    reading = context and chat.responder.reading(context)
    if not reading or reading.done >= reading.total:
        return ""
    done, total = reading.done, reading.total
    bar = f'<progress value="{done}" max="{total}" aria-label="Reading"></progress>'
    words = f" Reading the request: {done:,} of {total:,} new tokens"
    return tag("hint reading", bar, words)
