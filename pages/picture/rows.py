"""The picture's grid. Turns that are next to each other and have the same fate share a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from memory.context import Context, Source
from memory.short_term.chosen import strategy_of
from memory.text.turn_names import name_turns
from memory.text.words import mentions
from memory.transcript import Turn
from pages.panels.markup import tag
from pages.picture.shown import Shown

TOP_ROW = 1  # It is above the turns, and takes the room that they leave.
SHORT_CHAT, RECENT_TURNS = 4, 2  # Each of these turns has a row of its own.


@dataclass(frozen=True)
class Row:
    number: int  # In the grid.
    turns: Sequence[Turn]

    @property
    def first(self) -> int:
        return self.turns[0].id

    @property
    def name(self) -> str:
        return name_turns(self.first, self.turns[-1].id).capitalize()


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    leader: Shown  # The first lane that has a window, or else the first lane.
    window: int | None  # In turns. There is none if no lane has one.
    edge_row: int
    question_row: int

    @classmethod
    def of(cls, lanes: Sequence[Shown], phrase: str) -> "Grid":
        leader = next(filter(_has_window, lanes), lanes[0])
        past, window = leader.past, window_of(leader)
        outside = max(0, len(past) - window) if window is not None else 0
        groups = _groups(lanes, past, outside, phrase)

        before_edge = sum(group[0].id <= outside for group in groups)
        edge_row = TOP_ROW + 1 + before_edge
        rows = [
            Row(TOP_ROW + 1 + place + (place >= before_edge), group)
            for place, group in enumerate(groups)
        ]
        return cls(rows, leader, window, edge_row, TOP_ROW + len(rows) + 2)

    def is_in_window(self, row: Row) -> bool:
        return self.window is not None and row.number > self.edge_row


def window_of(shown: Shown) -> int | None:
    """In turns, even if it is set in another unit or is cut short by the limit."""
    if not _has_window(shown):
        return None
    sent = len(shown.request.turns_from("window"))
    is_full = sent < len(shown.past)
    return sent if is_full else max(sent, shown.settings.max_turns or 0)


def cell(
    key: str, classes: str, column: int, row: object, *inner: str, **more: Any
) -> str:
    """By its `key`, the browser knows a cell again when it has moved."""
    place = f"grid-column: {column}; grid-row: {row}"
    return tag(f"cell {classes}", *inner, data_key=key, style=place, **more)


def _has_window(shown: Shown) -> bool:
    return strategy_of(shown.settings).has_window


def _groups(
    lanes: Sequence[Shown], past: Sequence[Turn], outside: int, phrase: str
) -> list[list[Turn]]:
    """The turn that told the phrase is alone, or else the last to leave the window."""
    alone = _first_telling(past, phrase) or outside
    older = max(outside, len(past) - RECENT_TURNS) if len(past) > SHORT_CHAT else 0
    fates = [(_sent_whole(x.request), x.request.summarized) for x in lanes]

    def row_of(turn: Turn) -> object:
        if turn.id == alone or turn.id > older:
            return turn.id
        in_lanes = [(sent.get(turn.id), turn.id <= last) for sent, last in fates]
        return turn.id <= outside, in_lanes

    return [list(group) for _, group in groupby(past, row_of)]


def _sent_whole(request: Context) -> dict[int, Source]:
    return {turn.id: span.source for span in request.spans for turn in span.turns}


def _first_telling(past: Sequence[Turn], phrase: str) -> int:
    for turn in past if phrase else ():
        if any(mentions(message.text, phrase) for message in turn.messages):
            return turn.id
    return 0
