"""Naming turns by their ids, as in “turns 1–3, turn 7”."""

from collections.abc import Iterable


def name_turns(first: int, last: int) -> str:
    """
    >>> name_turns(1, 1), name_turns(1, 4)
    ('turn 1', 'turns 1–4')
    """
    return f"turn {first}" if first == last else f"turns {first}–{last}"


def runs_of(ids: Iterable[int]) -> list[list[int]]:
    """The first and last id of each unbroken run."""
    runs: list[list[int]] = []
    for id in ids:
        if runs and runs[-1][1] == id - 1:
            runs[-1][1] = id
        else:
            runs.append([id, id])
    return runs


def name_runs(ids: Iterable[int]) -> str:
    """
    >>> name_runs([1, 2, 3, 7])
    'turns 1–3, turn 7'
    """
    return ", ".join(name_turns(first, last) for first, last in runs_of(ids))
