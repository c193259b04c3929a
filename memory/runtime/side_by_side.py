"""One step of a turn, in several lanes at once."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from memory.conversation import Conversation
from memory.errors import LabError
from memory.history import History
from memory.long_term.store import Store
from memory.runtime.jobs import InHand, Live

Step = Callable[[Conversation, Live], object]


class Outcome(NamedTuple):
    history: History  # With the calls that were made, even if they failed.
    error: LabError | None


def side_by_side(lanes: list[InHand], store: Store, step: Step) -> list[Outcome]:
    """Each lane works on a fork, so none has changed until all have finished."""
    forks = [lane.chat.fork(store=store) for lane in lanes]
    errors: dict[int, LabError] = {}
    faults: list[Exception] = []  # They are raised in the thread that waits for all.

    def work(number: int) -> None:
        live = lanes[number].live
        try:
            step(forks[number], live)
        except LabError as error:
            errors[number] = error
        except Exception as fault:
            faults.append(fault)

    others = [
        threading.Thread(target=work, args=(number,), daemon=True)
        for number in range(1, len(lanes))
    ]
    for thread in others:
        thread.start()
    work(0)
    for thread in others:
        thread.join()

    for fault in faults:
        raise fault
    return [Outcome(fork.history, errors.get(n)) for n, fork in enumerate(forks)]
