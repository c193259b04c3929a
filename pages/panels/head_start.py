"""What the user is waiting for is drawn first, ahead of the page around it.

Streamlit draws a page from the top, and the request and the reply are near the bottom. But a control's
callback runs before any of that, while the browser still shows the last run, so it can write to that run's slots.
"""

import time
from collections.abc import Callable, Sequence
from typing import Literal

from streamlit.delta_generator import DeltaGenerator

from memory.worker import Worker
from pages.panels import crowd, state
from pages.panels.markup import tag

Part = Literal["request", "reply"]
Draw = Callable[[], Sequence[str]]
FIRST_WORDS_SECONDS = 0.25  # A slower model leaves time to draw the page while it thinks.


def offer(part: Part, slots: Sequence[DeltaGenerator], draw: Draw) -> None:
    """`draw` gives the markup for each slot."""
    _offers().append((part, slots, draw))


def withdraw() -> None:
    """Each run starts with this, because it may move the slots, and writing to one that is gone breaks the page."""
    _offers().clear()


def redraw(part: Part) -> None:
    for offered, slots, draw in _offers():
        if offered == part and not _in_a_crowd():
            for slot, html in zip(slots, draw(), strict=True):
                if html:  # A reply that has just finished stays until the page draws its turn.
                    slot.html(tag("lab", html))


def first_words(workers: Sequence[Worker]) -> None:
    """Show the message that was just sent, and the start of its reply if that is quick."""

    def thinking() -> bool:
        return any((live := worker.live) and live.question and not live.reply for worker in workers)

    redraw("reply")
    deadline = time.monotonic() + FIRST_WORDS_SECONDS
    while thinking() and not _in_a_crowd() and time.monotonic() < deadline:
        time.sleep(0.004)
    redraw("reply")


def _offers() -> list[tuple[Part, Sequence[DeltaGenerator], Draw]]:
    return state.scratch("head_start", list)


def _in_a_crowd() -> bool:
    """Then drawing twice would delay the others."""
    return crowd.others_active(state.own_lab()) > 0
