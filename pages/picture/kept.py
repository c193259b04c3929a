"""The left column: the whole chat as the app keeps it, and the window's edge."""

from collections.abc import Iterator, Sequence
from functools import partial

from memory.history import Exchange
from memory.text.words import counted
from memory.transcript import Turn
from pages.panels.markup import button, chip, tag, text
from pages.picture import folding, learned, markdown
from pages.picture.rows import TOP_ROW, Grid, Row, cell
from pages.picture.shown import Shown

MAX_WINDOW = 50  # That the edge can be dragged to.


def cells(
    grid: Grid, lanes: Sequence[Shown], phrase: str, remark: str
) -> Iterator[str]:
    """`remark` goes above the first turn."""
    if remark:
        yield cell("remark", "kept about", 1, TOP_ROW, text(remark))
    for row in grid.rows:
        yield _row(grid, row, lanes, phrase)
    yield _question(grid, phrase)


def edge(grid: Grid, *, has_controls: bool) -> str:
    if (size := grid.window) is None:
        return ""
    kind = tag("if-wide", "Short-term ", name="span")
    words = kind + f"window: {counted(size, 'turn')}"
    inner = tag("handle", words)
    if has_controls:
        inner = tag(
            "handle",
            "⇕ " + words,
            role="slider",
            tabindex="0",
            aria_label="The window's edge",
            aria_orientation="vertical",
            aria_valuemin="0",
            aria_valuemax=max(size, MAX_WINDOW),
            aria_valuenow=size,
            title="Drag this up or down, or use the arrow keys",
        )
    if has_controls and grid.rows:
        inner += button("−", "window", size - 1, aria_label="A smaller window")
        inner += button("+", "window", size + 1, aria_label="A larger window")
    place = f"grid-row: {grid.edge_row}"
    return tag("window-edge", inner, data_key="edge", style=place)


def _row(grid: Grid, row: Row, lanes: Sequence[Shown], phrase: str) -> str:
    draw = partial(_turn, lanes, phrase)
    inner: str
    if row.turns[1:]:
        exchanges = lanes[0].chat.history.exchanges[row.first - 1 : row.turns[-1].id]
        title = tag("title", row.name, " ", *_marks(exchanges))
        inner = title + folding.several(row.turns, draw, phrase)
    else:
        inner = draw(row.turns[0])
    # The sizes of a window whose edge is just above this row, and just below it.
    above = len(grid.leader.past) - row.first + 1
    keeps = f"{above} {above - len(row.turns)}"
    classes = "kept window" if grid.is_in_window(row) else "kept plain"
    more = folding.OPENS | {"data_keeps": keeps, "data_row": str(row.first)}
    return cell(f"turn {row.first}", classes, 1, row.number, inner, **more)


def _turn(lanes: Sequence[Shown], phrase: str, turn: Turn) -> str:
    """Where the lanes gave different replies, each is in its own lane's box."""
    asked, answered = turn.sent
    lines = [folding.line("user", folding.speaker_of(turn, asked), asked.text, phrase)]
    theirs = (shown.chat.history.transcript[turn.id - 1 : turn.id] for shown in lanes)
    if all(own == turn for turns in theirs for own in turns):
        speaker, reply = folding.speaker_of(turn, answered), answered.text
        whole = markdown.rendered(reply, phrase)
        brief = markdown.plain(reply)
        lines.append(folding.line("assistant", speaker, brief, phrase, whole))

    exchanges = lanes[0].chat.history.exchanges[turn.id - 1 : turn.id]
    remarks = [x for each in exchanges for x in learned.remarks(each.learned)]
    marks = tag("marks brief", *_marks(exchanges))
    body = tag("body", marks, *lines, tag("whole", *remarks))
    return tag("one-turn", tag("number", str(turn.id)), body)


def _marks(exchanges: Sequence[Exchange]) -> Iterator[str]:
    if any(exchange.is_example for exchange in exchanges):
        yield chip("example")
    edits = [edit for exchange in exchanges for edit in exchange.learned.edits]
    changed = sum(edit.corrects for edit in edits)
    if added := len(edits) - changed:
        yield chip(f"+ {counted(added, 'fact')}", "facts")
    if changed:
        yield chip(f"{counted(changed, 'fact')} changed", "facts")
    if forgotten := sum(len(exchange.learned.forgotten) for exchange in exchanges):
        yield chip(f"{counted(forgotten, 'fact')} forgotten", "facts")


def _question(grid: Grid, phrase: str) -> str:
    shown = grid.leader
    words = folding.line("user", "User", shown.request.question, phrase)
    if not shown.request.question:
        words = tag("hint", "Your next message goes here.")
    inner = tag("one-turn", tag("number", str(shown.turn_id)), tag("body", words))
    key, more = f"turn {shown.turn_id}", folding.OPENS | {"data_row": "question"}
    return cell(key, "kept question", 1, grid.question_row, inner, **more)
