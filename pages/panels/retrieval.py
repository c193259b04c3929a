"""Why each older message was retrieved or not: its score, and the near misses."""

from memory.context import Context
from memory.models.relevance import NO_ROOM
from pages.panels.markup import caution, chip, hint, table, tag, text

SHOWN_CHARACTERS = 110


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
