"""A reply that is on its way, as markup: what it waits for, and its words so far."""

from collections.abc import Sequence

from memory.history import History
from memory.runtime.jobs import Live
from memory.runtime.snapshot import Lane
from memory.runtime.worker import Worker
from pages.panels.markup import chip, hint, remark, said, tag, text, turn_box

PATIENCE_SECONDS = 5


def in_flight(lane: Lane, waiting: Sequence[str] = ()) -> str:
    """`waiting` are the messages that are queued behind it."""
    if not (live := lane.live):
        return ""
    status = progress(live)
    more = f" (+{len(waiting) - 1})" if waiting[1:] else ""
    following = hint(f"Next: {waiting[0][:80]}{more}") if waiting else ""
    if not lane.is_replying:
        return status + following
    again = remark(chip("Asking again", "question"))
    asked = said(lane.question) if lane.question else again
    reply = tag("reply working", text(live.reply)) if live.reply or not status else ""
    return turn_box("question", lane.turn_in_hand, asked, reply, status) + following


def in_flight_after(worker: Worker, drawn: History) -> str:
    """For a page that has drawn these turns, and will be run again for the next."""
    lane = worker.snapshot.first
    is_next = len(lane.history.transcript) == len(drawn.transcript)
    return in_flight(lane) if is_next else ""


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
        bar = f'<progress value="{done}" max="{total}" aria-label="Reading"></progress>'
        counts = f" Reading the request: {done:,} of {total:,} new tokens"
        reading = tag("hint reading", bar, counts)
    words = ". ".join(filter(None, (live.status, waiting)))
    return (tag("hint working", text(words)) if words else "") + reading
