"""Waiting turns may be too long for the model to read at once.

Then the summarizer takes them in pieces.
"""

from collections import deque
from typing import NamedTuple

from memory.errors import LabError
from memory.parts import TokenCounter
from memory.transcript import Message, Transcript


class Said(NamedTuple):
    turn_id: int
    message: Message


class Unread:
    def __init__(self, waiting: Transcript, counter: TokenCounter) -> None:
        self._left = deque(
            Said(turn.id, message) for turn in waiting for message in turn.sent
        )
        self._counter = counter

    def __bool__(self) -> bool:
        return bool(self._left)

    def has_more_of(self, turn_id: int) -> bool:
        return bool(self._left) and self._left[0].turn_id == turn_id

    def take(self, max_tokens: int) -> list[Said]:
        """As many messages as fit, ending on a whole turn where it can."""
        piece: list[Said] = []
        room = max_tokens
        while self._left:
            turn_id, message = self._left[0]
            tokens = self._counter.text(as_line(message)) + 2
            if tokens <= room:
                piece.append(self._left.popleft())
                room -= tokens
            elif piece:
                # Put half a turn back.
                while piece[0].turn_id != turn_id and piece[-1].turn_id == turn_id:
                    self._left.appendleft(piece.pop())
                break
            elif room < 32:
                raise LabError(
                    "The summary leaves no room to read more. Lower its cap, or raise "
                    "CONTEXT_LIMIT."
                )
            else:  # This one message is too long by itself.
                first, second = _halves(message.text)
                self._left[0] = Said(turn_id, Message(message.role, second))
                self._left.appendleft(Said(turn_id, Message(message.role, first)))
        return piece


def as_line(message: Message) -> str:
    return f"{message.role.capitalize()}: {' '.join(message.text.split())}"


def _halves(text: str) -> tuple[str, str]:
    """Cut near the middle: after a sentence if it can, or else after a word.

    >>> _halves("It rained. We stayed in and read.")
    ('It rained.', ' We stayed in and read.')
    """
    half = len(text) // 2
    gaps = (text.rfind(gap, half // 2, half) for gap in (". ", " "))
    cut = next((at + 1 for at in gaps if at > 0), half)
    return text[:cut], text[cut:]
