"""A sequence that only grows, and whose slices and older versions share one list.

This is why a saved request costs a few references and not a copy of the history. Read a
`Log` as you would a tuple. Only saving, erasing and the retrieval index make use of the
sharing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

T = TypeVar("T")


class Log(Sequence[T]):
    """
    >>> first = Log("ab")
    >>> second = first.plus("c")
    >>> first, second[1:]
    (Log(['a', 'b']), Log(['b', 'c']))
    """

    __slots__ = ("_items", "_places", "shared")

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._items = list(items)
        self._places = range(len(self._items))
        # For what is worked out from the list, such as an index.
        self.shared: dict[str, Any] = {}

    def plus(self, item: T) -> Log[T]:
        """A log with one more item. This one stays as it is."""
        end = self._places.stop
        if self._places and self._places.step == 1:
            if len(self._items) == end:
                self._items.append(item)
            if self._items[end] is item:  # Otherwise a fork has taken that place.
                return self._view(range(self._places.start, end + 1))
        return Log([*self, item])

    def __add__(self, other: Iterable[T]) -> Log[T]:
        return Log([*self, *other])

    def __radd__(self, other: Iterable[T]) -> Log[T]:
        return Log([*other, *self])

    def grew_from(self, older: Log[T]) -> bool:
        """Whether this is surely `older` with items added. It compares no items."""
        return not older or (
            self._items is older._items and self._places[: len(older)] == older._places
        )

    def rewritten(self, change: Callable[[T], T], done: dict[int, Any]) -> Log[T]:
        """A log of changed items.

        Logs that shared a list, and are given the same `done`, still share one.
        """
        if id(self._items) not in done:
            done[id(self._items)] = Log(map(change, self._items))
        whole: Log[T] = done[id(self._items)]
        return whole._view(self._places)

    def _view(self, places: range) -> Log[T]:
        view: Log[T] = Log()
        view._items, view._places, view.shared = self._items, places, self.shared
        return view

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Log[T]: ...
    def __getitem__(self, index: int | slice) -> T | Log[T]:
        if isinstance(index, slice):
            return self._view(self._places[index])
        try:
            return self._items[self._places[index]]
        except IndexError:
            problem = f"index {index} is out of range for {len(self)} items"
            raise IndexError(problem) from None

    def __iter__(self) -> Iterator[T]:
        return map(self._items.__getitem__, self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Log | tuple | list) or len(self) != len(other):
            return False
        return list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"Log({list(self)!r})"


def as_log(items: Iterable[T]) -> Log[T]:
    """One that is a log already goes on sharing its list."""
    return items if isinstance(items, Log) else Log(items)
