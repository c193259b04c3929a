"""What is worked out once for each message: keywords, a vector and a few measures."""

import re
import threading
from array import array
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from memory.imported import ImportedMessage
from memory.log import as_log
from memory.models.caller import ignore
from memory.models.estimate import estimate_tokens
from memory.models.relevance import Embed, Keywords
from memory.models.responder import OnText
from memory.transcript import Transcript

SITTING_MESSAGES = 24  # A long day's talk counts as several sittings.
_PERSONAL = re.compile(r"(?i)\b(?:I|me|my|we|our)\b")
_TIME = re.compile(
    r"(?i)\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|year|"
    r"\d{4})\b"
)


class Index:
    """It only grows, like its transcript, so it serves for any earlier moment too."""

    def __init__(self) -> None:
        self.messages: list[
            tuple[int, ImportedMessage]
        ] = []  # Each with its turn's id.
        self.turn_ends = [0]  # How many messages there are in the first n turns.
        self.speakers: dict[str, int] = {}
        self.keywords = Keywords(letters=4)
        self.vectors: NDArray[np.float32] = np.zeros((0, 0), np.float32)
        self.embedded = 0
        self.lock = threading.RLock()
        # One for each name in the `row` of `_add`.
        self._columns: dict[str, array[int]] = defaultdict(lambda: array("i"))

    @classmethod
    def of(cls, turns: Transcript) -> "Index":
        index: Index = as_log(turns).shared.setdefault("index", cls())
        return index

    def is_ready(self, turns: Transcript, embed: Embed | None) -> bool:
        if len(turns) >= len(self.turn_ends):
            return False
        return not embed or self.turn_ends[len(turns)] <= self.embedded

    def catch_up(
        self, turns: Transcript, embed: Embed | None, on_progress: OnText = ignore
    ) -> int:
        """Add the new turns, and return how many messages all of `turns` have."""
        with self.lock:
            for turn in turns[len(self.turn_ends) - 1 :]:
                for message in turn.messages:
                    self._add(turn.id, ImportedMessage.of(message))
                self.turn_ends.append(len(self.messages))
            count = self.turn_ends[len(turns)]
            while embed and self.embedded < count:
                on_progress(f"Indexing message {self.embedded + 1:,} of {count:,}")
                self._embed(embed, count)
            return count

    def column(self, name: str, count: int) -> NDArray[np.int32]:
        return np.array(self._columns[name][:count], np.int32)

    def _add(self, turn_id: int, message: ImportedMessage) -> None:
        columns = self._columns
        text = message.text
        day = message.day.toordinal() if message.day else 0
        carries_on = bool(self.messages) and columns["day"][-1] == day
        # From the start of its day.
        place = columns["place"][-1] + 1 if carries_on else 0
        sitting = columns["sitting"][-1] if self.messages else -1
        row = {
            "tokens": estimate_tokens(text) + 4,
            "new_words": self.keywords.add(text),
            "personal": bool(_PERSONAL.search(text)),
            "tells_time": bool(_TIME.search(text)),
            "asks": text.rstrip().endswith("?"),
            "speaker": self.speakers.setdefault(message.who, len(self.speakers)),
            "day": day,
            "sitting": sitting + (place % SITTING_MESSAGES == 0),
            "place": place,
        }
        for name, value in row.items():
            columns[name].append(value)
        self.messages.append((turn_id, message))

    def _embed(self, embed: Embed, count: int) -> None:
        """The next hundred of the first `count` messages."""
        start, end = self.embedded, min(count, self.embedded + 100)
        texts = [message.text[:2000] for _, message in self.messages[start:end]]
        with ThreadPoolExecutor(2) as pool:
            fresh = np.array(list(pool.map(embed, texts)))
        # Doubling keeps the cost of growing in step with the transcript.
        if count > len(self.vectors):
            rows = max(count, 2 * len(self.vectors))
            self.vectors = np.resize(self.vectors, (rows, fresh.shape[1]))
        self.vectors[start:end] = fresh
        self.embedded = end
