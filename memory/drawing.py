"""A request in colour, as HTML that needs no style sheet: for Jupyter and reports."""

from collections.abc import Iterable
from html import escape

from memory.context import Block

# Okabe and Ito's palette, whose colours stay apart under the common kinds of colour
# blindness, and a few more for the rarer blocks. A label always goes with the colour.
COLOURS = {
    "instructions": "#8a8f98",
    "facts": "#009e73",
    "lessons": "#009e73",
    "state": "#999933",
    "scratchpad": "#8c6bd6",
    "summary": "#e69f00",
    "compacted": "#6b4f2a",
    "retrieved": "#aa4499",
    "notes": "#882255",
    "waiting": "#cc79a7",
    "window": "#56b4e9",
    "chosen": "#56b4e9",
    "document": "#aa4499",
    "question": "#0072b2",
}
# In a chart, a strategy has the colour of what it typically sends.
_OF_STRATEGIES = {
    "none": "instructions",
    "full": "question",
    "trim": "window",
    "summarize": "summary",
    "retrieve": "retrieved",
    "hosted": "compacted",
    "mine": "notes",
}


def colour_of(strategy: str) -> str:
    return COLOURS[_OF_STRATEGIES.get(strategy, "state")]


def request_html(blocks: Iterable[Block]) -> str:
    blocks = list(blocks)
    total = f"<div>{sum(block.tokens for block in blocks):,} tokens in all</div>"
    return f"<div>{''.join(map(_block, blocks))}{total}</div>"


def _block(block: Block) -> str:
    colour = COLOURS[block.source]
    style = (
        f"border-left: 5px solid {colour}; background: {colour}22; margin: 2px 0; "
        "padding: 2px 8px; white-space: pre-wrap; overflow-wrap: anywhere"
    )
    label = escape(f"{block.role} · {block.label} · {block.tokens:,} tokens")
    # A dollar sign by itself in a span is out of the reach of Jupyter's maths.
    words = escape(block.text).replace("$", "<span>$</span>")
    return f'<div style="{style}"><small><b>{label}</b></small>\n{words}</div>'
