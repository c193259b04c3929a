"""The top of a lane: its strategy, and a bar of its request against the limit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memory.activities.insight.caching import repeated_tokens
from memory.context import Context
from memory.short_term.chosen import ALL_STRATEGIES
from memory.text.words import counted
from pages.panels.markup import heading, menu, tag, text
from pages.picture.shown import Shown

SMALLEST_SCALE, SMALLEST_LIMIT = 400, 50
MAX_TURNS_APART = 40  # Up to this many, each turn is a piece of the bar.
ABOUT = {
    "none": "Sends nothing of the past",
    "full": "Sends every turn",
    "trim": "Sends only the last turns",
    "summarize": "Sends the last turns, and notes on the rest",
    "retrieve": "Sends the last turns, and older ones that match",
}


def scale_for(lanes: Sequence[Shown]) -> int:
    """The tokens that a whole bar stands for. All lanes share it, so they compare."""
    budgets = (min(shown.settings.max_tokens or 0, shown.limit) for shown in lanes)
    needed = max(*budgets, *(shown.tokens for shown in lanes))
    scale = SMALLEST_SCALE
    while scale < needed * 1.05:
        scale = scale * 3 // 2 if scale % 3 else scale * 4 // 3
    return scale


def head(
    shown: Shown,
    number: int,
    scale: int,
    choices: Mapping[str, str],
    *,
    has_controls: bool,
) -> str:
    """With no `choices` of strategy, it has a name and no menu."""
    name = shown.settings.strategy
    title = tag("", text(name.capitalize()), name="h2")
    if choices:
        options = {f"{number} {each}": choices[each] for each in choices}
        about = f"Strategy of lane {number + 1}"
        chosen = f"{number} {shown.chat.settings.strategy}"
        title = menu(about, "lane strategy", options, chosen)
    about = ABOUT.get(name) or ALL_STRATEGIES[name].about
    if name != shown.chat.settings.strategy:
        about = f"Turn {shown.turn_id} was sent under {name.capitalize()}"

    total = tag("total over" if shown.excess else "total", _size(shown))
    top = tag("heading", title, total)
    can_drag = has_controls and (
        shown.past or shown.answered or shown.settings.max_tokens
    )
    meter = bar(shown.request, shown.limit, scale, number if can_drag else None)
    return tag("head", top, tag("hint about", text(about), _repeated(shown)), meter)


def plain_head(title: str, request: Context, limit: int) -> str:
    """For a request that has no chat beside it."""
    scale = (
        max(SMALLEST_SCALE, request.tokens, min(limit, 2 * request.tokens)) * 21 // 20
    )
    return tag(
        "head",
        heading(title, size_of(request, limit)),
        bar(request, limit, scale, None),
    )


def size_of(request: Context, limit: int = 0) -> str:
    of = f" of {limit:,}" if limit else ""
    return f"{request.tokens:,}{of} tokens ({request.counter.accuracy})"


def bar(request: Context, limit: int, scale: int, lane: int | None) -> str:
    """The limit can be dragged if it has a `lane`. One that is far off is at the end."""
    sizes = list(_pieces(request))
    pieces = [
        tag(source, name="i", style=f"width:{_share(tokens, scale)}", title=about)
        for source, tokens, about in sizes
    ]
    is_far = limit > scale
    label = tag("", f"limit: {limit:,}{' →' if is_far else ''}", name="span")
    slider: dict[str, Any] = {
        "role": "slider",
        "tabindex": "0",
        "aria_label": f"The limit of lane {(lane or 0) + 1}, in tokens",
        "aria_valuemin": SMALLEST_LIMIT,
        "aria_valuemax": max(scale, limit),
        "aria_valuenow": limit,
        "title": "Drag this. At the right end, it is the model's own limit.",
        "data_lane": lane,
        "data_scale": scale,
    }
    mark = tag("limit", label, **({} if lane is None else slider))
    total = sum(tokens for _, tokens, _ in sizes)
    places = (
        f"--total:{_share(total, scale)};--limit:{_share(min(limit, scale), scale)}"
    )
    return tag("bar", tag("pieces", *pieces), tag("overflow"), mark, style=places)


def _pieces(request: Context) -> Iterator[tuple[str, int, str]]:
    by_source = request.tokens_by_source()
    spans = {span.source: span.turns for span in request.spans}
    for source, tokens in by_source.items():
        turns = spans.get(source, ())
        sizes = [request.counter.turn(x) for x in turns[:MAX_TURNS_APART]]
        if sum(sizes) == tokens:
            for turn, size in zip(turns, sizes, strict=True):
                yield source, size, f"turn {turn.id}: {counted(size, 'token')}"
        else:
            yield source, tokens, f"{source}: {counted(tokens, 'token')}"


def _share(tokens: int, scale: int) -> str:
    return f"{100 * tokens / scale:.2f}%"


def _size(shown: Shown) -> str:
    size = counted(shown.tokens, "token")
    if shown.summarizes_first:
        return f"{size} before that call"
    return size if shown.request.counter.accuracy == "exact" else f"about {size}"


def _repeated(shown: Shown) -> str:
    """It is hidden until the figures are switched on."""
    for earlier in shown.chat.history.exchanges[: shown.turn_id - 1][-1:]:
        if same := repeated_tokens(earlier.call.context, shown.request):
            words = f" · first {same:,} repeat the last request"
            return tag("figure", words, name="span", title="A cache can skip them")
    return ""
