"""What went wrong in the chat, and the ways to carry on. Nothing typed is lost."""

from memory.runtime import turns
from memory.runtime.jobs import Outgoing
from memory.short_term.chosen import strategy_of
from pages.panels.markup import (
    alert,
    button,
    caution,
    hint,
    joined,
    tag,
    text,
)
from pages.shell.page import Page

UNSENT_CHARACTERS = 2000
UNLEARNED = (
    "Your last message has not been read for facts yet. Your next one will do it."
)


def trouble(page: Page) -> None:
    chat = page.workspace.chat

    def named(ids: str) -> list[Outgoing]:
        """So that no button acts on a message that came after it was drawn."""
        return [message for message in chat.unsent if message.id in ids.split()]

    def draw() -> str:
        now = page.chat
        lanes = [lane for lane in now.lanes if strategy_of(lane.settings).has_summary]
        warnings = dict.fromkeys(lane.history.warning for lane in lanes)
        is_unlearned = now.first.history.is_unlearned and not now.busy
        return joined(
            [
                *map(caution, warnings),
                alert(now.error),
                _unlearned() if is_unlearned else "",
                _outbox(chat.unsent),
            ]
        )

    page.on("learn", lambda _: turns.resume_learning(chat))
    page.on("send again", lambda ids: turns.send_again(chat, named(ids), page.view))
    page.on("discard", lambda ids: chat.discard(named(ids)))
    page.live(draw)


def _unlearned() -> str:
    return tag("buttons", caution(UNLEARNED), button("Read it now", "learn"))


def _outbox(unsent: list[Outgoing]) -> str:
    if not unsent:
        return ""
    send, edit, discard = "Try again", "Edit it", "Discard"
    if (count := len(unsent)) > 1:
        send, edit, discard = (
            f"Send all {count}",
            "Edit the first",
            f"Discard all {count}",
        )
    ids, first = " ".join(message.id for message in unsent), unsent[0]
    buttons = [
        button(send, "send again", ids, kind="primary"),
        button(edit, "discard", first.id, data_put_back=first.text),
        button(discard, "discard", ids),
    ]
    items = [tag("unsent", text(each.text[:UNSENT_CHARACTERS])) for each in unsent]
    return hint("Not sent:") + tag("unsent-list", *items) + tag("buttons", *buttons)
