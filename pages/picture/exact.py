"""Exact text: every character of a request, with its roles and its tokens."""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

from markupsafe import Markup

from memory.context import Block, Context, Span
from memory.extras import extras_of
from memory.long_term.file.records import dump
from memory.models.relevance import NO_ROOM
from memory.models.responder import raw_request
from memory.text.turn_names import name_runs
from memory.transcript import Turn
from pages.panels.markup import (
    caution,
    chip,
    hint,
    raw,
    table,
    tag,
    text,
)

Form = Literal["Messages", "Tokens", "JSON"]
_MARKED_LINE = re.compile(r"^[^<\n]*(<mark>[^<]*</mark>[^<\n]*)+", re.MULTILINE)
SEPARATE_TURNS, TURNS_A_BOX = 20, 100
MAX_TURNS_DRAWN, MAX_TOKENS_DRAWN = 2_000, 10_000
SHOWN_CHARACTERS = 110


def in_form(form: Form, request: Context, options: dict[str, Any], phrase: str) -> str:
    """`options` are what goes with the messages, such as the model's name."""
    if form == "JSON":
        return raw(dump(raw_request(request, options)))
    if form == "Tokens" and request.counter.pieces:
        return tokens(request)
    return hits(request, phrase) + blocks(request, phrase)


def blocks(context: Context, highlight: str = "") -> str:
    """Boxes are slow, so the older turns share them."""
    recent = [replace(s, turns=s.turns[-SEPARATE_TURNS:]) for s in context.spans]
    pairs = zip(recent, context.spans, strict=True)
    older = {end.turns[0].id: _shared_boxes(span, context) for end, span in pairs}
    hidden = sum(len(span.turns[:-MAX_TURNS_DRAWN]) for span in context.spans)
    too_many = f"{hidden:,} more turns are in this request, and are not drawn."
    drawn: list[str] = [caution(too_many)] if hidden else []
    for block in replace(context, spans=tuple(recent)).blocks():
        for box in older.pop(block.turn_id or 0, ()):
            drawn.append(tag("merged", _block(box, highlight, context.summarized)))
        drawn.append(_block(block, highlight, context.summarized))
    return tag("request", *drawn)


def tokens(context: Context) -> str:
    """Each message as the model reads it, with a colour for each token."""
    pieces, drawn = context.counter.pieces, []
    if not pieces or context.tokens > MAX_TOKENS_DRAWN:
        return hint("This request has too many tokens to colour.") + blocks(context)
    for message in context.request():
        decode = getincrementaldecoder("utf-8")("replace").decode
        own = [tag("token", text(decode(x)), name="span") for x in pieces(message.text)]
        marks = context.counter.framing(message.role)
        size = tag("size", f"{len(own):,} + {marks}")
        label = tag("label", tag("role", message.role, name="span"))
        drawn.append(tag("block plain", label, tag("words", *own), size))
    about = hint(
        "Each colour is one token. The model also reads a few hidden tokens that mark "
        f"each message (after the +), and {context.counter.reply_start} that start its reply."
    )
    return about + tag("request", *drawn)


def saved_blocks(request: Iterable[Block], highlight: str) -> str:
    return tag("request", *(_block(block, highlight) for block in request))


def _shared_boxes(span: Span, context: Context) -> Iterator[Block]:
    summarized = context.summarized

    def box_of(turn: Turn) -> tuple[bool, int]:
        return turn.id <= summarized, (turn.id - 1) // TURNS_A_BOX

    for _, group in groupby(span.turns[-MAX_TURNS_DRAWN:-SEPARATE_TURNS], box_of):
        turns = list(group)
        words = "\n".join([f"{m.role}: {m.text}" for turn in turns for m in turn.sent])
        label = name_runs(turn.id for turn in turns)
        tokens = sum(map(context.counter.turn, turns))
        yield Block(span.source, "user", label, span.why, words, tokens, turns[0].id)


def _block(block: Block, highlight: str, summarized: int = 0) -> str:
    name = f"{block.label}, waiting" if block.source == "waiting" else block.label
    if block.turn_id and block.turn_id <= summarized:
        name += " · also in summary"
    words = text(block.text, highlight)
    words = Markup(_MARKED_LINE.sub(r'<span class="deciding">\g<0></span>', str(words)))
    if block.label == "question" and not block.text:
        words = tag("hint", "Your next message goes here.", name="span")
    role = tag("role", block.role, name="span")
    label = tag("label", role, " ", tag("name", text(name), name="span"))
    tokens = tag("size", f"{block.tokens:,}", title="Tokens")
    body = (label, tag("words", words), tokens)
    return tag(f"block {block.source}", *body, title=block.why)


def hits(context: Context, highlight: str = "") -> str:
    if not extras_of(context).hits:
        return ""
    rows = []
    for hit in sorted(extras_of(context).hits, key=lambda hit: -hit.score):
        more = "…" if hit.text[SHOWN_CHARACTERS:] else ""
        words = text(f"{hit.who}: {hit.text[:SHOWN_CHARACTERS]}{more}", highlight)
        mark = chip("✓ sent", "retrieved") if hit.sent else chip("near miss")
        rows.append((f"{hit.score:.1f}", f"{hit.turn_id:,}", words, mark))
    sent = sum(hit.sent for hit in extras_of(context).hits)
    counts = f"{sent:,} retrieved; near misses: {len(rows) - sent}"
    title = hint(f"Scores for “{context.question[:80]}”: {counts}")
    scores = table(("Score", "Turn", "Message", "Sent"), rows)
    return tag("scores", caution("" if sent else NO_ROOM), title, scores)
