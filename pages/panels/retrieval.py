"""Why each older message was retrieved or not: its score, and the near misses."""

from memory.context import Context
from memory.models.relevance import NO_ROOM
from pages.panels.markup import chip, message, table, tag, text

SHOWN_CHARACTERS = 110


def hits(context: Context, highlight: str = "") -> str:
    rows = [
        (
            f"{hit.score:.1f}",
            f"{hit.turn_id:,}",
            text(
                f"{hit.who}: "
                f"{hit.text[:SHOWN_CHARACTERS]}{'…' if hit.text[SHOWN_CHARACTERS:] else ''}",
                highlight,
            ),
            chip("✓ sent", "retrieved") if hit.sent else chip("near miss"),
        )
        for hit in sorted(context.hits, key=lambda hit: -hit.score)
    ]
    if not rows:
        return ""
    sent = sum(hit.sent for hit in context.hits)
    title = (
        f"Scores for “{context.question[:80]}”: {sent:,} retrieved; near misses: "
        f"{len(rows) - sent}"
    )
    return tag(
        "scores",
        message("" if sent else NO_ROOM, "warning"),
        tag("hint", text(title)),
        table(("Score", "Turn", "Message", "Sent"), rows),
    )
