"""One request as markup: its size, every character of it, and what came back."""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from memory.context import Context
from memory.models.relevance import NO_ROOM
from memory.models.responder import Call
from memory.parts import Block, Span
from memory.transcript import Turn, name_runs
from pages.panels.markup import alert, caution, chip, hint, table, tag, text

_MARKED_LINE = re.compile(r"^[^<\n]*(<mark>[^<]*</mark>[^<\n]*)+", re.MULTILINE)
SEPARATE_TURNS, TURNS_A_BOX = 20, 100
MAX_TOKENS_DRAWN = 10_000
SHOWN_CHARACTERS = 110


def size_of(context: Context, limit: int = 0) -> str:
    of = f" of {limit:,}" if limit else ""
    return f"{context.tokens:,}{of} tokens ({context.counter.accuracy})"


def meter(context: Context, limit: int, repeated: int = 0) -> str:
    """The request's parts against its limit, over the start that repeats the last."""
    parts = context.tokens_by_source()
    scale = max(limit, sum(parts.values()))
    bar, legend = [], []
    for source, tokens in parts.items():
        bar.append(tag(source, name="i", style=f"width:{100 * tokens / scale:.2f}%"))
        label = "tips" if source == "lessons" else source  # As saved files call them.
        legend.append(tag(source, text(f"{label} {tokens:,}"), name="span"))
    same = f'<i style="width:{100 * repeated / scale:.2f}%"></i>' if repeated else ""
    if repeated:
        words = f"first {repeated:,} repeat the last request"
        tip = "A cache can skip them"
        legend.append(tag("repeated figure", words, name="span", title=tip))
    rows = (tag("parts", *bar), tag("same figure", same), tag("legend", *legend))
    return tag("meter", *rows)


def blocks(context: Context, highlight: str = "") -> str:
    """Every character is drawn. Boxes are slow, so the older turns share them."""
    recent = [replace(s, turns=s.turns[-SEPARATE_TURNS:]) for s in context.spans]
    pairs = zip(recent, context.spans, strict=True)
    older = {end.turns[0].id: _shared_boxes(span, context) for end, span in pairs}
    drawn = []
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


def answered(call: Call, highlight: str = "") -> str:
    reply = alert(call.error) or tag("reply", text(call.answer.text, highlight))
    odds = (f"{word} {share:.0%}" for word, share in call.answer.odds.items())
    reply += hint(" · ".join(odds))
    reasoning = ""
    if call.answer.reasoning:
        title = "<summary>Its reasoning, which is not sent again</summary>"
        words = tag("reply", text(call.answer.reasoning))
        reasoning = tag("hint", title, words, name="details")
    return tag("answer", reasoning, hint("It answered:"), reply, receipt(call))


def receipt(call: Call) -> str:
    """Who answered, and what it took."""
    answer, usage, context = call.answer, call.answer.usage, call.context
    parts = [f"{context.tokens:,} tokens sent ({context.counter.accuracy})"]
    if usage:
        read, written = usage.input_tokens, usage.output_tokens
        parts += [f"{read:,} in and {written:,} out (reported)"]
    if usage and usage.cached_tokens:
        parts += [f"{usage.cached_tokens:,} cached"]
    if answer.fresh_tokens:
        parts += [f"{answer.fresh_tokens:,} read afresh"]
    if answer.fresh_tokens and call.first_text_seconds:
        parts[-1] += f", first word in {call.first_text_seconds:.1f} s"
    if answer.reused:
        who = f"{call.responder} · reused from an identical request"
    else:
        who, parts = call.responder, [*parts, f"{call.seconds:.1f} s"]
    figures = tag("figure", text(" · " + " · ".join(parts)), name="span")
    return tag("receipt", text(who), figures)


def _shared_boxes(span: Span, context: Context) -> Iterator[Block]:
    summarized = context.summarized

    def box_of(turn: Turn) -> tuple[bool, int]:
        return turn.id <= summarized, (turn.id - 1) // TURNS_A_BOX

    for _, group in groupby(span.turns[:-SEPARATE_TURNS], box_of):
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
    words = _MARKED_LINE.sub(r'<span class="deciding">\g<0></span>', words)
    if block.label == "question" and not block.text:
        words = tag("hint", "Your next message goes here.", name="span")
    role = tag("role", block.role, name="span")
    label = tag("label", role, " ", tag("name", text(name), name="span"))
    tokens = tag("size", f"{block.tokens:,}", title="Tokens")
    body = (label, tag("words", words), tokens)
    return tag(f"block {block.source}", *body, title=block.why)


def hits(context: Context, highlight: str = "") -> str:
    if not context.extras.hits:
        return ""
    rows = []
    for hit in sorted(context.extras.hits, key=lambda hit: -hit.score):
        more = "…" if hit.text[SHOWN_CHARACTERS:] else ""
        words = text(f"{hit.who}: {hit.text[:SHOWN_CHARACTERS]}{more}", highlight)
        mark = chip("✓ sent", "retrieved") if hit.sent else chip("near miss")
        rows.append((f"{hit.score:.1f}", f"{hit.turn_id:,}", words, mark))
    sent = sum(hit.sent for hit in context.extras.hits)
    counts = f"{sent:,} retrieved; near misses: {len(rows) - sent}"
    title = hint(f"Scores for “{context.question[:80]}”: {counts}")
    scores = table(("Score", "Turn", "Message", "Sent"), rows)
    return tag("scores", caution("" if sent else NO_ROOM), title, scores)
