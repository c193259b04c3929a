"""Which phrase the picture follows: one that the user picks, or else the script's."""

from memory.runtime import playing, story
from memory.runtime.script import Script
from pages.panels.markup import tag
from pages.picture.following import Followed
from pages.shell.page import Page

PICKED = "traced"
MAX_CHARACTERS = 200


def connect(page: Page) -> None:
    page.memory.typed.add(PICKED)
    page.on("follow", lambda typed: pick(page, typed))


def pick(page: Page, typed: str) -> None:
    page.memory.remember(PICKED, " ".join(typed.split())[:MAX_CHARACTERS])


def followed(page: Page, ready: Script | None = None) -> Followed:
    """`ready` is the script that an empty chat offers."""
    scripted, picked = _scripted(page, ready), page.memory.recall(PICKED, "")
    if picked and picked != scripted.phrase:
        return Followed(picked, is_picked=True)
    return Followed(scripted.phrase, scripted.question, is_picked=bool(picked))


def box(now: Followed) -> str:
    field = tag(
        "",
        name="input",
        type="text",
        value=now.phrase,
        maxlength=MAX_CHARACTERS,
        placeholder="a phrase",
        aria_label="Follow a phrase",
        title="Type a phrase and press Enter, to see where it is in each request.",
        data_do="follow",
    )
    return tag("follow", "Follow", field, name="label")


def _scripted(page: Page, ready: Script | None) -> Followed:
    chat = page.workspace.chat
    if step := story.step_of(chat):
        return Followed(step.trace, step.question)
    for first in page.chat.first.history.exchanges[:1]:
        if first.script == playing.TOMORROW:
            question, answer = playing.question_about(first.selection.stored)
            return Followed(answer, question)
    if chat.play:
        return Followed(chat.play.trace, chat.play.question)
    return Followed(ready.trace) if ready and not page.chat.said else Followed()
