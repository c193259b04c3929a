"""Caches that hold people's words, listed here so that an erase can empty them all."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")
_clearers: list[Callable[[], None]] = []


def cleared_on_erase(clear: Callable[[], None]) -> None:
    _clearers.append(clear)


def cached(function: Callable[[str], T]) -> Callable[[str], T]:
    wrapped = lru_cache(maxsize=32_768)(function)
    cleared_on_erase(wrapped.cache_clear)
    return wrapped


def clear_caches() -> None:
    for clear in _clearers:
        clear()
