"""What a lane's menu, the window's edge and the limit do to the chat."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memory.runtime.overrides import override
from memory.settings import Settings
from memory.short_term.chosen import strategy_of
from pages.picture.head import SMALLEST_LIMIT
from pages.picture.kept import MAX_WINDOW
from pages.picture.shown import Shown
from pages.shell.page import Page


def connect(page: Page, shown: Callable[[], Sequence[Shown]]) -> None:
    chat = page.workspace.chat

    def lane_in(value: str) -> tuple[int, str]:
        """A control's value starts with the number of its lane."""
        number, rest = value.split(" ", 1)
        if not 0 <= int(number) < len(chat.lanes):  # Another tab has removed it.
            raise ValueError(number)
        return int(number), rest

    def choose_strategy(value: str) -> None:
        number, name = lane_in(value)
        chat.change(override(chat.lanes[number].settings, {"strategy": name}), number)

    def resize(turns: str) -> None:
        """The edge is for every lane that has the window at which it is drawn."""
        lanes = [lane.settings for lane in chat.lanes]
        with_one = (x for x in lanes[: len(shown())] if strategy_of(x).has_window)
        drawn = _window(next(with_one, lanes[0]))
        size = max(0, min(int(turns), max(MAX_WINDOW, drawn[0] or 0)))
        for number, settings in enumerate(lanes):
            if _window(settings) == drawn:
                chat.change(
                    replace(settings, max_turns=size, max_messages=None), number
                )

    def move_limit(value: str) -> None:
        """Lanes that had the same limit keep the same. Zero is the model's own."""
        dragged, tokens = lane_in(value)
        old = chat.lanes[dragged].settings.max_tokens
        new = max(int(tokens), SMALLEST_LIMIT) if int(tokens) else None
        for number, lane in enumerate(chat.lanes):
            if lane.settings.max_tokens == old:
                chat.change(_with_limit(lane.settings, new), number)

    page.on("lane strategy", choose_strategy)
    page.on("window", resize)
    page.on("limit", move_limit)


def _window(settings: Settings) -> tuple[int | None, int | None]:
    return settings.max_turns, settings.max_messages


def _with_limit(settings: Settings, tokens: int | None) -> Settings:
    """A window that the limit alone was sizing needs a size of its own when that goes."""
    if tokens is None and _window(settings) == (None, None):
        return replace(settings, max_tokens=None, max_turns=Settings().max_turns)
    return replace(settings, max_tokens=tokens)
