"""The picture: what the app keeps, beside the two requests that it makes from that.

It is a grid with a row for each turn. Every word in a request's box comes from its
`Context`. picture.js moves the boxes, and tells us what was dragged or pressed.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memory.context import Context
from memory.parts import Block
from memory.short_term.strategies import STRATEGIES, strategy_of
from memory.text.words import counted, mentions
from memory.transcript import Turn, name_turns
from pages.panels.controls import is_sending_facts
from pages.panels.markup import button, heading, hint, tag, text
from pages.panels.overview.lanes import MAX_WINDOW, Shown

ABOUT = {
    "retrieve": "Sends the last turns, and older ones that match",
    "trim": "Sends only the last turns",
    "summarize": "Sends the last turns, and notes on the rest",
}
RECENT_ROWS = 4  # Older turns share rows.


def grid(lanes: Sequence[Shown], store: str, remark: str, phrase: str) -> str:
    """`store` is the markup of the saved facts. `remark` goes above the first turn."""
    with_a_window = (x for x in lanes if strategy_of(x.lane.settings).has_window)
    leader = next(with_a_window, lanes[0])
    past = leader.lane.history.transcript[: leader.turn_id - 1]
    size = leader.lane.settings.max_turns or 0
    # It may have been changed since, or not be measured in turns.
    if leader.is_sent or leader.lane.settings.max_turns is None:
        window = leader.request.turns_from("window")
        size = len(window) if len(window) < len(past) else max(size, len(window))
    groups = _groups(lanes, past, len(past) - size, phrase)
    # The rows are: instructions, facts, a summary, old turns, the edge, the window.
    outside = sum(group[0].id <= len(past) - size for group in groups)
    rows = [n + 4 + (n >= outside) for n in range(len(groups))]
    last_row = len(groups) + 5

    cells = [_cell("store", "kept facts", 1, "1 / 3", store), _edge(size, outside + 4)]
    for row, group in zip(rows, groups, strict=True):
        cells.append(_kept_turns(group, row, len(past), size, phrase))
    cells += [_cell("remark", "kept gap", 1, 3, text(remark))] if remark else []
    cells.append(_kept_question(leader, last_row, phrase))
    by_row = dict(zip(rows, groups, strict=True))
    heads = [heading("What the app keeps") + hint("Saved facts, and the whole chat")]
    for column, shown in enumerate(lanes, 2):
        name, tokens = shown.lane.settings.strategy, shown.request.tokens
        inside = _request(shown, column, by_row, last_row, phrase)
        box = tag("box", style=f"grid-area: 1 / {column} / {last_row + 1}")
        cells.append(tag(f"request {name}", box, *inside))
        about = "" if shown.request.counter.accuracy == "exact" else "about "
        total = about + counted(tokens, "token")
        heads.append(
            heading(name.capitalize(), total)
            + hint(ABOUT.get(name) or STRATEGIES[name].about)
        )
    body = tag("three" if past else "three empty", *cells)
    return tag("three heads", *(tag("", head) for head in heads)) + tag("rows", body)


def _groups(
    lanes: Sequence[Shown], past: Sequence[Turn], edge: int, phrase: str
) -> list[list[Turn]]:
    """Turns that are next to each other and have the same fate can share a row."""
    telling = (turn.id for turn in past if phrase and mentions(turn.question, phrase))
    told = next(telling, 0)
    sources = [shown.request.source_by_turn() for shown in lanes]

    def row_of(turn: Turn) -> object:
        if turn.id in (told, edge) or turn.id > max(edge, len(past) - RECENT_ROWS):
            return turn.id
        summarized = [turn.id <= shown.request.summarized for shown in lanes]
        return turn.id < edge, summarized, [each.get(turn.id) for each in sources]

    return [list(group) for _, group in groupby(past, row_of)]


def _request(
    shown: Shown, column: int, rows: dict[int, list[Turn]], last_row: int, phrase: str
) -> Iterator[str]:
    """Its parts, in the order in which they are sent."""
    context, by_part = shown.request, _by_part(shown.request)
    sources = context.source_by_turn()

    def sent(key: str, row: object, blocks: list[Block], title: str = "") -> str:
        size = tag("size", f"{sum(x.tokens for x in blocks):,}", title="Tokens")
        words = (tag(f"words {x.role}", text(x.text, phrase)) for x in blocks)
        inner = (size, tag("title", text(title)) if title else "", *words)
        more = {"tabindex": "0"}
        if blocks[0].turn_id:  # When it leaves, it is seen to move into the summary.
            more["data_into"] = f"{column} summary"
        classes = f"sent {blocks[0].source}"
        return _cell(f"{column} {key}", classes, column, row, *inner, **more)

    def gap(key: str, row: object, words: str, *more: str) -> str:
        return _cell(f"{column} no {key}", "gap", column, row, text(words), *more)

    yield sent("instructions", 1, by_part["instructions"], "Instructions")
    if "facts" in by_part:
        yield sent("facts", 2, by_part["facts"])
    elif not is_sending_facts(shown.lane.settings):
        yield gap("facts", 2, "Saved facts are switched off")
    else:
        yield gap("facts", 2, "No saved facts")
    unsent = [row for row, group in rows.items() if group[0].id not in by_part]
    folded = [row for row in unsent if rows[row][0].id <= context.summarized]
    if "summary" in by_part:
        span = f"{min(folded, default=3)} / {max(folded, default=3) + 1}"
        yield sent("summary", span, by_part["summary"], _summary_title(context))
    for row, group in rows.items():
        first, name = group[0], name_turns(group[0].id, group[-1].id).capitalize()
        if blocks := [block for turn in group for block in by_part.get(turn.id, ())]:
            title = name if group[1:] else ""
            if blocks[0].source == "waiting":
                title = f"{name}: still sent, until the next summary"
            yield sent(f"turn {first.id}", row, blocks, title)
        elif sources.get(first.id) == "retrieved":
            words = text(f"↑ {name}: retrieved, and sent in the system message")
            yield _cell(f"{column} found {first.id}", "retrieved", column, row, words)
        elif row not in folded and first.id < shown.turn_id:
            said = tag("on-a-phone", text(first.question[:200], phrase))
            verb = "are" if group[1:] else "is"
            is_by_age = shown.lane.settings.strategy in ("trim", "summarize")
            why = "too old to send" if is_by_age else "not sent"
            yield gap(f"turn {first.id}", row, f"✕ {name} {verb} {why}", said)
    yield sent(f"turn {shown.turn_id}", last_row, by_part["question"])


def _by_part(context: Context) -> dict[object, list[Block]]:
    """The blocks of each box. A past turn's box is found by the turn's number."""
    parts = dict[object, list[Block]]()
    for block in context.blocks():
        has_own_box = block.source in ("instructions", "summary", "question")
        part = block.source if has_own_box else "facts"
        parts.setdefault(block.turn_id or part, []).append(block)
    return parts


def _summary_title(context: Context) -> str:
    if not context.summarized:
        return "Your own notes"
    title = f"Summary of {name_turns(1, context.summarized)}"
    if any(turn.id <= context.summarized for turn in context.turns_from("window")):
        return f"{title}, which overlaps the window"
    return title


def _kept_turns(group: list[Turn], row: int, turns: int, size: int, phrase: str) -> str:
    first = group[0].id
    lines = [_line(turn.id, turn.question, phrase) for turn in group[-200:]]
    name = name_turns(first, group[-1].id).capitalize()
    title = tag("title", name) if group[1:] else ""
    classes = "kept window" if first > turns - size else "kept plain"
    keeps = turns - first + 1  # The size of a window whose edge is just above it.
    more = {"tabindex": "0", "data_keeps": str(keeps)}
    return _cell(f"turn {first}", classes, 1, row, title, *lines, **more)


def _kept_question(shown: Shown, row: int, phrase: str) -> str:
    is_ready = not (shown.answered or shown.lane.live)
    send = tag("next-line", "Send this line", name="button") if is_ready else ""
    line = _line(shown.turn_id, shown.request.question, phrase)
    inner = (tag("title", "New message, always sent"), line, send)
    return _cell(f"turn {shown.turn_id}", "kept question", 1, row, *inner, tabindex="0")


def _line(number: int, words: str, phrase: str) -> str:
    return tag("words user", tag("number", str(number), name="b"), text(words, phrase))


def _edge(size: int, row: int) -> str:
    words = f"Short-term window: {counted(size, 'turn')}"
    handle = tag(
        "handle",
        text(f"⇕ {words}"),
        role="slider",
        tabindex="0",
        aria_label="The window's edge",
        aria_orientation="vertical",
        aria_valuemin="0",
        aria_valuemax=str(MAX_WINDOW),
        aria_valuenow=str(size),
        title="Drag this up or down, or use the arrow keys",
    )
    steps = button("−", "window", size - 1, aria_label="A smaller window")
    steps += button("+", "window", size + 1, aria_label="A larger window")
    return tag("window-edge", handle, steps, data_key="edge", style=f"grid-row: {row}")


def _cell(
    key: str, classes: str, column: int, row: object, *inner: str, **more: str
) -> str:
    place = f"grid-column: {column}; grid-row: {row}"
    return tag(f"cell {classes}", *inner, data_key=key, style=place, **more)
