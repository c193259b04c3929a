"""One request as markup: its size, every character of it, and what came back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from memory.context import Block, Context, Span
from memory.models.responder import Call
from memory.transcript import name_runs
from pages.panels.markup import message, tag, text

NEARLY_FULL = 0.7
_MARKED_LINE = re.compile(r"^[^<\n]*(<mark>[^<]*</mark>[^<\n]*)+", re.MULTILINE)
SEPARATE_TURNS, TURNS_A_BOX = 20, 100


def size_of(context: Context, limit: int = 0) -> str:
    return text(
        f"{context.tokens:,}{f' of {limit:,}' if limit else ''} tokens "
        f"({context.counter.accuracy})"
    )


def meter(context: Context, limit: int, repeated: int = 0) -> str:
    """The request's parts against its limit, and under them the start that repeats the
    last request. A small part keeps a width that can be seen.
    """
    parts = context.tokens_by_source()
    scale = max(limit, sum(parts.values()))
    bar = "".join(
        f'<i class="{source}" style="width:{100 * tokens / scale:.2f}%"></i>'
        for source, tokens in parts.items()
    )
    same = f'<i style="width:{100 * repeated / scale:.2f}%"></i>' if repeated else ""
    legend = [
        tag(source, text(f"{source} {tokens:,}"), name="span")
        for source, tokens in parts.items()
    ]
    if repeated:
        words = f"first {repeated:,} repeat the last request"
        legend.append(
            tag("repeated", words, name="span", title="A cache can skip them")
        )
    return tag("meter", tag("parts", bar), tag("same", same), tag("legend", *legend))


def fullness(context: Context, limit: int) -> str:
    if (share := context.tokens / limit) > 1:
        return (
            "This is over the limit. It will be refused unless it can be made smaller."
        )
    return (
        f"This request fills {share:.0%} of its limit." if share >= NEARLY_FULL else ""
    )


def blocks(context: Context, highlight: str = "") -> str:
    """Every character is drawn.

    In a long request, older turns share a box, because boxes are slow.
    """
    older = {
        span.turns[-SEPARATE_TURNS:][0].id: _shared_boxes(span, context)
        for span in context.spans
    }
    recent = tuple(
        replace(span, turns=span.turns[-SEPARATE_TURNS:]) for span in context.spans
    )
    drawn = []
    for block in replace(context, spans=recent).blocks():
        drawn += [
            tag("merged", _block(box, highlight, context.summarized))
            for box in older.pop(block.turn_id or 0, ())
        ]
        drawn.append(_block(block, highlight, context.summarized))
    return tag("request", *drawn)


def saved_blocks(request: Iterable[Block], highlight: str) -> str:
    return tag("request", *(_block(block, highlight) for block in request))


def answered(call: Call, highlight: str = "") -> str:
    said = message(call.error, "error") or tag(
        "reply", text(call.answer.text, highlight)
    )
    reasoning = call.answer.reasoning and tag(
        "hint",
        "<summary>Its reasoning, which is not sent again</summary>",
        tag("reply", text(call.answer.reasoning)),
        name="details",
    )
    return tag("answer", reasoning, tag("hint", "It answered:"), said, receipt(call))


def receipt(call: Call) -> str:
    """Who answered, and what it took."""
    parts = [
        call.responder,
        f"{call.context.tokens:,} tokens sent ({call.context.counter.accuracy})",
    ]
    if usage := call.answer.usage:
        parts.append(
            f"{usage.input_tokens:,} in and {usage.output_tokens:,} out (reported)"
        )
    if usage and usage.cached_tokens:
        parts.append(f"{usage.cached_tokens:,} cached")
    if fresh := call.answer.fresh_tokens:
        first = f", first word in {call.first_text_seconds or 0:.1f} s"
        parts.append(f"{fresh:,} read afresh{first if call.first_text_seconds else ''}")
    parts.append(
        "reused from an identical request"
        if call.answer.reused
        else f"{call.seconds:.1f} s"
    )
    return tag("receipt", text(" · ".join(parts)))


def _shared_boxes(span: Span, context: Context) -> Iterator[Block]:
    older, summarized = span.turns[:-SEPARATE_TURNS], context.summarized
    for _, group in groupby(
        older, lambda turn: (turn.id <= summarized, (turn.id - 1) // TURNS_A_BOX)
    ):
        turns = list(group)
        said = "\n".join(
            [f"{each.role}: {each.text}" for turn in turns for each in turn.sent]
        )
        label = name_runs(turn.id for turn in turns)
        tokens = sum(map(context.counter.turn, turns))
        yield Block(span.source, "user", label, span.why, said, tokens, turns[0].id)


def _block(block: Block, highlight: str, summarized: int = 0) -> str:
    name = f"{block.label}, waiting" if block.source == "waiting" else block.label
    overlap = (
        " · also in summary" if block.turn_id and block.turn_id <= summarized else ""
    )
    words = _MARKED_LINE.sub(
        r'<span class="deciding">\g<0></span>', text(block.text, highlight)
    )
    if block.label == "question" and not block.text:
        words = tag("hint", "Your next message goes here.", name="span")
    label = tag(
        "label",
        tag("role", block.role, name="span"),
        " ",
        tag("name", text(name + overlap), name="span"),
    )
    tokens = tag("size", f"{block.tokens:,}", title="Tokens")
    return tag(
        f"block {block.source}", label, tag("words", words), tokens, title=block.why
    )
