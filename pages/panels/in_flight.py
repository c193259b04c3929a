"""A reply that is on its way, as markup: what it waits for, and its words so far."""

from memory.conversation import Conversation
from memory.history import History
from memory.runtime.jobs import Live
from memory.runtime.worker import Worker
from pages.panels.markup import chip, hint, remark, said, tag, text, turn_box

PATIENCE_SECONDS = 5


def in_flight(worker: Worker, drawn: History) -> str:
    live, chat = worker.live, worker.conversation
    if live is None or len(chat.history.transcript) != len(drawn.transcript):
        return ""
    status = progress(worker)
    queue = [each.text for each in worker.messages if each is not live.message]
    more = f" (+{len(queue) - 1})" if queue[1:] else ""
    following = hint(f"Next: {queue[0][:80]}{more}") if queue else ""
    if not (live.question or live.again):
        return status + following
    again = remark(chip("Asking again", "question"))
    asked = said(live.question) if live.question else again
    reply = tag("reply working", text(live.reply)) if live.reply or not status else ""
    number = len(drawn.transcript) + (not live.again)
    return turn_box("question", number, asked, reply, status) + following


def working(worker: Worker) -> str:
    """For work that has no turn in a chat: its words so far, and its progress."""
    if not (live := worker.live):
        return ""
    return tag("reply working", text(live.reply)) + progress(worker)


def progress(worker: Worker) -> str:
    """What the worker is doing or waiting for, other than writing its reply."""
    if not (live := worker.live):
        return ""
    waiting = _stalled(live)
    if place := worker.conversation.responder.place_in_queue:
        waiting = f"Waiting for the model: you are number {place} in the queue"
    words = ". ".join(filter(None, (live.status, waiting)))
    status = tag("hint working", text(words)) if words else ""
    return status + _reading(live, worker.conversation)


def _stalled(live: Live) -> str:
    """How long the model has been silent, once that is long enough to worry."""
    for call in (call for call in live.calls[-1:] if not call.finished):
        if (seconds := call.seconds - call.last_text) > PATIENCE_SECONDS:
            which = "next" if call.pieces else "first"
            return f"Waiting for the {which} word: {seconds:.0f} s. Stop ends the wait"
    return ""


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
