"""What the last change of settings did to the next request."""

from dataclasses import replace

from memory.activities.insight.what_if import only_in
from memory.context import Context
from memory.conversation import Conversation
from memory.settings import Settings
from pages.panels.chosen import preview
from pages.panels.markup import bold, chip, tag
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
    # Short-term's switch is plain to see, and is not the engine's to preview.
    before = replace(before, facts_on_short_term=settings.facts_on_short_term)
    if before == settings or not turns:
        return ""
    # What some strategies send depends on the question, which has not been typed yet.
    asked = question or chat.history.transcript[-1].question
    was, now = (_request(chat, each, question) for each in (before, settings))
    was_asked, now_asked = (_request(chat, each, asked) for each in (before, settings))
    depends = only_in(was_asked, was) + only_in(was, was_asked)
    depends += only_in(now_asked, now) + only_in(now, now_asked)
    if depends:
        was, now = was_asked, now_asked
    names = dict.fromkeys(each.strategy.capitalize() for each in (before, settings))
    chips = [chip(f"− {name}: no longer sent", "removed") for name in only_in(was, now)]
    chips += [chip(f"+ {name}: now sent", "added") for name in only_in(now, was)]
    sizes = f"{was.tokens:,} → {now.tokens:,} tokens ({now.tokens - was.tokens:+,})"
    return tag(
        "switch",
        bold(" → ".join(names)),
        tag("", "For your last question:" if depends else "", name="span"),
        *chips or [tag("", "The same parts are sent.", name="span")],
        tag("", sizes, name="span"),
    )


def _request(chat: Conversation, settings: Settings, question: str) -> Context:
    return preview(replace(chat, settings=settings), question)[0]
