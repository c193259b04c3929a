"""Work that is going on, as markup: what it waits for, and its words so far."""

from memory.runtime.jobs import Live
from pages.panels.markup import tag, text

PATIENCE_SECONDS = 5


def working(live: Live | None) -> str:
    """For work that has no turn in a chat: its words so far, and its progress."""
    return tag("reply working", text(live.reply)) + progress(live) if live else ""


def progress(live: Live | None) -> str:
    """What a lane is doing or waiting for, other than writing its reply."""
    if not live:
        return ""
    call = next((call for call in live.calls[-1:] if not call.finished), None)
    waiting = reading = ""
    if call and (seconds := call.seconds - call.last_text) > PATIENCE_SECONDS:
        which = "next" if call.pieces else "first"
        waiting = f"Waiting for the {which} word: {seconds:.0f} s. Stop ends the wait"
    if call and (place := call.responder.place_in_queue):
        waiting = f"Waiting for the model: you are number {place} in the queue"
    # A model reads the whole request before it writes, and a CPU takes a while.
    if (
        call
        and (read := call.responder.reading(call.context))
        and read.done < read.total
    ):
        done, total = read.done, read.total
        bar = tag("", name="progress", value=done, max=total, aria_label="Reading")
        counts = f" Reading the request: {done:,} of {total:,} new tokens"
        reading = tag("hint reading", bar, counts)
    words = ". ".join(filter(None, (live.status, waiting)))
    return (tag("hint working", text(words)) if words else "") + reading
