"""News of which keys have been written, by this process or by another."""

import json
import secrets
import zlib
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakValueDictionary

from memory.news import News

MAX_KEYS = 200  # If a write has more, it is announced as a change to everything.


class KeyNews:
    def __init__(self) -> None:
        self.of_any_key = News()
        self._sender = secrets.token_hex(4)
        self._from_anywhere = WeakValueDictionary[int, News]()
        self._from_elsewhere = WeakValueDictionary[int, News]()

    def of(self, key: str) -> News:
        return self._from_anywhere.setdefault(_topic(key), News())

    def from_elsewhere(self, key: str) -> News:
        """Only what another process writes."""
        return self._from_elsewhere.setdefault(_topic(key), News())

    def written(self, keys: Iterable[str]) -> bytes:
        """Tell this process, and return a message that tells the others."""
        topics = list(map(_topic, keys))
        _publish(self._from_anywhere, topics)
        self.of_any_key.publish()
        listed = topics if len(topics) <= MAX_KEYS else None
        return json.dumps([self._sender, listed]).encode()

    def heard(self, message: bytes | str) -> None:
        with suppress(ValueError, TypeError):
            sender, topics = json.loads(message)
            if sender != self._sender:
                self.changed_elsewhere(topics)

    def changed_elsewhere(self, topics: list[int] | None = None) -> None:
        """With no topics, anything may have changed."""
        _publish(self._from_elsewhere, topics)
        _publish(self._from_anywhere, topics)
        self.of_any_key.publish()


def _publish(
    by_topic: WeakValueDictionary[int, News], topics: list[int] | None
) -> None:
    refs = by_topic.valuerefs() if topics is None else ()
    for news in (*(ref() for ref in refs), *map(by_topic.get, topics or ())):
        if news:
            news.publish()


def _topic(key: str) -> int:
    """A key has a user's id in it, so only this number leaves the process."""
    return zlib.crc32(key.encode("utf-8", "replace"))
