"""What the last change of settings did to the next request."""

from dataclasses import replace

from memory.activities.insight.switch import only_in
from memory.conversation import Conversation
from pages.panels.chat import preview
from pages.panels.markup import chip, tag, text
from pages.shell import state


def notice(chat: Conversation, question: str, key: str) -> str:
    """The notice stays until the next turn. `key` says whose chat this is."""
    turns, settings = len(chat.history.exchanges), chat.settings
    turns_then, before, last_seen = state.recall(key, (turns, settings, settings))
    if turns != turns_then:
        before = settings
    elif settings != last_seen:
        before = last_seen
    state.remember(key, (turns, before, settings))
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
