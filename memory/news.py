"""How one part of the app tells the others that it has changed, so that none polls."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[], object]


class News:
    """A listener runs in the announcer's thread, so it should only set a flag.

    >>> news, heard = News(), []
    >>> with news.listening(lambda: heard.append(news.version)):
    ...     news.publish()
    ...     news.report_progress()
    >>> heard
    [1, 1]
    """

    def __init__(self) -> None:
        self.version = 0
        self._versions = itertools.count(1)
        self._listeners: list[Listener] = []

    def publish(self) -> None:
        """There is a new version."""
        self.version = next(self._versions)
        self.report_progress()

    def report_progress(self) -> None:
        """Work has moved on, as by one more word of a reply. The version stays."""
        for listener in list(self._listeners):
            listener()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)
