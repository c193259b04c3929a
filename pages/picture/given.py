"""A request that a student's own program has built, beside what changed since its last."""

from memory.activities.program.given import Given, changes
from memory.activities.program.record import Asked
from memory.models.responder import Responder
from memory.text.words import counted
from pages.panels.markup import (
    alert,
    caution,
    heading,
    hint,
    joined,
    tag,
    text,
)
from pages.picture import exact, markdown
from pages.picture.head import plain_head

CHANGES_SHOWN, SHOWN_CHARACTERS = 12, 160
_SIGNS = {"removed": "− gone", "added": "+ new"}


def picture(
    asked: Asked,
    before: Asked | None,
    responder: Responder,
    title: str,
    so_far: str = "",
) -> str:
    """`so_far` is the markup of a reply that is on its way."""
    request = Given.of(asked.messages, responder.counter)
    lane = tag(
        "foot",
        plain_head(title, request, responder.room),
        tag("box", exact.blocks(request), tabindex="0"),
        tag("model", f"The model {'sees' if asked.is_waiting else 'saw'} only this box")
        if not asked.error
        else "",
        _outcome(asked, so_far),
    )
    left = tag("", *map(caution, asked.remarks), _since(before, asked))
    return tag("picture given", tag("columns lanes-1", left, lane, style="--lanes:1"))


def _outcome(asked: Asked, so_far: str) -> str:
    if asked.error:
        return alert(asked.error)
    if asked.is_waiting:
        return tag("outcome question", so_far or tag("reply working"))
    reply = tag("reply", markdown.rendered(asked.reply))
    return tag("outcome plain", reply, tag("receipt", text(asked.responder)))


def _since(before: Asked | None, asked: Asked) -> str:
    if not before:
        return heading("The first request") + hint(
            "There is none before it to compare."
        )
    found = changes(before.messages, asked.messages)
    lines = []
    for kind, message in found[:CHANGES_SHOWN]:
        words = " ".join(message.text.split())
        words = words[:SHOWN_CHARACTERS] + ("…" if words[SHOWN_CHARACTERS:] else "")
        sign = tag("who", f"{_SIGNS[kind]} · {message.role}: ", name="span")
        lines.append(tag(f"change {kind}", sign, text(words)))
    more = len(found[CHANGES_SHOWN:])
    rest = hint(f"And {counted(more, 'more change')}." if more else "")
    same = hint("" if found else "Nothing has changed.")
    return heading("Since the last request") + joined(lines) + rest + same
