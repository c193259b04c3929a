"""What the last change of settings did to the next request."""

from dataclasses import replace

from memory.activities.insight.switch import only_in
from memory.conversation import Conversation
from pages.panels.chat import preview
from pages.panels.markup import chip, tag, text
from pages.shell import state


def notice(chat: Conversation, question: str) -> str:
    """It stays until the next turn."""
    turns, settings = len(chat.history.exchanges), chat.settings
    at, before, seen = state.recall("switch", (turns, settings, settings))
    before = settings if at != turns else seen if seen != settings else before
    state.remember("switch", (turns, before, settings))
    if before == settings or not turns:
        return ""
    was = preview(replace(chat, settings=before), question)[0]
    now = preview(chat, question)[0]
    names = dict.fromkeys(each.strategy.capitalize() for each in (before, settings))
    chips = [chip(f"− {name} left", "removed") for name in only_in(was, now)]
    chips += [chip(f"+ {name} entered", "added") for name in only_in(now, was)]
    sizes = f"{was.tokens:,} → {now.tokens:,} tokens ({now.tokens - was.tokens:+,})"
    return tag(
        "switch",
        tag("", text(" → ".join(names)), name="b"),
        *chips or [tag("", "The same parts are sent.", name="span")],
        tag("", sizes, name="span"),
    )
