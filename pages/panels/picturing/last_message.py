"""Under the chat: what was learned from the last message, and what to try next."""

from collections.abc import Sequence

from memory.long_term.learning import Learned
from memory.runtime import playing
from memory.runtime.script import Script
from pages.panels import deciding
from pages.panels.markup import button, hint, joined, tag
from pages.picture import learned
from pages.shell.page import Page

Suggestions = Script | Sequence[str]
TURNS_SEARCHED = 40


def connect(page: Page, offered: Suggestions) -> None:
    workspace = page.workspace

    def overrule(about: str) -> None:
        for offer in [offer for offer in _offers(page) if offer.about == about][:1]:
            offer.accept()

    def say(line: str) -> None:
        # A script has a session of its own, so it does not start in mid-chat.
        if isinstance(offered, Script) and (
            not page.chat.said or playing.place(workspace.chat, offered)
        ):
            lanes = [lane.settings for lane in workspace.chat.lanes]
            playing.play(workspace, offered, 1, page.view, lanes)
        else:
            page.say(line)

    page.on("overrule", overrule)
    page.on("suggested", say)


def notes(page: Page, offered: Suggestions) -> str:
    parts = [remark for each in _learned(page) for remark in learned.remarks(each)]
    for offer in _offers(page)[: deciding.MOST_BUTTONS]:
        accept = button(offer.label, "overrule", offer.about)
        parts.append(tag("buttons", accept, hint(offer.about)))
    return _suggestion(page, offered) + joined(parts)


def _learned(page: Page) -> list[Learned]:
    """Nothing while the picture shows a newer message, on its way or failed."""
    first = page.chat.first
    if first.question or (page.chat.error and page.workspace.chat.unsent):
        return []
    return [each.learned for each in first.history.exchanges[-1:]]


def _offers(page: Page) -> list[deciding.Offer]:
    return deciding.offers(page.workspace, _learned(page))


def _suggestion(page: Page, offered: Suggestions) -> str:
    """The next line, until the student says something of their own."""
    said = page.chat.said[-TURNS_SEARCHED:]
    lines = offered.lines if isinstance(offered, Script) else offered
    following = next((line for line in lines if line not in said), "")
    is_following = not said or said[-1] in lines
    if not (following and is_following) or page.chat.error or page.chat.busy:
        return ""
    send = button(following, "suggested", following, kind="suggestion")
    return tag("buttons", tag("hint lead", "Try next:" if said else "Try this:"), send)
